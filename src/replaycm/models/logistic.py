"""Penalised logistic regression, on one vector an utterance. Frame features are pooled.

Where `linear` rewards any contrast between columns that is steady in train, the penalty keeps every weight
small. That matters on other rooms and devices, where such contrasts do not hold.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

import numpy as np
from annotated_types import Gt

from replaycm.models import linear
from replaycm.models.base import ModelSettings, Utterances, as_vector, has_several_frames

MAX_STEPS = 1000


@dataclass(frozen=True)
class Settings(ModelSettings):
    penalty: Annotated[float, Gt(0)] = 20.0  # 1 / scikit-learn's C; it matters less as train grows


class Standardised(NamedTuple):
    """Train as one row an utterance, with each column at mean 0 and deviation 1."""

    vectors: np.ndarray
    genuine: np.ndarray
    centre: np.ndarray
    spread: np.ndarray  # infinite for a constant column
    pooled: bool

    @classmethod
    def of(cls, genuine: Utterances, spoof: Utterances) -> Self:
        pooled = has_several_frames(genuine, spoof)
        rows = (as_vector(frames, pooled=pooled) for utterances in (genuine, spoof) for frames in utterances)
        vectors = np.array(list(rows), dtype=np.float64)
        centre, spread = vectors.mean(axis=0), vectors.std(axis=0)
        # Mean subtraction leaves pooled means that are only rounding errors, and must get no weight.
        spread[spread <= (1e-5 * spread.max() if pooled else 0)] = np.inf
        vectors -= centre
        vectors /= spread
        return cls(vectors, np.arange(len(vectors)) < len(genuine.lengths), centre, spread, pooled)

    def arrays(self, weights: np.ndarray, bias: np.ndarray) -> dict[str, np.ndarray]:
        """For `Model`: this map of the standardised columns, in the feature's own units."""
        return {
            "weights": (weights.T / self.spread).T,
            "centre": self.centre,
            "bias": bias,
            "pooled": np.array([self.pooled]),
        }


def fit(genuine: Utterances, spoof: Utterances, settings: Settings, threads: int) -> dict[str, np.ndarray]:
    """The classes count equally, so the score is a log-likelihood ratio."""
    from sklearn.linear_model import LogisticRegression

    from replaycm.support.threads import single_threaded

    train = Standardised.of(genuine, spoof)
    regression = LogisticRegression(C=1 / settings.penalty, class_weight="balanced", max_iter=MAX_STEPS)
    with single_threaded():  # the same bits on any number of cores
        regression.fit(train.vectors, train.genuine)
    return train.arrays(regression.coef_[0], regression.intercept_)


class Model(linear.Model):
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        super().__init__(arrays)
        self.bias = float(arrays["bias"][0])

    def score(self, frames: np.ndarray) -> float:
        return super().score(frames) + self.bias
