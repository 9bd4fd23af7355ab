"""The frequency responses of microphones and the telephone.

A band's edge is where it is 3 dB down, and past it the gain falls by 6 dB an octave for each order.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator

from replaycm.acoustics.chains import Range, Signal, draw, draw_log
from replaycm.acoustics.spectra import equalised

RESONANCES = 8
RESONANCE_HZ = (200, 7500)
RESONANCE_WIDTH = (0.05, 0.4)  # in natural logarithms of frequency
TILT_PIVOT_HZ = 1000
GRID_POINTS = 512  # a response is smooth, so it is worked out at these and interpolated


@cache
def _grid(sample_rate: int) -> Signal:
    return np.geomspace(2, sample_rate / 2, GRID_POINTS, dtype=np.float32)


def band_gain(hertz: Signal, low: float, low_order: float, high: float, high_order: float) -> np.ndarray:
    """The magnitude of a Butterworth high-pass and low-pass in series."""
    precise = hertz.astype(np.float64)
    return ((1 + (low / precise) ** (2 * low_order)) * (1 + (precise / high) ** (2 * high_order))) ** -0.5


def resonances_db(
    hertz: Signal,
    height_db: Range,
    rng: Generator,
    *,
    band: tuple[float, float] = RESONANCE_HZ,
    width: tuple[float, float] = RESONANCE_WIDTH,
) -> np.ndarray:
    """Random peaks and dips, of this typical height."""
    centres = rng.uniform(np.log(band[0]), np.log(band[1]), (RESONANCES, 1))
    widths = rng.uniform(*width, (RESONANCES, 1))
    heights = rng.normal(0, draw(height_db, rng), (RESONANCES, 1))
    distances = ((np.log(hertz) - centres) / widths).astype(np.float32)
    # Further out a peak is nothing, and exp is slow to say so.
    return (heights * np.exp(-np.minimum(np.square(distances), 40))).sum(axis=0)


def _shaped(samples: Signal, sample_rate: int, gain: np.ndarray) -> Signal:
    """Apply a gain that is given on the grid. It has no phase, so nothing is delayed."""
    grid = _grid(sample_rate)
    # `np.interp`, a line at a time and in single precision. The first line is flat, and so is the last.
    lines = np.zeros((3, len(grid) + 1), np.float32)
    lines[0, 1:], lines[1, 1:-1], lines[2, 1:], lines[2, 0] = (
        grid,
        np.diff(gain) / np.diff(grid),
        gain,
        gain[0],
    )

    def interpolated(hertz: Signal) -> np.ndarray:
        ends = np.concatenate([[0], hertz.searchsorted(grid), [len(hertz)]])
        start, slope, level = lines.repeat(np.diff(ends), axis=1)
        return level + slope * (hertz - start)

    return equalised(samples, sample_rate, interpolated)


@dataclass(frozen=True)
class Band:
    """A flat pass band."""

    low_hz: float = 0
    high_hz: float = np.inf
    order: float = 2

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        gain = band_gain(_grid(sample_rate), self.low_hz, self.order, self.high_hz, self.order)
        return _shaped(samples, sample_rate, gain)


TELEPHONE_BAND = Band(300, 3400, order=12)


@dataclass(frozen=True)
class Device:
    """A pass band with resonances and a tilt."""

    low_hz: Range
    low_order: Range
    high_hz: Range
    high_order: Range
    resonance_db: Range  # the typical height of a peak or a dip
    tilt_db: Range = 0  # an octave

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        hertz = _grid(sample_rate)
        low, high = draw_log(self.low_hz, rng), draw_log(self.high_hz, rng)
        band = band_gain(hertz, low, draw(self.low_order, rng), high, draw(self.high_order, rng))
        decibels = resonances_db(hertz, self.resonance_db, rng)
        decibels += draw(self.tilt_db, rng) * np.log2(np.maximum(hertz, RESONANCE_HZ[0]) / TILT_PIVOT_HZ)
        return _shaped(samples, sample_rate, band * 10 ** (decibels / 20))


@dataclass(frozen=True)
class Microphone(Device):
    """From a studio's to a phone's."""

    low_hz: Range = (20, 130)
    low_order: Range = (1, 3)
    high_hz: Range = (6000, 20000)
    high_order: Range = (2, 8)
    resonance_db: Range = (0.5, 2.5)
    tilt_db: Range = (-1.5, 1.5)
