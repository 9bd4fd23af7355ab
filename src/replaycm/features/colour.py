"""The long-term spectrum in log-spaced bands, where a loudspeaker's response shows: one vector an utterance.

A band gives the logarithm of its mean power, and its mean log power in the louder half of the frames. Both
are relative to those frames' power over all the bands, so gain has no effect.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from replaycm.features.base import FeatureSettings
from replaycm.features.signal.long_frames import COMMON_BAND, band_means, floored_spectrogram, frame_length
from replaycm.support.errors import InputError

FLOOR = 1e-4  # 40 dB down: what lies lower says more about the noise than about the speech


@dataclass(frozen=True, kw_only=True)
class Settings(FeatureSettings):
    frame_ms: Annotated[float, Ge(8), Le(2048)] = 64.0
    low_hz: Annotated[float, Ge(1)] = 90.0
    high_hz: Annotated[float, Ge(1)] = 6800.0
    bands: Annotated[int, Ge(1), Le(256)] = 32

    default_model: ClassVar[str] = "logistic"

    def edges(self, sample_rate: int) -> np.ndarray:
        """The bands' first bins, and the end. At a low sample rate, the bands end below `high_hz`."""
        hertz = np.geomspace(self.low_hz, min(self.high_hz, COMMON_BAND * sample_rate), self.bands + 1)
        bins = np.round(hertz / sample_rate * frame_length(self.frame_ms, sample_rate)).astype(int)
        places = np.arange(len(bins))
        return np.maximum.accumulate(bins - places) + places  # at least a bin in each band

    def check(self, sample_rate: int) -> None:
        top = min(self.high_hz, COMMON_BAND * sample_rate)
        if self.low_hz >= top:
            raise InputError(f"low_hz: use less than {top:g}.")
        if (top - self.low_hz) * self.frame_ms / 1000 < self.bands:
            raise InputError("bands: there are more of them than bins. Use fewer, or raise frame_ms.")


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    spectrogram = floored_spectrogram(samples, frame_length(settings.frame_ms, sample_rate))
    return of_spectrogram(spectrogram, sample_rate, settings)


def of_spectrogram(spectrogram: Iterable[np.ndarray], sample_rate: int, settings: Settings) -> np.ndarray:
    edges = settings.edges(sample_rate)
    powers = np.vstack([band_means(block, edges) for block in spectrogram])
    levels = np.average(powers, axis=1, weights=np.diff(edges))
    loud = levels >= np.median(levels)
    powers = powers / levels[loud].mean() + FLOOR
    return np.concatenate([np.log(powers.mean(axis=0)), np.log(powers[loud]).mean(axis=0)])[None]
