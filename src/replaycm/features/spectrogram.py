"""The log power spectrogram, a network's usual input."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Gt, Le

from replaycm.audio.framing import to_samples
from replaycm.features.base import FeatureSettings, Normalization
from replaycm.features.signal.long_frames import POWER_FLOOR, frame_length, power_spectrogram
from replaycm.features.signal.postprocess import normalized
from replaycm.support.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Settings(FeatureSettings):
    frame_ms: Annotated[float, Ge(4), Le(1024)] = 64.0
    hop_ms: Annotated[float, Ge(1), Le(1024)] = 32.0
    low_hz: Annotated[float, Ge(0)] = 0.0
    high_hz: Annotated[float, Gt(0)] | None = None
    bands: Annotated[int, Ge(2), Le(1024)] | None = None
    floor_db: Annotated[float, Ge(0), Le(200)] = 50.0  # below the recording's mean power
    normalize: Normalization = "none"

    default_model: ClassVar[str] = "lcnn"

    def bins(self, sample_rate: int) -> range:
        """Those from `low_hz` up to `high_hz`, both included."""
        per_hz = frame_length(self.frame_ms, sample_rate) / sample_rate
        top = min(self.high_hz or np.inf, sample_rate / 2)
        return range(int(np.ceil(self.low_hz * per_hz - 1e-9)), int(top * per_hz + 1e-9) + 1)

    def check(self, sample_rate: int) -> None:
        if (count := len(self.bins(sample_rate))) < 2:
            raise InputError(
                "low_hz: the band up to high_hz has under two bins. Widen it, or raise frame_ms."
            )
        if self.bands and self.bands > count:
            raise InputError(f"bands: there are only {count} bins. Use at most that many, or raise frame_ms.")


@lru_cache(maxsize=32)
def _triangles(bins: int, bands: int) -> np.ndarray:
    """(bins, bands). The first two centres are a bin apart, and the gaps widen by a fixed factor.

    So the lowest harmonics, where a loudspeaker shows most, keep the frames' full resolution.
    """
    low, high = 1.0, float(bins)
    for _ in range(60):  # bisection, for the factor that takes the last centre to the last bin
        factor = (low + high) / 2
        with np.errstate(over="ignore"):
            low, high = (factor, high) if (factor ** np.arange(bands - 1)).sum() < bins - 1 else (low, factor)
    centres = np.r_[0, np.cumsum(low ** np.arange(bands - 1))]
    weights = np.array([np.interp(np.arange(bins), centres, peak) for peak in np.eye(bands)]).T
    return (weights / weights.sum(axis=0)).astype(np.float32)


def log_powers(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    bins, hop = settings.bins(sample_rate), to_samples(settings.hop_ms, sample_rate)
    blocks = (
        block[:, bins.start : bins.stop]
        for block in power_spectrogram(samples, frame_length(settings.frame_ms, sample_rate), hop)
    )
    if settings.bands:
        blocks = (block @ _triangles(len(bins), settings.bands) for block in blocks)
    powers = np.vstack(list(blocks))
    # What lies far below the speech says more of the noise and the codec than of the loudspeaker.
    powers += float(np.square(samples).mean()) * 10 ** (-settings.floor_db / 10) + POWER_FLOOR
    return np.log(powers, out=powers)


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    return normalized(log_powers(samples, sample_rate, settings), settings.normalize)
