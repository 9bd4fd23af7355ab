"""What dev decides about one stream: the size of its model, and its cohorts."""

from dataclasses import dataclass, field

import numpy as np

from replaycm.fusion.cohorts import Cohorts
from replaycm.fusion.systems import StreamScores


@dataclass(frozen=True)
class SizeChoice:
    """The size that dev chose, and the dev EER of each that it could choose from."""

    chosen: int | None = None  # None for a model that has no sizes
    eers: list[tuple[int, float]] = field(default_factory=list)
    left_out: list[int] = field(default_factory=list)  # too large for train


@dataclass(frozen=True)
class FittedStream:
    cohorts: Cohorts
    dev: StreamScores
    model_size: SizeChoice
    cohort_size: SizeChoice

    def normalised(self, raw: np.ndarray) -> StreamScores:
        """For the trials of a test set."""
        return StreamScores(raw, self.cohorts.normalise(raw))
