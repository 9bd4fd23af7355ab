"""Error rates for each value of each condition, and for the values seen and unseen in training."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from replaycm.fusion.systems import SINGLE_KINDS
from replaycm.metrics.curves import Curve
from replaycm.metrics.intervals import MIN_SPEAKERS
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.many_intervals import eer_interval
from replaycm.results.report.names import displayed
from replaycm.results.report.table import COUNT, FIGURE, RANGE, Column, Row, Table

MAX_VALUES = 60
FEW_TRIALS = 10


class Breakdown(NamedTuple):
    """One condition. Each row's `trials` counts the value's own, and `choices` those by optimal feature."""

    condition: str
    table: Table
    spoof_only: bool


class Conditions:
    """`left_out` names the columns whose values are many and all rare, such as a recording's date."""

    def __init__(self, inputs: ReportInputs) -> None:
        self.inputs = inputs
        experiment, subset, fitted = inputs.experiment, inputs.subset, inputs.fitted
        self.single_stream, self.dlfs = fitted.best_on_dev(*SINGLE_KINDS), fitted.best_on_dev("dlfs")
        self._scores = experiment.labelled_output(fitted.selected, subset).scores
        self._rivals = {
            key: experiment.labelled_output(system, subset).scores
            for key, system in (("single_stream_eer", self.single_stream), ("dlfs_eer", self.dlfs))
            if system and system != fitted.selected
        }
        self._optimal = experiment.labelled_output(self.dlfs, subset).optimal if self.dlfs else None
        self._accepted = experiment.accepted(subset)
        self._rows = inputs.trial_rows(subset)
        self._speakers = inputs.columns["speaker"][self._rows] if inputs.interval_unit == "speakers" else None
        self.breakdowns: list[Breakdown] = []
        self.left_out: list[str] = []
        self._novelty: list[Row] = []
        for condition in inputs.conditions:
            self._add(condition)

    def finest(self) -> Breakdown | None:
        """The condition that describes the replays in most detail."""
        return max(self.breakdowns, key=lambda one: (one.spoof_only, len(one.table.rows)), default=None)

    def members(self, condition: str, value: str) -> np.ndarray:
        """Which trials have this value."""
        return self.inputs.columns[condition][self._rows] == value

    def novelty_table(self) -> Table:
        columns = [Column("Condition", "condition"), Column("In train", "seen"), *self._figure_columns()]
        columns.append(Column("Values", "values", COUNT))
        title = f"Seen and unseen in training, on {self.inputs.subset}"
        note = f"In percent. Conditions whose values were all seen are left out. {self._note()}"
        return Table("seen_and_unseen", title, note, columns, self._novelty)

    def _add(self, condition: str) -> None:
        inputs = self.inputs
        values = inputs.columns[condition][self._rows]
        counts = Counter(filter(None, values))
        if not counts:
            return
        if len(counts) > MAX_VALUES and max(counts.values()) < FEW_TRIALS:
            self.left_out.append(displayed(condition))
            return
        # Numbers compare much faster than text.
        numbers = {value: number for number, value in enumerate(["", *counts])}
        numbered = np.fromiter(map(numbers.__getitem__, values), np.int32)
        trained = inputs.values(condition, "train") if "train" in inputs.members else set()
        rows = []
        for value, _ in counts.most_common(MAX_VALUES):
            seen = {"seen": "seen" if value in trained else "unseen"} if trained else {}
            rows.append({"value": value, **seen, **self._measure(numbered == numbers[value])})
        rows.sort(key=lambda row: (-row["eer"], row["value"]))
        if trained and counts.keys() - trained:
            for seen_as, group in (("seen", counts.keys() & trained), ("unseen", counts.keys() - trained)):
                if group:
                    figures = self._measure(np.isin(numbered, [numbers[value] for value in group]))
                    self._novelty.append(
                        {"condition": condition, "seen": seen_as, "values": len(group), **figures}
                    )

        note = f"In percent, hardest first. {self._note()}"
        if len(counts) > MAX_VALUES:
            note += f" These are the {MAX_VALUES} most frequent of {len(counts):,} values."
        columns = [Column("Value", "value"), *self._figure_columns(), Column("In train", "seen")]
        columns += [Column("DLFS chose most", "most_chosen"), Column("Caution", "caution")]
        # The number keeps apart names that differ only in what a file name cannot hold.
        name = f"condition{len(self.breakdowns) + 1}_{re.sub('[^A-Za-z0-9]+', '_', condition)[:40]}"
        table = Table(name, f"By {displayed(condition)}, on {inputs.subset}", note, columns, rows)
        self.breakdowns.append(Breakdown(condition, table, not numbered[inputs.genuine].any()))

    def _measure(self, members: np.ndarray) -> Row:
        """A class that the members lack is taken whole from the subset."""
        is_genuine = self.inputs.genuine
        spoofs = members & ~is_genuine
        has_both = spoofs.any() and (members & is_genuine).any()
        compared = np.flatnonzero(members if has_both else members | (is_genuine == spoofs.any()))
        genuine = is_genuine[compared]
        row: Row = {
            "trials": int(members.sum()),
            "genuine": int(genuine.sum()),
            "spoof": int((~genuine).sum()),
        }
        speakers = None if self._speakers is None else self._speakers[compared].tolist()
        interval = eer_interval(self._scores[compared], genuine, speakers)
        row |= {key: 100 * rate for key, rate in zip(("eer", "eer_low", "eer_high"), interval, strict=True)}
        for key, scores in self._rivals.items():
            row[key] = 100 * float(Curve.of(scores[compared], genuine).eer())
        if spoofs.any():
            row["false_alarm_rate"] = 100 * self._accepted[spoofs].mean()
        if min(row["genuine"], row["spoof"]) < FEW_TRIALS:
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

    def _note(self) -> str:
        unit = f"speakers where {MIN_SPEAKERS} have each class, else over " * (self._speakers is not None)
        return f"A class that a row lacks is taken whole. Intervals are from a bootstrap over {unit}trials."

    def _figure_columns(self) -> list[Column]:
        rivals = f"{self.inputs.subset.capitalize()} EER of other systems"
        return [
            Column("EER", "eer", FIGURE, "Selected system"),
            Column("95% interval", "eer_low eer_high", RANGE, "Selected system"),
            Column("Spoofs accepted", "false_alarm_rate", FIGURE, "Selected system"),
            Column("Single stream", "single_stream_eer", FIGURE, rivals),
            Column("DLFS", "dlfs_eer", FIGURE, rivals),
            Column("Genuine", "genuine", COUNT, "Trials in the EER"),
            Column("Spoof", "spoof", COUNT, "Trials in the EER"),
        ]
