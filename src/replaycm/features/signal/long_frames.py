"""The long-frame spectrogram behind `spectrogram`, and the types that give one vector an utterance."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from replaycm.audio.framing import frames_of, power_of, to_samples

POWER_FLOOR = 1e-13  # 29 dB below the rounding noise of 16-bit audio
BLOCK_POINTS = 2**17
COMMON_BAND = 0.425  # of the sample rate; above it, each resampler and codec leaves its own mark


def frame_length(frame_ms: float, sample_rate: int) -> int:
    return 4 * to_samples(frame_ms / 4, sample_rate)


@lru_cache(maxsize=8)
def _window(length: int) -> np.ndarray:
    window = np.hanning(length + 2)[1:-1]
    return (window / np.linalg.norm(window)).astype(np.float32)


def power_spectrogram(samples: np.ndarray, length: int, hop: int) -> Iterator[np.ndarray]:
    """Blocks of (frames, bins), from Hann frames. White noise gives its own power in each bin.

    Hamming's side lobes would bury the weak band below 80 Hz. So would the edge that padding leaves, so a
    recording shorter than a frame gets a shorter window.
    """
    from scipy.fft import rfft

    window = _window(min(length, len(samples)))
    frames, step = frames_of(samples, len(window), hop), max(4, BLOCK_POINTS // length)
    for first in range(0, len(frames), step):
        yield power_of(rfft(frames[first : first + step] * window, length))


def floored_spectrogram(samples: np.ndarray, length: int) -> Iterator[np.ndarray]:
    """The same over a floor, from frames that overlap by three quarters."""
    for block in power_spectrogram(samples, length, length // 4):
        block += POWER_FLOOR
        yield block


def log_spectrogram(samples: np.ndarray, length: int) -> Iterator[np.ndarray]:
    return (np.log(block, out=block) for block in floored_spectrogram(samples, length))


def band_means(values: ArrayLike, edges: np.ndarray) -> np.ndarray:
    """Means of the last axis between rising indices."""
    return np.add.reduceat(np.asarray(values)[..., : edges[-1]], edges[:-1], axis=-1) / np.diff(edges)
