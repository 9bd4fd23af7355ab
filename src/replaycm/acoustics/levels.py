"""Measuring a signal's level, and changing it: gain, a DC offset, clipping and saturation."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from replaycm.acoustics.chains import Range, Signal, draw
from replaycm.audio.framing import frames_of, to_samples
from replaycm.audio.trimming import FRAME_MS, RANGE_DB


def amplitude(decibels: float) -> float:
    return 10 ** (decibels / 20)


def rms(samples: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(samples))))


def active_level(samples: Signal, sample_rate: int) -> float:
    """The RMS level of the speech alone: of the 25 ms frames within 25 dB of the loudest, less any offset."""
    length = min(to_samples(FRAME_MS, sample_rate), len(samples))
    frames = frames_of(samples - samples.mean(), length, length)
    power = np.vecdot(frames, frames) / length
    return float(np.sqrt(power[power >= power.max() * 10 ** (-RANGE_DB / 10)].mean()))


@dataclass(frozen=True)
class Gain:
    """Nothing is clipped, even past full scale."""

    decibels: Range

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        return samples * amplitude(draw(self.decibels, rng))


@dataclass(frozen=True)
class Offset:
    value: Range  # full scale is 1

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        return samples + draw(self.value, rng)


@dataclass(frozen=True)
class Clipping:
    below_peak_db: Range = (1, 12)

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        limit = float(np.abs(samples).max()) * amplitude(-draw(self.below_peak_db, rng))
        return np.clip(samples, -limit, limit)


@dataclass(frozen=True)
class Saturation:
    """The soft clipping of an amplifier or a loudspeaker's cone. Quiet sounds keep their level."""

    drive: Range = (0.02, 0.5)  # how far the speech's RMS level reaches along a tanh curve
    bias: float = 0.1  # asymmetry, which adds even harmonics

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        drive, level = draw(self.drive, rng), active_level(samples, sample_rate)
        if not drive or not level:
            return samples
        rest = float(np.tanh(np.float32(self.bias)))
        bent = samples * (drive / level)
        bent += self.bias
        np.tanh(bent, out=bent)
        bent -= rest
        bent *= level / drive / (1 - rest**2)
        return bent
