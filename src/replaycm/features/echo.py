"""The long-term cepstrum in log-spaced bands of delay: one vector an utterance.

Reflections are peaks in it, and the cepstra of rooms and devices in series add. A band gives four values: its
log RMS, its log mean magnitude, and its first and third moments relative to the RMS. Gain has no effect.
"""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Gt, Le

from replaycm.features.base import FeatureSettings
from replaycm.features.signal.long_frames import band_means, frame_length, log_spectrogram
from replaycm.support.errors import InputError

FLOOR = 1e-6


@dataclass(frozen=True, kw_only=True)
class Settings(FeatureSettings):
    frame_ms: Annotated[float, Ge(8), Le(2048)] = 256.0
    shortest_ms: Annotated[float, Gt(0)] = 1.0
    bands: Annotated[int, Ge(1), Le(256)] = 8

    default_model: ClassVar[str] = "linear"

    def edges(self, sample_rate: int) -> np.ndarray:
        """Delays in samples, up to half a frame."""
        delays = np.geomspace(self.shortest_ms, self.frame_ms / 2, self.bands + 1)
        return np.round(delays * sample_rate / 1000).astype(int)

    def check(self, sample_rate: int) -> None:
        if self.shortest_ms >= self.frame_ms / 2:
            raise InputError(f"shortest_ms: use less than half a frame, {self.frame_ms / 2:g} ms.")
        if np.diff(self.edges(sample_rate)).min() < 1:
            raise InputError(
                "bands: the first ones are under a sample wide. Use fewer, or raise shortest_ms."
            )


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    total, frames = np.float64(0), 0
    for block in log_spectrogram(samples, frame_length(settings.frame_ms, sample_rate)):
        total, frames = total + block.sum(axis=0), frames + len(block)
    cepstrum = np.fft.irfft(total / frames)
    powers = [cepstrum, np.abs(cepstrum), cepstrum**2, cepstrum**2 * cepstrum]
    mean, magnitude, square, cube = band_means(powers, settings.edges(sample_rate))
    rms = np.sqrt(square) + FLOOR
    return np.concatenate([np.log(rms), np.log(magnitude + FLOOR), mean / rms, cube / rms**3])[None]
