"""How the selected system does on other corpora and under stress, beside its own eval."""

import numpy as np

from replaycm.acoustics.stress import condition
from replaycm.results.finished import Row
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.table import COUNT, FIGURE, RANGE, Column, Table

# A set breaks the system if a figure is so many points worse than on the corpus's own trials.
BREAKING_POINTS = {"eer": 5, "miss_rate": 15, "false_alarm_rate": 15}
PERCENT = "{:.1f}"


def is_stress(subset: str) -> bool:
    return "+" in subset


def beyond_table(inputs: ReportInputs) -> Table:
    subsets = [inputs.subset, *inputs.experiment.further_tests] if inputs.experiment.further_tests else []
    rows = [_row(inputs, subset) for subset in subsets]
    for row in rows[1:]:
        row["highlight"] = any(
            row.get(key, 0) > rows[0][key] + points for key, points in BREAKING_POINTS.items()
        )
    columns = [
        Column("Test set", "subset"),
        Column("EER", "eer", FIGURE),
        Column("95% interval", "eer_low eer_high", RANGE),
        Column("Genuine rejected", "miss_rate", PERCENT, "At the dev threshold"),
        Column("Spoofs accepted", "false_alarm_rate", PERCENT, "At the dev threshold"),
        Column("Unsure", "unsure", PERCENT, "The detector"),
        Column("Sure, genuine wrong", "sure_miss_rate", PERCENT, "The detector"),
        Column("Sure, spoof wrong", "sure_false_alarm_rate", PERCENT, "The detector"),
        Column("Decisions changed", "changed", PERCENT, "The detector"),
        Column("Genuine", "genuine", COUNT, "Trials"),
        Column("Spoof", "spoof", COUNT, "Trials"),
        Column("Unlabelled", "unlabelled", COUNT, "Trials"),
        Column("What it is", "description"),
    ]
    note = (
        f"In percent. Marked are the sets with an EER over {BREAKING_POINTS['eer']} points above "
        f"{inputs.subset}'s, or an error rate over {BREAKING_POINTS['miss_rate']} points above. The "
        "detector answers unsure for audio unlike its training audio; the errors that it still makes are "
        "given as a share of the whole class."
    )
    return Table("beyond_the_corpus", "The selected system beyond its corpus", note, columns, rows)


def streams_table(inputs: ReportInputs) -> Table:
    experiment = inputs.experiment
    subsets = [subset for subset in experiment.further_tests if experiment.trials(subset).has_both_classes]
    streams = [f"raw-{name}" for name in experiment.streams]
    rows = [
        {"subset": subset} | {name: experiment.figures(name, subset)["eer"] for name in streams}
        for subset in ([inputs.subset, *subsets] if subsets and len(streams) > 1 else [])
    ]
    columns = [
        Column("Test set", "subset"),
        *(Column(name.removeprefix("raw-"), name, FIGURE) for name in streams),
    ]
    return Table(
        "beyond_by_stream",
        "Each stream beyond its corpus",
        "EER of the raw scores, in percent.",
        columns,
        rows,
    )


def _row(inputs: ReportInputs, subset: str) -> Row:
    experiment = inputs.experiment
    trials = experiment.trials(subset)
    genuine = trials.genuine
    row = experiment.figures(inputs.fitted.selected, subset)
    row |= {"genuine": int(genuine.sum()), "spoof": int((~genuine).sum())}
    row["unlabelled"] = int((~trials.labelled).sum()) or None
    if (unsure := inputs.unsure.get(subset)) is not None:
        row["unsure"] = 100 * unsure.mean()
        is_wrong = (experiment.accepted(subset) != genuine) & ~unsure[trials.labelled]
        for key, members in (("sure_miss_rate", genuine), ("sure_false_alarm_rate", ~genuine)):
            row[key] = 100 * is_wrong[members].mean() if members.any() else None
    if is_stress(subset):
        source, _, name = subset.partition("+")
        row["description"] = condition(name).description
        row["changed"] = 100 * np.mean(_decisions(inputs, subset) != _decisions(inputs, source))
    return row


def _decisions(inputs: ReportInputs, subset: str) -> np.ndarray:
    """For every trial: 1 for genuine, 0 for spoof and -1 for unsure."""
    fitted = inputs.fitted
    scores = inputs.experiment.measurements[subset].scored.output(fitted.systems[fitted.selected]).scores
    return np.where(inputs.unsure[subset], -1, fitted.calibration(scores) > fitted.threshold)
