"""Linear discriminant analysis with shrinkage, on one vector an utterance. Frame features are pooled."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Annotated

import numpy as np
from annotated_types import Gt, Le

from replaycm.models.base import ModelSettings, Utterances, as_vector, has_several_frames
from replaycm.support.errors import InputError

BLOCK_UTTERANCES = 1024
MAX_DIMENSIONS = 4200  # a few covariance matrices of this size fill a job's memory


@dataclass(frozen=True)
class Settings(ModelSettings):
    shrinkage: Annotated[float, Gt(0), Le(1)] = 0.05


def fit(genuine: Utterances, spoof: Utterances, settings: Settings, threads: int) -> dict[str, np.ndarray]:
    """The classes count equally and share a covariance, shrunk towards the total variances."""
    pooled = has_several_frames(genuine, spoof)
    (genuine_mean, genuine_covariance), (spoof_mean, spoof_covariance) = (
        _moments(as_vector(frames, pooled=pooled) for frames in utterances) for utterances in (genuine, spoof)
    )
    within, gap = (genuine_covariance + spoof_covariance) / 2, genuine_mean - spoof_mean
    variances = np.diag(within) + gap**2 / 4
    # Mean subtraction leaves pooled means that are only rounding errors, and must get no weight.
    constant = variances <= (1e-10 * variances.max() if pooled else 0)
    variances[constant], gap[constant] = 1, 0
    shrunk = (1 - settings.shrinkage) * within + settings.shrinkage * np.diag(variances)
    return {
        "weights": np.linalg.solve(shrunk, gap),
        "centre": (genuine_mean + spoof_mean) / 2,
        "pooled": np.array([pooled]),
    }


def _moments(vectors: Iterator[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Their mean and covariance, with only a block of them in memory at a time."""
    count, origin, total, products = 0, np.zeros(0), np.float64(0), np.float64(0)
    while len(block := np.array(list(islice(vectors, BLOCK_UTTERANCES)))):
        if block.shape[1] > MAX_DIMENSIONS:
            raise InputError(
                f"A linear model takes at most {MAX_DIMENSIONS} values an utterance, and this feature gives "
                f"{block.shape[1]}. Use fewer dimensions."
            )
        if not count:
            origin = block[0].astype(np.float64)  # keeps the products from cancelling
        shifted = block - origin
        count += len(block)
        total += shifted.sum(axis=0)
        products += shifted.T @ shifted
    mean = total / count
    return origin + mean, products / count - np.outer(mean, mean)


class Model:
    """Its affine map is also the first step of `logistic` and `mlp`."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.weights, self.centre = arrays["weights"], arrays["centre"]
        self.pooled = bool(np.any(arrays.get("pooled", False)))
        self.parameters = self.weights.size + self.weights[0].size  # the centre amounts to a bias an output

    def projected(self, frames: np.ndarray) -> np.ndarray:
        return (as_vector(frames, pooled=self.pooled) - self.centre) @ self.weights

    def score(self, frames: np.ndarray) -> float:
        return float(self.projected(frames))

    def multiply_adds(self, frames: int) -> int:
        """Pooling takes one a frame for each mean and each deviation."""
        return self.weights.size + (frames * self.centre.size if self.pooled else 0)
