"""What is done to a recording between decoding and features, by the workflow and the detector alike."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from replaycm.audio.filtering import band_passed
from replaycm.audio.floors import over_floor
from replaycm.audio.framing import to_samples
from replaycm.audio.levelling import levelled
from replaycm.audio.resampling_gap import gap_filled
from replaycm.audio.trimming import trim

# Stored detectors depend on these values: to change one, add a field whose default is the old behaviour.
FLOOR = 2.0**-15  # RMS: one step of 16-bit audio, which is 11 dB above its rounding noise
FADE_MS = 5


def common_band_edge(sample_rate: int) -> float:
    """The frequency below which the usual resamplers all leave a recording as it was: 7 kHz at 16 kHz."""
    return sample_rate * 7 / 16


@dataclass(frozen=True)
class Preparation:
    sample_rate: int = 16000
    trim: bool = False
    band_edge_hz: float | None = None  # None leaves the band as it is
    level: bool = False
    max_gap_depth: float | None = None  # in dB: a deeper gap at the top of the band is filled

    def apply(self, samples: np.ndarray) -> np.ndarray:
        """Takes and gives mono float32 samples at `sample_rate`."""
        if self.max_gap_depth is not None:
            samples = gap_filled(samples, self.sample_rate, self.max_gap_depth)
        if self.level:
            samples = levelled(samples, self.sample_rate)
        if self.band_edge_hz is not None:
            # Each resampler shapes the top of the band in its own way, and each conversion adds rounding
            # noise. Log spectra show both however faint they are, so a fixed noise covers what is left.
            samples = band_passed(_faded(samples, self.sample_rate), 0, self.band_edge_hz / self.sample_rate)
            samples = over_floor(samples, FLOOR, seed=0)
        return trim(samples, self.sample_rate) if self.trim else samples


def _faded(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """Resamplers also differ at the ends of a recording that starts or stops abruptly."""
    length = min(to_samples(FADE_MS, sample_rate), len(samples) // 2)
    ramp = _ramp(length)
    faded = samples.copy()
    faded[:length] *= ramp
    faded[::-1][:length] *= ramp
    return faded


@cache
def _ramp(length: int) -> np.ndarray:
    return np.sin(np.linspace(0, np.pi / 2, length)) ** 2
