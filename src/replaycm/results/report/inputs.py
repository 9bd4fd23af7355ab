"""Everything that the report is made from."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from replaycm.audio.cues import Audit, Cues
from replaycm.corpus.utterances import COLUMNS, SIMULATED, SUBSETS
from replaycm.fusion.systems import COMBINED_KINDS, SINGLE_KINDS
from replaycm.results.finished import FinishedExperiment
from replaycm.results.model_cost import ModelCost


class CorpusAudio(NamedTuple):
    """What the audit found in the corpus's recordings."""

    cues: np.ndarray  # (utterances, cues), in the corpus's order
    storage: np.ndarray  # for each utterance, its row of `storages`
    storages: np.ndarray  # (ways in which files are stored, fields of `Storage`), as text
    spectra: dict[tuple[str, str], np.ndarray]  # the mean in dB, by subset and label


class ReportInputs:
    """`subset` is the one that the report speaks about: eval if it can be measured, else dev.

    `unsure` marks the trials of each test set that the detector would not decide, and `read` gives a file's
    samples as the features see them. `model_costs` go by stream, and leave out score files.
    """

    def __init__(
        self,
        experiment: FinishedExperiment,
        settings: dict[str, Any],
        audits: Iterable[Audit],
        unsure: dict[str, np.ndarray],
        read: Callable[[str], np.ndarray],
        model_costs: dict[str, ModelCost],
    ) -> None:
        self.unsure, self.read, self.model_costs = unsure, read, model_costs
        self.experiment, self.fitted, self.settings = experiment, experiment.fitted, settings
        self.synthetic = experiment.corpus.synthetic
        self.is_papers_corpus = experiment.corpus.kind.startswith("asvspoof2017")
        self.subset = experiment.measurable[-1]
        self.genuine = experiment.trials(self.subset).genuine
        self.interval_unit = experiment.measurements[self.subset].interval_unit

        self.columns = {
            name: np.array(cells, dtype=object) for name, cells in experiment.corpus.columns.items()
        }
        self.conditions = [name for name in self.columns if name not in COLUMNS]
        self.members = {subset: self.columns["subset"] == subset for subset in SUBSETS}
        self.members = {subset: members for subset, members in self.members.items() if members.any()}
        self.labelled = {label: self.columns["label"] == label for label in ("genuine", "spoof")}
        self.stored_in_train = (self.columns["subset"] == "train") & (self.columns.get(SIMULATED, "") == "")
        self.audio = self._corpus_audio(audits)

    def trial_rows(self, *subsets: str) -> np.ndarray:
        """Where the labelled utterances of these subsets are in `columns`."""
        members = np.any([self.members[subset] for subset in subsets], axis=0)
        return np.flatnonzero(members & (self.labelled["genuine"] | self.labelled["spoof"]))

    def seconds(self, subset: str) -> float:
        """Of audio, as the features see it."""
        assert self.audio
        return float(self.audio.cues[self.members[subset], Cues._fields.index("duration")].sum())

    def values(self, column: str, subset: str) -> set[str]:
        return set(self.columns[column][self.members[subset]]) - {""}

    def contenders(self) -> dict[str, list[str]]:
        """The selected system and the best of each kind on dev, with what each one is."""
        roles = {self.fitted.selected: [self.fitted.how_selected]}
        names = ("single stream", "DLFS", "mean fusion", "logistic fusion")
        for kinds, name in zip((SINGLE_KINDS, *zip(COMBINED_KINDS)), names, strict=True):
            if system := self.fitted.best_on_dev(*kinds):
                roles.setdefault(system, []).append(f"best {name} on dev")
        return roles

    def _corpus_audio(self, audits: Iterable[Audit]) -> CorpusAudio | None:
        """A shard at a time: a large corpus's spectra would fill the memory."""
        row_of = {name: row for row, name in enumerate(self.columns["utterance"])}
        cues, storage = np.empty((len(row_of), len(Cues._fields))), np.empty(len(row_of), np.intp)
        storages: dict[tuple, int] = {}
        sums: dict[tuple[str, str], np.ndarray] = {}
        for audit in audits:
            rows = [row_of[name] for name in audit.ids]
            cues[rows] = audit.cues
            storage[rows] = [storages.setdefault(tuple(one), len(storages)) for one in audit.storage]
            for label, members in self.labelled.items():
                key = self.columns["subset"][rows[0]], label
                sums[key] = sums.get(key, 0) + audit.spectra[members[rows]].sum(axis=0, dtype=np.float64)
        if not storages:
            return None
        counts = {key: np.count_nonzero(self.members[key[0]] & self.labelled[key[1]]) for key in sums}
        spectra = {key: sums[key] / count for key, count in counts.items() if count}
        return CorpusAudio(cues, storage, np.array(list(storages), dtype=str), spectra)
