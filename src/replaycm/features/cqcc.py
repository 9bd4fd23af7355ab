"""Constant-Q cepstral coefficients, as the ASVspoof baselines compute them."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from replaycm.features.base import FeatureSettings, Normalization
from replaycm.features.signal.postprocess import dct_matrix, finish
from replaycm.support.errors import InputError

ERB_OFFSET_HZ = 228.7
DELTA_REACH = 3


@dataclass(frozen=True, kw_only=True)
class Settings(FeatureSettings):
    bins_per_octave: Annotated[int, Ge(12), Le(192)] = 96
    octaves: Annotated[int, Ge(2), Le(10)] = 9
    first_octave_points: Annotated[int, Ge(1), Le(64)] = 16
    coefficients: Annotated[int, Ge(1), Le(200)] = 30
    log_energy: bool = False
    deltas: Annotated[int, Ge(0), Le(2)] = 2
    normalize: Normalization = "cms"

    def lowest_hz(self, sample_rate: int) -> float:
        return sample_rate / 2 ** (self.octaves + 1)

    def bins(self, sample_rate: int) -> tuple[np.ndarray, np.ndarray]:
        """Centres and bandwidths in hertz, of the bins that lie wholly between 0 and half the sample rate."""
        steps = np.arange(self.bins_per_octave * self.octaves + 1)
        centres = self.lowest_hz(sample_rate) * 2 ** (steps / self.bins_per_octave)
        q = 2 ** (1 / self.bins_per_octave) - 2 ** (-1 / self.bins_per_octave)
        bandwidths = q * (centres + ERB_OFFSET_HZ)
        fits = (centres - bandwidths / 2 >= 0) & (centres + bandwidths / 2 <= sample_rate / 2)
        return centres[fits], bandwidths[fits]

    def grid(self, sample_rate: int) -> np.ndarray:
        """The evenly spaced frequencies that the log power is resampled to."""
        centres, _ = self.bins(sample_rate)
        spacing = self.lowest_hz(sample_rate) / self.first_octave_points
        return centres[0] + spacing * np.arange((centres[-1] - centres[0]) // spacing + 1)

    def check(self, sample_rate: int) -> None:
        if self.coefficients > (points := len(self.grid(sample_rate))):
            raise InputError(
                f"coefficients: the resampled spectrum has {points} points. Use at most that many."
            )


@lru_cache(maxsize=8)
def _analysis(settings: Settings, sample_rate: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The bins, and the spline and the DCT folded into one (bins, coefficients) matrix."""
    centres, bandwidths = settings.bins(sample_rate)
    grid = settings.grid(sample_rate)
    folded = _through_spline(centres, grid, dct_matrix(len(grid), settings.coefficients))
    return centres, bandwidths, folded.astype(np.float32)


def _through_spline(knots: np.ndarray, grid: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weights on the knots that equal `weights` on a not-a-knot cubic spline's values at `grid`.

    On each interval the spline is linear in its end values y and second derivatives z, where A·z = B·y.
    Solving the transposed system takes 20 ms; importing scipy.interpolate would take twenty times that.
    """
    count, gaps = len(knots), np.diff(knots)
    left = np.clip(np.searchsorted(knots, grid, side="right") - 1, 0, count - 2)
    t = (grid - knots[left]) / gaps[left]
    on_values, on_curvatures = np.zeros((2, count, weights.shape[1]))
    for knot, share in ((left, 1 - t), (left + 1, t)):
        np.add.at(on_values, knot, share[:, None] * weights)
        np.add.at(on_curvatures, knot, ((share**3 - share) * gaps[left] ** 2 / 6)[:, None] * weights)

    a, b = np.zeros((2, count, count))
    inner, before, after = np.arange(1, count - 1), gaps[:-1], gaps[1:]
    a[inner, inner - 1], a[inner, inner], a[inner, inner + 1] = before, 2 * (before + after), after
    b[inner, inner - 1], b[inner, inner], b[inner, inner + 1] = 6 / before, -6 / before - 6 / after, 6 / after
    a[0, :3] = gaps[1], -gaps[0] - gaps[1], gaps[0]
    a[-1, -3:] = gaps[-1], -gaps[-2] - gaps[-1], gaps[-2]
    return on_values + b.T @ np.linalg.solve(a.T, on_curvatures)


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    from replaycm.features.signal.constant_q import power_blocks  # Numba is not needed to validate a config
    from replaycm.features.signal.logarithm import log_in_place

    centres, bandwidths, folded = _analysis(settings, sample_rate)
    blocks = []
    for power in power_blocks(samples, sample_rate, centres, bandwidths):
        energy = power.mean(axis=1) if settings.log_energy else None
        blocks.append(log_in_place(power) @ folded)
        if energy is not None:
            blocks[-1][:, 0] = np.log(energy)
    static = np.concatenate(blocks)
    return finish(static, deltas=settings.deltas, reach=DELTA_REACH, normalize=settings.normalize)
