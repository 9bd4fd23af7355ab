"""Every run's figures in one table, and their means over seeds and folds."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from replaycm.results.finished import Row
from replaycm.results.published import SELECTED
from replaycm.results.study.runs import RunKey, value_text
from replaycm.support.spreadsheet import csv_text

AVERAGED = ("eer", "miss_rate", "false_alarm_rate")
_COUNTS = ("misses", "false_alarms")


class FinishedStudy:
    """`tables` has each run's `eer.csv`. A combination is known by its place in `combinations`."""

    def __init__(self, keys: Sequence[RunKey], tables: Sequence[pd.DataFrame]) -> None:
        self.keys, self.varied = keys, list(keys[0].values)
        self.combinations: list[dict[str, Any]] = []
        for key in keys:
            self.combinations += [key.values] * (key.values not in self.combinations[-1:])
        self.seeds, self.folds = sorted({key.seed for key in keys}), sorted({key.fold for key in keys})
        self.repeats = len(self.seeds) * len(self.folds)
        self._columns = list(dict.fromkeys(name for table in tables for name in table))
        self.synthetic = "synthetic" in self._columns
        self.runs = pd.concat(
            [
                table.assign(combination=place // self.repeats, seed=key.seed, fold=key.fold)
                for place, (key, table) in enumerate(zip(keys, tables, strict=True))
            ],
            ignore_index=True,
        )
        self.subsets = list(self.runs["subset"].unique())

    @cached_property
    def figures(self) -> pd.DataFrame:
        """`runs`, with each one's selected system once more under the name `selected`."""
        return pd.concat([self.runs[self.runs["selected"]].assign(system=SELECTED), self.runs])

    @cached_property
    def summary(self) -> dict[tuple[int, str, str], Row]:
        """By combination, system and subset."""
        groups = self.figures.groupby(["combination", "system", "subset"], sort=False)
        columns = {
            f"{name}_{suffix}": groups[name].agg(measure)
            for name in AVERAGED
            if name in self.runs
            for suffix, measure in (("mean", "mean"), ("sd", "std"))
        }
        table = pd.DataFrame(columns | {"runs": groups.size()})
        rows = dict(zip(table.index, _records(table), strict=True))
        return {key: rows[key] for key in sorted(rows, key=lambda key: key[0])}

    @property
    def held_out(self) -> str | None:
        """The subset that a choice is judged on: eval, or failing that the first test set with an EER."""
        measured = self.runs["subset"][self.runs["eer"].notna()].unique()
        return next((subset for subset in measured if subset != "dev"), None)

    def selections(self, combination: int) -> Counter[str]:
        runs = self.runs
        chosen = runs["selected"] & (runs["subset"] == "dev") & (runs["combination"] == combination)
        return Counter(runs["system"][chosen])

    def runs_file(self) -> bytes:
        # The setting miss_rate and the measure of that name cannot share a column.
        names = {name: f"measured_{name}" if name in self.varied else name for name in self._columns}
        runs = self.runs.astype({name: "Int64" for name in _COUNTS if name in self.runs})
        rows = (row | self._cells(row["combination"]) for row in _records(runs.rename(columns=names)))
        return csv_text([*self.varied, "seed", "fold", *names.values()], rows).encode()

    def summary_file(self) -> bytes:
        mark = {"synthetic": True} if self.synthetic else {}
        rows = [
            {**self._cells(combination), "system": system, "subset": subset, **row, **mark}
            for (combination, system, subset), row in self.summary.items()
        ]
        return csv_text(list(rows[0]), rows).encode()

    def _cells(self, combination: int) -> Row:
        return {
            name: value if isinstance(value, int) else value_text(value)
            for name, value in self.combinations[combination].items()
        }


def _records(table: pd.DataFrame) -> list[Row]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
