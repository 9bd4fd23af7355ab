"""Added noise. The SNR compares the active speech with the noise, so pauses and padding do not change it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from replaycm.acoustics.chains import Range, Signal, draw, pick
from replaycm.acoustics.levels import active_level, amplitude, rms
from replaycm.acoustics.spectra import fast_length, frequencies, signal_of

FLAT_BELOW_HZ = 50  # or nearly all of a brown noise's power would be inaudible
MAINS_HZ, HUM_HARMONICS, HUM_SPREAD_DB = (50, 60), 6, 10


def _mixed(samples: Signal, noise: Signal, sample_rate: int, snr_db: float) -> Signal:
    """Overwrites the noise."""
    level = rms(noise)
    if not level:
        return samples
    noise *= active_level(samples, sample_rate) * amplitude(-snr_db) / level
    noise += samples
    return noise


@lru_cache(maxsize=16)
def _log_frequencies(size: int, sample_rate: int) -> Signal:
    return np.log(np.maximum(frequencies(size, sample_rate), FLAT_BELOW_HZ))


@dataclass(frozen=True)
class Noise:
    """Steady Gaussian noise, whose power falls as frequency to the power `colour`."""

    snr_db: Range = (15, 45)
    colour: Range = (0, 2)  # 0 is white, 1 pink and 2 brown

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        size = fast_length(len(samples))
        parts = rng.random(2 * (size // 2 + 1), dtype=np.float32)  # Gaussian once transformed
        parts -= 0.5
        spectrum = parts.view(np.complex64)
        if colour := draw(self.colour, rng):
            spectrum *= np.exp(_log_frequencies(size, sample_rate) * (-colour / 2))
        return _mixed(samples, signal_of(spectrum, size)[: len(samples)], sample_rate, draw(self.snr_db, rng))


@dataclass(frozen=True)
class Hum:
    """The mains' first harmonics, as from a transformer or a fan, which could pass for a voice's bass."""

    snr_db: Range = (15, 45)

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        mains, orders = pick(MAINS_HZ, rng), np.arange(1, HUM_HARMONICS + 1)[:, None]
        heights = amplitude(HUM_SPREAD_DB) ** rng.standard_normal(orders.shape) / orders
        times = np.arange(sample_rate // math.gcd(sample_rate, mains)) / sample_rate  # until it repeats
        cycles = orders * mains * times + rng.random(orders.shape)
        period = (heights * np.sin(2 * np.pi * cycles)).sum(axis=0, dtype=np.float32)
        hum = np.tile(period, -(-len(samples) // len(period)))[: len(samples)]
        return _mixed(samples, hum, sample_rate, draw(self.snr_db, rng))


@dataclass(frozen=True, eq=False)
class RecordedNoise:
    """A stretch of one of some recordings, at the samples' rate. A short one is looped."""

    recordings: Sequence[np.ndarray]
    snr_db: Range = (15, 45)

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        recording = pick(self.recordings, rng)
        spare = len(recording) - len(samples)
        if spare >= 0:
            stretch = recording[rng.integers(spare + 1) :][: len(samples)]
        else:
            stretch = np.resize(np.roll(recording, rng.integers(len(recording))), len(samples))
        noise = np.asarray(stretch, dtype=np.float32)
        return _mixed(samples, noise - noise.mean(), sample_rate, draw(self.snr_db, rng))
