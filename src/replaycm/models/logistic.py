"""Penalised logistic regression, on one vector an utterance. Frame features are pooled.

Where `linear` rewards any contrast between columns that is steady in train, the penalty keeps every weight
small. That matters on other rooms and devices, where such contrasts do not hold.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Gt

from replaycm.models.base import ModelSettings, Utterances, as_vector, has_several_frames

MAX_STEPS = 1000


@dataclass(frozen=True)
class Settings(ModelSettings):
    penalty: Annotated[float, Gt(0)] = 20.0  # 1 / scikit-learn's C; it matters less as train grows


def fit(genuine: Utterances, spoof: Utterances, settings: Settings, threads: int) -> dict[str, np.ndarray]:
    """The classes count equally, so the score is a log-likelihood ratio. Columns are standardised first."""
    from sklearn.linear_model import LogisticRegression

    from replaycm.support.threads import single_threaded

    pooled = has_several_frames(genuine, spoof)
    rows = [as_vector(frames, pooled=pooled) for utterances in (genuine, spoof) for frames in utterances]
    vectors = np.array(rows, dtype=np.float64)
    centre, spread = vectors.mean(axis=0), vectors.std(axis=0)
    # Mean subtraction leaves pooled means that are only rounding errors, and must get no weight.
    spread[spread <= (1e-5 * spread.max() if pooled else 0)] = np.inf
    vectors -= centre
    vectors /= spread

    regression = LogisticRegression(C=1 / settings.penalty, class_weight="balanced", max_iter=MAX_STEPS)
    with single_threaded():  # the same bits on any number of cores
        regression.fit(vectors, np.arange(len(vectors)) < len(genuine.lengths))
    return {
        "weights": regression.coef_[0] / spread,
        "centre": centre,
        "bias": regression.intercept_,
        "pooled": np.array([pooled]),
    }


class Model:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.weights, self.centre, self.bias = arrays["weights"], arrays["centre"], float(arrays["bias"][0])
        self.pooled = bool(arrays["pooled"][0])

    def score(self, frames: np.ndarray) -> float:
        return float((as_vector(frames, pooled=self.pooled) - self.centre) @ self.weights) + self.bias
