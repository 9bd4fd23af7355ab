"""What dev decides about one stream: the size of its model, and its cohorts."""

from dataclasses import dataclass

import numpy as np

from replaycm.fusion.cohorts import Cohorts
from replaycm.fusion.systems import StreamScores
from replaycm.metrics.size_choice import SizeChoice


@dataclass(frozen=True)
class FittedStream:
    cohorts: Cohorts
    dev: StreamScores
    model_size: SizeChoice
    cohort_size: SizeChoice

    def normalised(self, raw: np.ndarray) -> StreamScores:
        """For the trials of a test set."""
        return StreamScores(raw, self.cohorts.normalise(raw))
