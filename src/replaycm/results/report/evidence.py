"""Everything that the report is made from."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from replaycm.corpus.utterances import COLUMNS, SUBSETS
from replaycm.fusion.systems import COMBINED_KINDS, SINGLE_KINDS
from replaycm.results.outcome import Outcome
from replaycm.results.report.table import Row
from replaycm.support.records import Record

TEXT_COLUMNS = ("system", "against", "subset", "stream", "selected", "synthetic")


class Measurements(NamedTuple):
    """What the audit measured in the audio."""

    cues: np.ndarray  # (utterances, cues), in the corpus's order
    spectra: dict[tuple[str, str], np.ndarray]  # the mean in dB, by subset and label


class Evidence:
    """`subset` is the one that the report speaks about: eval if it can be measured, else dev."""

    def __init__(
        self, outcome: Outcome, settings: dict[str, Any], tables: Record, audit: Iterable[Record]
    ) -> None:
        self.outcome, self.settings = outcome, settings
        self.synthetic: bool = self.outcome.corpus["synthetic"]
        self.subset = self.outcome.measurable[-1]
        self.genuine = self.outcome.trials[self.subset].genuine

        self.published = {
            name: data.tobytes() for name, data in tables.arrays.items() if name.endswith(".csv")
        }
        self.shown: list[str] = tables.meta["shown"]
        self.notices: list[str] = tables.meta["notices"]
        self.interval_units: dict[str, str] = tables.meta["interval_units"]
        self.results = {(row["system"], row["subset"]): row for row in self.read("eer.csv")}

        columns = self.outcome.corpus["columns"]
        self.columns = {name: np.array(values, dtype=object) for name, values in columns.items()}
        self.conditions = [name for name in columns if name not in COLUMNS]
        self.members = {subset: self.columns["subset"] == subset for subset in SUBSETS}
        self.members = {subset: members for subset, members in self.members.items() if members.any()}
        self.labelled = {label: self.columns["label"] == label for label in ("genuine", "spoof")}
        self.audio = self._measurements(audit)

    def read(self, name: str) -> list[Row]:
        """The rows of a CSV file that the tables stage wrote, without their empty cells."""
        return [
            {key: value if key in TEXT_COLUMNS else float(value) for key, value in row.items() if value}
            for row in csv.DictReader(io.StringIO(self.published[name].decode()))
        ]

    def trial_rows(self, *subsets: str) -> np.ndarray:
        """Where the labelled utterances of these subsets are in `columns`."""
        members = np.any([self.members[subset] for subset in subsets], axis=0)
        return np.flatnonzero(members & (self.labelled["genuine"] | self.labelled["spoof"]))

    def values(self, column: str, subset: str) -> set[str]:
        return set(self.columns[column][self.members[subset]]) - {""}

    def accepted(self, subset: str) -> np.ndarray:
        """Which labelled trials the detector takes as genuine."""
        return self.outcome.llrs(subset) > self.outcome.fusion["threshold"]

    def best(self, kinds: Sequence[str]) -> str | None:
        """On dev."""
        return next(iter(self.outcome.ranked_on_dev(*kinds)), None)

    def contenders(self) -> dict[str, list[str]]:
        """The selected system and the best of each kind on dev, with what each one is."""
        roles = {self.outcome.selected: ["selected on dev"]}
        names = ("single stream", "DLFS", "mean fusion", "logistic fusion")
        for kinds, name in zip((SINGLE_KINDS, *zip(COMBINED_KINDS)), names, strict=True):
            if system := self.best(kinds):
                roles.setdefault(system, []).append(f"best {name} on dev")
        return roles

    def _measurements(self, shards: Iterable[Record]) -> Measurements | None:
        """A shard at a time: a large corpus's spectra would fill the memory."""
        waiting = np.concatenate([np.flatnonzero(members) for members in self.members.values()])
        order, cues = np.argsort(waiting), []
        sums: dict[tuple[str, str], np.ndarray] = {}
        for _, arrays in shards:
            rows, waiting = np.split(waiting, [len(arrays["cues"])])
            cues.append(arrays["cues"])
            for label, members in self.labelled.items():
                key = self.columns["subset"][rows[0]], label
                sums[key] = sums.get(key, 0) + arrays["spectra"][members[rows]].sum(axis=0, dtype=np.float64)
        if not cues:
            return None
        counts = {key: np.count_nonzero(self.members[key[0]] & self.labelled[key[1]]) for key in sums}
        spectra = {key: sums[key] / count for key, count in counts.items() if count}
        return Measurements(np.concatenate(cues)[order], spectra)
