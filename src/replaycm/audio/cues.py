"""Properties of a recording that are no evidence of replay: its length, silence, level and spectrum."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from replaycm.audio.framing import frames_of, to_samples
from replaycm.audio.storage import Storage
from replaycm.audio.trimming import speech_span

FULL_SCALE = 0.99
ZERO = 2.0**-16  # what 16 bits would round to 0, since resampled silence is not exactly that
POWER_FLOOR = 1e-14  # -140 dB, below the noise of 16-bit audio
SPECTRUM_FRAME_MS = 32


class Cues(NamedTuple):
    duration: float  # seconds, as are the next two
    leading_silence: float
    trailing_silence: float
    zero_run: float  # the longest, in milliseconds
    level: float  # RMS, in dB of full scale
    peak: float  # likewise
    clipping: float  # percent of the samples


@dataclass(frozen=True)
class Audit:
    """What was measured in one shard's recordings, with a row for each."""

    ids: list[str]
    cues: np.ndarray
    spectra: np.ndarray
    traits: np.ndarray
    storage: list[Storage]


def decibels(power: np.ndarray | float) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, POWER_FLOOR))


def cues_of(samples: np.ndarray, sample_rate: int) -> Cues:
    start, stop = speech_span(samples, sample_rate)
    magnitudes = np.abs(samples)
    peak = float(magnitudes.max())
    # Samples tied with the peak were clipped too, and attenuated later. One is the peak itself.
    clipped = np.count_nonzero(magnitudes >= min(peak, FULL_SCALE)) - 1 if peak else 0
    edges = np.flatnonzero(np.diff(magnitudes < ZERO, prepend=False, append=False))
    return Cues(
        duration=len(samples) / sample_rate,
        leading_silence=start / sample_rate,
        trailing_silence=(len(samples) - stop) / sample_rate,
        zero_run=1000 * (edges[1::2] - edges[::2]).max(initial=0) / sample_rate,
        level=float(decibels(np.square(samples).mean(dtype=np.float64))),
        peak=float(decibels(peak**2)),
        clipping=100 * int(clipped) / len(samples),
    )


def power_spectra(samples: np.ndarray, length: int, hop: int) -> np.ndarray:
    """(frames, bins), from 0 Hz to half the sample rate."""
    window = np.hanning(length).astype(np.float32)
    return np.abs(np.fft.rfft(frames_of(samples, length, hop) * (window / window.sum()))) ** 2


def top_band_drop(spectra: np.ndarray) -> np.ndarray:
    """How many dB the upper half of a `mean_spectrum` lies below the lower: 60 or more after upsampling."""
    sixteenth = (spectra.shape[-1] - 1) // 16
    lower, upper = spectra[..., 2 * sixteenth : 7 * sixteenth], spectra[..., 9 * sixteenth : 15 * sixteenth]
    return np.median(lower, axis=-1) - np.median(upper, axis=-1)


def mean_spectrum(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """The long-term spectrum in dB."""
    length = 2 * to_samples(SPECTRUM_FRAME_MS / 2, sample_rate)
    return decibels(power_spectra(samples, length, length).mean(axis=0))
