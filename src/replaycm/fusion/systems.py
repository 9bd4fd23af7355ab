"""A system turns the streams' scores into one score and one label a trial."""

from collections.abc import Iterable, Mapping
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


@dataclass(frozen=True)
class System:
    """`mean` and `logistic` systems are affine in the raw scores, and label by their dev EER threshold."""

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
