"""A trained mixture, and the likelihood of frames under it (equation 1).

The kernels are imported on use, since they load Numba, which is not needed to look at a mixture.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

BLOCK_DENSITIES = 2**18  # the most densities that exist at a time, a thread
LANES = 32  # rows are padded to a multiple of this, so that no vector loop has a scalar tail


def pack(weights: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The float32 matrix that takes rows [1, x, x²] to each component's weighted log density."""
    constant = np.log(np.maximum(weights, 1e-300))
    constant -= 0.5 * (np.log(2 * np.pi * variances) + means**2 / variances).sum(axis=1)
    return np.ascontiguousarray(np.vstack([constant, (means / variances).T, -0.5 / variances.T]), np.float32)


@dataclass(frozen=True)
class Scaling:
    """Frames are centred and scaled before float32 arithmetic, in which x² terms would otherwise cancel."""

    centre: np.ndarray
    scale: np.ndarray

    def densities(
        self, frames: np.ndarray, packed: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Yield each block's first frame, densities and rows [1, x, x², padding]. The buffers are reused."""
        from replaycm.models.gmm.kernels import expand

        terms, components = packed.shape
        step = max(1, min(len(frames), 1024, BLOCK_DENSITIES // components))
        rows = np.zeros((step, row_width(frames.shape[1])), np.float32)
        densities = np.empty((step, components), np.float32)
        centre, inverse_scale = self.centre.astype(np.float64), 1 / self.scale
        for start in range(0, len(frames), step):
            count = min(step, len(frames) - start)
            expand(frames[start : start + count], centre, inverse_scale, rows)
            yield start, np.matmul(rows[:count, :terms], packed, out=densities[:count]), rows[:count]


def row_width(dimensions: int) -> int:
    return -(-(1 + 2 * dimensions) // LANES) * LANES


@dataclass(frozen=True)
class Mixture:
    """Weights (components,), means and variances (components, dimensions), in the frames' own units."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @cached_property
    def _standardised(self) -> tuple[Scaling, np.ndarray]:
        centre = self.weights @ self.means
        scale = np.sqrt(self.weights @ (self.variances + (self.means - centre) ** 2))
        return Scaling(centre, scale), pack(
            self.weights, (self.means - centre) / scale, self.variances / scale**2
        )

    def log_densities(self, frames: np.ndarray) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Blocks of weighted log densities, up to a constant that all components share."""
        scaling, packed = self._standardised
        return scaling.densities(frames, packed)

    def log_likelihoods(self, frames: np.ndarray) -> np.ndarray:
        """One for each of the contiguous (frames, dimensions)."""
        from replaycm.models.gmm.kernels import log_sum_exp

        result = np.empty(len(frames))
        for start, densities, _ in self.log_densities(frames):
            log_sum_exp(densities, result[start:])
        return result - np.log(self._standardised[0].scale).sum()
