"""A finished experiment as the reporting stages see it: the one place where scores meet eval labels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from replaycm.fusion.systems import COMBINED_KINDS, Output, System, system_name
from replaycm.results.streams import stream_scores
from replaycm.support.records import Record


class Trials(NamedTuple):
    """One subset. `ids` covers every utterance; `genuine` and `speakers` only the `labelled` ones."""

    ids: list[str]
    labelled: np.ndarray
    genuine: np.ndarray
    speakers: list[str]


class Outcome:
    """`read` gives the records of the stages `corpus`, `streams` and `fusion`."""

    def __init__(self, read: Callable[[str], list[Record]]) -> None:
        self.corpus = read("corpus")[0].meta
        records = read("streams")
        self.streams = {record.meta["stream"]: record.meta for record in records}
        self.fusion, self._cross_fitted = read("fusion")[0]
        self.systems = {system["name"]: System(**system) for system in self.fusion["systems"]}
        self.dev_eers = dict(zip(self.systems, self.fusion["dev_eers"], strict=True))
        self.selected: str = self.fusion["selected"]
        every = {subset: self._trials(subset) for subset in ("dev", "eval")}
        self.trials = {subset: trials for subset, trials in every.items() if trials.ids}
        self.stream_scores = {subset: stream_scores(records, subset) for subset in self.trials}

    def _trials(self, subset: str) -> Trials:
        columns = self.corpus["columns"]
        rows = [row for row, value in enumerate(columns["subset"]) if value == subset]
        labels = np.array([columns["label"][row] for row in rows], dtype=str)
        speakers = [columns["speaker"][row] for row in rows if columns["label"][row]]
        ids = [columns["utterance"][row] for row in rows]
        return Trials(ids, labels != "", labels[labels != ""] == "genuine", speakers)

    @property
    def measurable(self) -> list[str]:
        """The subsets that have labelled trials of both classes."""
        return [
            subset for subset, trials in self.trials.items() if 0 < trials.genuine.sum() < len(trials.genuine)
        ]

    def output(self, system: str, subset: str) -> Output:
        """For every utterance of the subset. Logistic fusion's dev scores are cross-fitted."""
        if subset == "dev" and system in self._cross_fitted:
            return self.systems[system].labelled(self._cross_fitted[system])
        return self.systems[system].apply(self.stream_scores[subset])

    def labelled_output(self, system: str, subset: str) -> Output:
        labelled = self.trials[subset].labelled
        scores, genuine, optimal = self.output(system, subset)
        return Output(scores[labelled], genuine[labelled], None if optimal is None else optimal[labelled])

    def llrs(self, subset: str) -> np.ndarray:
        """The detector's scores of the labelled trials."""
        calibration = self.fusion["calibration"]
        return (
            calibration["slope"] * self.labelled_output(self.selected, subset).scores + calibration["offset"]
        )

    def ranked_on_dev(self, *kinds: str) -> list[str]:
        """The systems of these kinds by dev EER; of equals, the one with fewer streams first."""
        names = [name for name in self.systems if name.partition("-")[0] in kinds]
        return sorted(names, key=lambda name: (round(self.dev_eers[name], 12), name.count("+")))

    def of_all_streams(self) -> list[str]:
        return [system_name(kind, self.streams) for kind in COMBINED_KINDS] if len(self.streams) > 1 else []
