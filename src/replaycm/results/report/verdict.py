"""The answers at the top of the page, in words."""

from typing import NamedTuple

from replaycm.fusion.systems import SINGLE_KINDS, split_name
from replaycm.results.report.audit import TRIMMABLE, Audit, shared_speakers
from replaycm.results.report.beyond import is_stress
from replaycm.results.report.conditions import Conditions
from replaycm.results.report.failures import hardest_conditions, seen_against_unseen
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.names import listed
from replaycm.results.report.table import Row, Table

BEYOND_FIGURES = {
    "eer": "EER",
    "miss_rate": "of genuine rejected",
    "false_alarm_rate": "of spoofs accepted",
    "unsure": "unsure",
}
BLUNT_AUDIT = 25  # an audit that needs an EER below this, in percent, overlooks strong cues


class Answer(NamedTuple):
    question: str
    sentences: list[str]
    warning: bool = False


def in_use(inputs: ReportInputs, detector: Table) -> Answer:
    row, experiment = detector.rows[-1], inputs.experiment
    sentences = [
        f"At the threshold set on dev, it rejects {row['miss_rate']:.1f}% of {inputs.subset}'s genuine "
        f"trials and accepts {row['false_alarm_rate']:.1f}% of its spoofs."
    ]
    if (unsure := inputs.unsure.get(inputs.subset)) is not None:
        sentences.append(f"The detector would answer unsure for {100 * unsure.mean():.1f}% of these trials.")
    definitions = (
        inputs.settings["features"][name]
        for name in experiment.fitted.systems[experiment.fitted.selected].streams
    )
    if any(definition["type"] == "scores" for definition in definitions):
        sentences.append("It uses another tool's scores, so there is no detector file for new audio.")
    return Answer("How does it do in use?", sentences)


def about_dlfs(inputs: ReportInputs, comparisons: Table) -> Answer | None:
    best = inputs.fitted.best_on_dev("dlfs")
    relations = {"better": "better than", "worse": "worse than", "not clear": "not clearly different from"}
    rivals: dict[str, list[str]] = {}
    for row in comparisons.rows:
        if row["system"] == best:
            kind = split_name(row["against"])[0]
            rival = "the best single stream" if kind in SINGLE_KINDS else f"the best {kind} fusion"
            if row["against"] == inputs.fitted.selected:
                rival = "the selected system"
            rivals.setdefault(relations[row["finding"]], []).append(f"{rival} ({row['eer_difference']:+.1f})")
    if not rivals:
        return None
    findings = "; ".join(f"{relation} {listed(names)}" for relation, names in rivals.items())
    sentence = f"On {inputs.subset}, in points of EER, the DLFS system that dev ranks first is {findings}."
    return Answer("Does DLFS help?", [sentence])


def about_failures(conditions: Conditions) -> Answer | None:
    if not conditions.breakdowns:
        return None
    return Answer("Where does it fail?", hardest_conditions(conditions) + seen_against_unseen(conditions))


def about_other_audio(beyond: Table) -> Answer:
    question, rows = "Does it hold beyond its corpus?", beyond.rows[1:]
    measured = [row for row in rows if row["genuine"] or row["spoof"]]
    if not measured:
        never = "It was never tried beyond its corpus, where most detectors fail."
        return Answer(question, [never, "Set tests to other labelled corpora, and stress: true."])

    def described(row: Row) -> str:
        figures = [
            f"{row[key]:.0f}% {words}" for key, words in BEYOND_FIGURES.items() if row.get(key) is not None
        ]
        return f"{row['subset']} ({', '.join(figures)})"

    def harm(row: Row) -> float:
        return float(max(2 * row.get("eer", 0), row.get("miss_rate", 0), row.get("false_alarm_rate", 0)))

    broken = sorted((row for row in measured if row["highlight"]), key=harm, reverse=True)
    holding = [row["subset"] for row in measured if not row["highlight"]]
    sentences = []
    if broken:
        worst, others = map(described, broken[:3]), [row["subset"] for row in broken[3:]]
        sentences.append(f"It breaks on {listed(worst)}{'; also on ' + listed(others) if others else ''}.")
    if holding:
        sentences.append(f"It holds on {listed(holding)}.")
    if all(is_stress(row["subset"]) for row in measured):
        sentences.append("It was never tried on another corpus: set tests.")
    return Answer(question, sentences, warning=bool(broken))


def shortcut_warning(inputs: ReportInputs, audit: Audit | None) -> str:
    """Empty if the audit found nothing."""
    if not audit or not audit.shortcuts:
        return ""
    cues = listed(f"{row['cue']} ({row['eer']:.1f}%)" for row in audit.shortcuts)
    weight = (
        "could explain much of this result"
        if audit.explains_much
        else "is too weak to explain most of this result"
    )
    return f"The corpus has a shortcut that {weight}. EER on {inputs.subset} from one cue alone: {cues}."


def about_trust(inputs: ReportInputs, audit: Audit | None) -> Answer:
    warning = shortcut_warning(inputs, audit)
    if audit is None:
        sentences = ["The streams are score files, so the audio was not checked for shortcuts."]
    elif warning:
        sentences = [warning]
        if not inputs.settings["trim"] and any(row["cue"] in TRIMMABLE for row in audit.shortcuts):
            sentences.append(
                "To see how much silence matters, run again with trim: true and use replaycm compare."
            )
        if any(row["cue"] == "source rate" for row in audit.shortcuts) and inputs.settings["band_edge_hz"]:
            sentences.append(
                "The band edge hides the source rate from the features, but other traits may go with it."
            )
    elif audit.limit < BLUNT_AUDIT:
        sentences = [f"The audit found no shortcut, but {inputs.subset} has too few trials to rule one out."]
    else:
        sentences = ["The audit found no shortcut in duration, silence, zeros, level, clipping or storage."]
    if suspects := [row["cue"] for row in (audit.table.rows if audit else []) if row["finding"] == "suspect"]:
        sentences.append(f"Suspect, but not confirmed on {inputs.subset}: {listed(suspects)}.")
    shared = shared_speakers(inputs)
    overlaps = [f"{count:,} between {one} and {other}" for (one, other), count in shared.items() if count]
    if overlaps:
        sentences.append(f"Speakers are shared, which can flatter the result: {', '.join(overlaps)}.")
    elif any(inputs.subset in pair for pair in shared):
        sentences.append("No named speaker is in two subsets.")
    else:
        sentences.append("The corpus does not name its speakers throughout, so subsets may share them.")
    return Answer("Can I believe it?", sentences, warning=bool(warning or overlaps))
