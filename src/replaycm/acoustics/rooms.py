"""Reverberation, synthetic or measured. The direct sound stays in place, and the length is kept."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from replaycm.acoustics.chains import Range, Signal, draw, draw_log, pick
from replaycm.acoustics.levels import amplitude
from replaycm.acoustics.spectra import convolved

FIRST_REFLECTION_SECONDS = (0.001, 0.004)


@dataclass(frozen=True)
class Room:
    """The direct sound, then a diffuse tail that decays exponentially."""

    decay_seconds: Range = (0.1, 0.7)  # RT60: the tail falls by 60 dB in this time
    direct_db: Range = (0, 20)  # the direct sound's energy over the tail's, which falls with distance

    def response(self, sample_rate: int, rng: Generator) -> Signal:
        """An impulse response of unit energy."""
        length = max(1, round(draw(self.decay_seconds, rng) * sample_rate))
        tail = rng.standard_normal(length, dtype=np.float32)
        tail *= np.exp(np.arange(length, dtype=np.float32) * float(np.log(1e-3) / length))
        tail *= amplitude(-draw(self.direct_db, rng)) / np.linalg.norm(tail)
        direct = np.zeros(max(1, round(draw(FIRST_REFLECTION_SECONDS, rng) * sample_rate)), dtype=np.float32)
        direct[0] = 1
        response = np.concatenate([direct, tail])
        return response / np.linalg.norm(response)

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        return convolved(samples, self.response(sample_rate, rng))


@dataclass(frozen=True)
class Reflections:
    """A few early echoes, as from a desk or a screen, which comb the spectrum."""

    count: int = 3
    delay_seconds: Range = (0.0003, 0.01)
    below_direct_db: Range = (5, 22)

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        result = samples.copy()
        for _ in range(self.count):
            delay = max(1, round(draw_log(self.delay_seconds, rng) * sample_rate))
            result[delay:] += samples[:-delay] * amplitude(-draw(self.below_direct_db, rng))
        return result


@dataclass(frozen=True, eq=False)
class MeasuredResponse:
    """One of some rooms' or loudspeakers' impulse responses, at the samples' rate and at any gain."""

    responses: Sequence[np.ndarray]

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        response = np.asarray(pick(self.responses, rng), dtype=np.float32)
        if not response.any():
            return samples
        return convolved(samples, response / np.linalg.norm(response), start=int(np.abs(response).argmax()))
