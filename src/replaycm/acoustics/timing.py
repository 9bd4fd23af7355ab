"""Changes to a recording's extent and rate: padding, crops, speed and resampling."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from replaycm.acoustics.chains import Range, Signal, draw, draw_log
from replaycm.audio.trimming import speech_span


def resampled(samples: Signal, from_rate: int, to_rate: int) -> Signal:
    if from_rate == to_rate:
        return samples
    import soxr

    return soxr.resample(samples, from_rate, to_rate, quality="HQ")


def fitted(samples: Signal, length: int) -> Signal:
    """Cut at the end, or filled up with zeros."""
    return samples[:length] if len(samples) >= length else np.pad(samples, (0, length - len(samples)))


@dataclass(frozen=True)
class Padding:
    """Digital silence, drawn for each end."""

    seconds: Range

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        before, after = (round(draw(self.seconds, rng) * sample_rate) for _ in range(2))
        return np.concatenate([np.zeros(before, np.float32), samples, np.zeros(after, np.float32)])


@dataclass(frozen=True)
class Crop:
    """A stretch from within the speech, or around it if that is shorter. A shorter recording stays whole."""

    seconds: Range

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        length = max(1, round(draw(self.seconds, rng) * sample_rate))
        if length >= len(samples):
            return samples
        start, stop = speech_span(samples, sample_rate)
        earliest, latest = np.clip(sorted([start, stop - length]), 0, len(samples) - length)
        return samples[rng.integers(earliest, latest + 1) :][:length]


@dataclass(frozen=True)
class Speed:
    """Played faster, a voice is a smaller person's: its pitch and its formants rise alike."""

    factor: Range

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        return resampled(samples, round(draw_log(self.factor, rng) * sample_rate), sample_rate)


@dataclass(frozen=True)
class Resampling:
    """To another rate and back, as if the recording had been stored at that rate."""

    rate: int

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        stored = resampled(samples, sample_rate, self.rate)
        return fitted(resampled(stored, self.rate, sample_rate), len(samples))
