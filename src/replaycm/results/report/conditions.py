"""Error rates for each value of each condition, and for the values seen and unseen in training."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from replaycm.fusion.systems import SINGLE_KINDS
from replaycm.metrics.curves import Curve
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.names import displayed
from replaycm.results.report.table import COUNT, FIGURE, Column, Row, Table

MAX_VALUES = 60
FEW_TRIALS = 10


class Breakdown(NamedTuple):
    """One condition. With a DLFS system, each row's `choices` counts its trials by optimal feature."""

    condition: str
    table: Table
    spoof_only: bool


class Conditions:
    """`left_out` names the columns whose values are many and all rare, such as a recording's date."""

    def __init__(self, inputs: ReportInputs) -> None:
        self.inputs = inputs
        experiment, subset = inputs.experiment, inputs.subset
        self.single_stream, self.dlfs = (
            inputs.fitted.best_on_dev(*SINGLE_KINDS),
            inputs.fitted.best_on_dev("dlfs"),
        )
        systems = {
            "eer": experiment.fitted.selected,
            "single_stream_eer": self.single_stream,
            "dlfs_eer": self.dlfs,
        }
        self._scores = {
            key: experiment.labelled_output(system, subset).scores
            for key, system in systems.items()
            if system and (key == "eer" or system != experiment.fitted.selected)
        }
        self._optimal = experiment.labelled_output(self.dlfs, subset).optimal if self.dlfs else None
        self._accepted = inputs.experiment.accepted(subset)
        self.breakdowns: list[Breakdown] = []
        self.left_out: list[str] = []
        self._novelty: list[Row] = []
        for condition in inputs.conditions:
            self._add(condition)

    def finest(self) -> Breakdown | None:
        """The condition that describes the replays in most detail."""
        return max(self.breakdowns, key=lambda one: (one.spoof_only, len(one.table.rows)), default=None)

    def novelty_table(self) -> Table:
        columns = [
            Column("Condition", "condition"),
            Column("In train", "seen"),
        ]
        title = f"Seen and unseen in training, on {self.inputs.subset}"
        note = "In percent. Conditions whose values were all seen are left out."
        return Table(
            "seen_and_unseen",
            title,
            note,
            [*columns, *_figure_columns(), Column("Values", "values", COUNT)],
            self._novelty,
        )

    def _add(self, condition: str) -> None:
        inputs = self.inputs
        values = inputs.columns[condition][inputs.trial_rows(inputs.subset)]
        counts = Counter(filter(None, values))
        if not counts:
            return
        if len(counts) > MAX_VALUES and max(counts.values()) < FEW_TRIALS:
            self.left_out.append(displayed(condition))
            return
        trained = inputs.values(condition, "train") if "train" in inputs.members else set()
        rows = []
        for value, _ in counts.most_common(MAX_VALUES):
            seen = {"seen": "seen" if value in trained else "unseen"} if trained else {}
            rows.append({"value": value, **seen, **self._measure(values == value)})
        rows.sort(key=lambda row: (-row["eer"], row["value"]))
        if trained and counts.keys() - trained:
            for seen_as, group in (("seen", counts.keys() & trained), ("unseen", counts.keys() - trained)):
                if group:
                    figures = self._measure(np.array([value in group for value in values]))
                    self._novelty.append(
                        {"condition": condition, "seen": seen_as, "values": len(group), **figures}
                    )

        note = "In percent, hardest first."
        if len(counts) > MAX_VALUES:
            note += f" These are the {MAX_VALUES} most frequent of {len(counts):,} values."
        columns = [Column("Value", "value"), Column("In train", "seen"), *_figure_columns()]
        columns += [Column("DLFS chose most", "most_chosen"), Column("Caution", "caution")]
        # The number keeps apart names that differ only in what a file name cannot hold.
        name = f"condition{len(self.breakdowns) + 1}_{re.sub('[^A-Za-z0-9]+', '_', condition)[:40]}"
        table = Table(name, f"By {displayed(condition)}, on {inputs.subset}", note, columns, rows)
        self.breakdowns.append(Breakdown(condition, table, not any(values[inputs.genuine])))

    def _measure(self, members: np.ndarray) -> Row:
        """A class that the members lack is taken whole from the subset."""
        genuine = self.inputs.genuine
        own = {"genuine": members & genuine, "spoof": members & ~genuine}
        row: Row = {label: int(trials.sum()) for label, trials in own.items()}
        compared = members if row["genuine"] and row["spoof"] else members | (genuine == bool(row["spoof"]))
        for key, scores in self._scores.items():
            row[key] = 100 * float(Curve.of(scores[compared], genuine[compared]).eer())
        if row["spoof"]:
            row["false_alarm_rate"] = 100 * self._accepted[own["spoof"]].mean()
        if min((compared & genuine).sum(), (compared & ~genuine).sum()) < FEW_TRIALS:
            row["caution"] = "few trials"
        if self.dlfs:
            streams = self.inputs.fitted.systems[self.dlfs].streams
            row["choices"] = choices = self.choices(members)
            row["most_chosen"] = f"{streams[choices.argmax()]} ({choices.max() / choices.sum():.0%})"
        return row

    def choices(self, members: np.ndarray) -> np.ndarray:
        """How many of these trials each stream of the best DLFS system decided."""
        assert self.dlfs and self._optimal is not None
        streams = self.inputs.fitted.systems[self.dlfs].streams
        return np.bincount(self._optimal[members], minlength=len(streams))


def _figure_columns() -> list[Column]:
    return [
        Column("EER", "eer", FIGURE, "Selected system"),
        Column("Spoofs accepted", "false_alarm_rate", FIGURE, "Selected system"),
        Column("Single stream", "single_stream_eer", FIGURE, "EER of the best on dev"),
        Column("DLFS", "dlfs_eer", FIGURE, "EER of the best on dev"),
        Column("Genuine", "genuine", COUNT, "Trials"),
        Column("Spoof", "spoof", COUNT, "Trials"),
    ]
