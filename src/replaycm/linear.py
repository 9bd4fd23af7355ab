"""The classifier of streams with one vector an utterance: linear discriminant analysis with shrinkage."""

from collections.abc import Iterable, Mapping

import numpy as np


def _moments(blocks: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of rows that come a block at a time."""
    count, origin, total, products = 0, None, np.float64(0), np.float64(0)
    for block in blocks:
        origin = (
            block[0].astype(np.float64) if origin is None else origin
        )  # keeps the products from cancelling
        shifted = block - origin
        count, total, products = (
            count + len(block),
            total + shifted.sum(axis=0),
            products + shifted.T @ shifted,
        )
    mean = total / count
    return np.asarray(origin + mean), products / count - np.outer(mean, mean)


def fit(
    genuine: Iterable[np.ndarray], spoof: Iterable[np.ndarray], *, shrinkage: float
) -> dict[str, np.ndarray]:
    """The classes share a covariance, pulled towards its diagonal by `shrinkage`, between 0 and 1."""
    (genuine_mean, genuine_covariance), (spoof_mean, spoof_covariance) = _moments(genuine), _moments(spoof)
    covariance = (genuine_covariance + spoof_covariance) / 2
    difference = genuine_mean - spoof_mean
    variance = np.maximum(np.diag(covariance), 1e-3 * difference**2 + 1e-12)
    weights = np.linalg.solve((1 - shrinkage) * covariance + shrinkage * np.diag(variance), difference)
    return {"weights": weights, "centre": (genuine_mean + spoof_mean) / 2}


class Model:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.weights, self.centre = arrays["weights"], arrays["centre"]

    def score(self, frames: np.ndarray) -> float:
        """The log-likelihood ratio of an utterance's (1, dimensions) vector."""
        return float((frames[0] - self.centre) @ self.weights)
