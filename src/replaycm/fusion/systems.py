"""A system turns the streams' scores into one score and one label a trial."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from replaycm.fusion.cohorts import equation_3
from replaycm.fusion.dlfs import switch

SINGLE_KINDS = ("raw", "cohort")
COMBINED_KINDS = ("dlfs", "mean", "logistic")


class StreamScores(NamedTuple):
    raw: np.ndarray  # S, equation 2
    normalised: np.ndarray  # N, equation 4


class Output(NamedTuple):
    scores: np.ndarray
    genuine: np.ndarray
    optimal: np.ndarray | None = None  # for DLFS, an index into the system's streams


def system_name(kind: str, streams: Iterable[str]) -> str:
    return f"{kind}-{'+'.join(sorted(streams))}"


def split_name(name: str) -> tuple[str, list[str]]:
    """The kind and the streams."""
    kind, _, streams = name.partition("-")
    return kind, streams.split("+")


def kinds_for(streams: Collection[str]) -> tuple[str, ...]:
    return SINGLE_KINDS if len(streams) == 1 else COMBINED_KINDS


def is_system_of(name: str, streams: Iterable[str]) -> bool:
    """Whether this names a system of some of these streams."""
    kind, own = split_name(name)
    return kind in kinds_for(own) and sorted(set(streams).intersection(own)) == own


@dataclass(frozen=True)
class System:
    """`mean` and `logistic` systems are affine in the raw scores, and label by their dev threshold."""

    name: str
    weights: tuple[float, ...] = ()
    bias: float = 0.0
    threshold: float = 0.0

    @property
    def kind(self) -> str:
        return split_name(self.name)[0]

    @property
    def streams(self) -> list[str]:
        return split_name(self.name)[1]

    def apply(self, streams: Mapping[str, StreamScores]) -> Output:
        kind, names = split_name(self.name)
        raw = [streams[name].raw for name in names]
        if kind == "dlfs":
            return Output(
                *switch(np.array([streams[name].normalised for name in names]), equation_3(np.array(raw)))
            )
        if kind in SINGLE_KINDS:
            return Output(raw[0] if kind == "raw" else streams[names[0]].normalised, equation_3(raw[0]))
        scores = np.full(len(raw[0]), self.bias)
        for weight, stream in zip(self.weights, raw, strict=True):
            scores += weight * stream
        return self.labelled(scores)

    def labelled(self, fused_scores: np.ndarray) -> Output:
        return Output(fused_scores, fused_scores > self.threshold)


class Calibration(NamedTuple):
    """The increasing affine map from a system's scores to log-likelihood ratios."""

    slope: float
    offset: float

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return self.slope * scores + self.offset


@dataclass(frozen=True)
class FittedSystems:
    """Every system as fitted on dev, and the selected one. The mappings go by a system's name."""

    systems: dict[str, System]
    dev_eers: dict[str, float]
    dev_thresholds: dict[str, float]  # where dev's two errors are equal, or at the setting miss_rate
    cross_fitted: dict[str, np.ndarray]  # the logistic systems' dev scores
    selected: str
    is_named: bool  # by the user, and not chosen by dev
    reason: str
    calibration: Calibration  # of the selected system

    @property
    def how_selected(self) -> str:
        return "named in the settings" if self.is_named else "selected on dev"

    @property
    def streams(self) -> list[str]:
        return [system.streams[0] for system in self.systems.values() if system.kind == "raw"]

    @property
    def threshold(self) -> float:
        """The detector's, as a log-likelihood ratio."""
        return float(self.calibration(np.array(self.dev_thresholds[self.selected])))

    def ranked_on_dev(self, *kinds: str) -> list[str]:
        """The systems of these kinds by dev EER; of equals, the one with fewer streams first."""
        names = [name for name in self.systems if name.partition("-")[0] in kinds]
        return sorted(names, key=lambda name: (round(self.dev_eers[name], 12), name.count("+")))

    def best_on_dev(self, *kinds: str) -> str | None:
        return next(iter(self.ranked_on_dev(*kinds)), None)

    def of_all_streams(self) -> list[str]:
        streams = self.streams
        return [system_name(kind, streams) for kind in COMBINED_KINDS] if len(streams) > 1 else []
