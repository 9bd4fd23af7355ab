"""The classifier of streams with one vector an utterance: linear discriminant analysis with shrinkage."""

from collections.abc import Iterable, Mapping

import numpy as np


def _moments(blocks: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of rows that come a block at a time."""
    count, origin, total, products = 0, np.zeros(0), np.float64(0), np.float64(0)
    for block in blocks:
        if not count:
            origin = block[0].astype(np.float64)  # keeps the products from cancelling
        shifted = block - origin
        count += len(block)
        total += shifted.sum(axis=0)
        products += shifted.T @ shifted
    mean = total / count
    return origin + mean, products / count - np.outer(mean, mean)


def fit(
    genuine: Iterable[np.ndarray], spoof: Iterable[np.ndarray], *, shrinkage: float
) -> dict[str, np.ndarray]:
    """The classes count equally and share a covariance, shrunk towards the total variances."""
    genuine_mean, genuine_covariance = _moments(genuine)
    spoof_mean, spoof_covariance = _moments(spoof)
    within, gap = (genuine_covariance + spoof_covariance) / 2, genuine_mean - spoof_mean
    variances = np.diag(within) + gap**2 / 4
    variances[variances <= 0] = 1  # a constant column, whose weight is zero anyway
    weights = np.linalg.solve((1 - shrinkage) * within + shrinkage * np.diag(variances), gap)
    return {"weights": weights, "centre": (genuine_mean + spoof_mean) / 2}


class Model:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.weights, self.centre = arrays["weights"], arrays["centre"]

    def score(self, frames: np.ndarray) -> float:
        """The log-likelihood ratio of an utterance's (1, dimensions) vector."""
        return float((frames[0] - self.centre) @ self.weights)
