"""Where the selected system fails: by condition in words, and trial by trial."""

from itertools import groupby

import numpy as np

from replaycm.results.report.conditions import Conditions
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.names import displayed, listed
from replaycm.results.report.table import Column, Row, Table

BLAMED = 3  # values of conditions
SAME_TRIALS = 0.8  # of the smaller of two groups
HARDEST_TRIALS = 10  # of each class


def _figures(row: Row) -> str:
    return f"{row['eer']:.1f}% ({row['eer_low']:.1f} to {row['eer_high']:.1f})"


def hardest_conditions(conditions: Conditions) -> list[str]:
    """A device and its only room are the same trials, and so one finding."""
    worst = []
    for condition, table, _ in conditions.breakdowns:
        sound = [row for row in table.rows if "caution" not in row]
        if len(sound) > 1 and sound[0]["eer"] > sound[-1]["eer"]:
            worst.append((condition, sound[0]))
    if not worst:
        return ["The selected system finds no condition with enough trials harder than another."]
    findings: list[tuple[Row, np.ndarray, list[str]]] = []
    for condition, row in sorted(worst, key=lambda pair: -pair[1]["eer"]):
        members = conditions.members(condition, row["value"])
        name = f"{displayed(condition)} {displayed(row['value'])}"
        for earlier, its_members, names in findings:
            if (members & its_members).sum() >= SAME_TRIALS * min(row["trials"], earlier["trials"]):
                names.append(name)
                break
        else:
            findings.append((row, members, [name]))
    described = (
        f"{name}, at {_figures(row)} on {row['trials']:,} trials"
        + (f" that overlap with {listed(others)}" if others else "")
        for row, _, (name, *others) in findings[:BLAMED]
    )
    sentences = [f"The selected system's EER, with its 95% interval, is highest for {'; '.join(described)}."]
    inputs = conditions.inputs
    whole = inputs.experiment.figures(inputs.fitted.selected, inputs.subset)["eer"]
    if all(row["eer_low"] <= whole for row, _, _ in findings[:BLAMED]):
        sentences.append(f"That is not clearly above the {whole:.1f}% on all of {inputs.subset}.")
    return sentences


def seen_against_unseen(conditions: Conditions) -> list[str]:
    """Every condition that has both, since they can disagree. A difference is clear if the intervals part."""
    findings: dict[str, list[str]] = {"harder": [], "easier": [], "not clearly different": []}
    rows = (row for row in conditions.novelty_table().rows if "caution" not in row)
    for condition, group in groupby(rows, key=lambda row: row["condition"]):
        if len(pair := list(group)) == 2:
            seen, unseen = pair
            finding = "harder" if unseen["eer_low"] > seen["eer_high"] else "not clearly different"
            finding = "easier" if unseen["eer_high"] < seen["eer_low"] else finding
            findings[finding].append(
                f"{displayed(condition)} ({unseen['eer']:.1f}% against {seen['eer']:.1f}%)"
            )
    said = "; ".join(f"{finding} for {listed(names)}" for finding, names in findings.items() if names)
    return [f"Against values seen in training, unseen ones are {said}."] if said else []


def hardest_trials_table(inputs: ReportInputs) -> Table:
    experiment, subset = inputs.experiment, inputs.subset
    llrs, accepted, places = experiment.llrs(subset), experiment.accepted(subset), inputs.trial_rows(subset)
    rows = []
    for label, members, sign in (("genuine", inputs.genuine, 1), ("spoof", ~inputs.genuine, -1)):
        trials = np.flatnonzero(members)
        for trial in trials[np.argsort(sign * llrs[trials], kind="stable")[:HARDEST_TRIALS]]:
            cells = {name: column[places[trial]] for name, column in inputs.columns.items()}
            described = (
                f"{displayed(name)} {displayed(cells[name])}" for name in inputs.conditions if cells[name]
            )
            rows.append(
                {
                    "utterance": cells["utterance"],
                    "label": label,
                    "llr": float(llrs[trial]),
                    "outcome": ("wrongly " if accepted[trial] != inputs.genuine[trial] else "")
                    + ("accepted" if accepted[trial] else "rejected"),
                    "speaker": cells["speaker"],
                    "conditions": ", ".join(described),
                }
            )
    columns = [
        Column("Utterance", "utterance"),
        Column("Class", "label"),
        Column("Score", "llr", "{:z.2f}"),
        Column("At the threshold", "outcome"),
        Column("Speaker", "speaker"),
        Column("Conditions", "conditions"),
    ]
    note = (
        "The genuine trials that the selected system scores lowest, and the spoofs that it scores highest. "
        f"Scores are log-likelihood ratios, and the threshold set on dev is {inputs.fitted.threshold:z.2f}."
    )
    return Table("hardest_trials", f"The hardest trials of each class, on {subset}", note, columns, rows)
