"""Sharp filters with no delay, in NumPy alone, since scipy.signal is slow to import."""

from functools import cache

import numpy as np

from replaycm.audio.framing import frames_of

# Stored detectors depend on these values.
TAPS = 257
KAISER_BETA = 10  # with these taps, the gain falls by 100 dB within 2.5% of the sample rate
BLOCK = 2048


def band_passed(samples: np.ndarray, low: float, high: float) -> np.ndarray:
    """Keep `low` to `high`, in cycles a sample from 0 to 0.5. The gain at an edge is a half."""
    return filtered(samples, _response(low, high), TAPS)


def filtered(samples: np.ndarray, response: np.ndarray, taps: int) -> np.ndarray:
    """In float32, through a symmetric filter with this spectrum."""
    return overlap_save(samples, response, taps, taps // 2)


def overlap_save(samples: np.ndarray, response: np.ndarray, taps: int, start: int) -> np.ndarray:
    """Convolve in blocks, which is quicker than one long FFT. Tap number `start` falls on each sample."""
    block = 2 * (len(response) - 1)
    hop = block - taps + 1
    padded = np.zeros(-(-len(samples) // hop) * hop + taps - 1, np.float32)
    padded[taps - 1 - start :][: len(samples)] = samples
    # The start of each filtered block has wrapped round, and is dropped.
    spectra = np.fft.rfft(frames_of(padded, block, hop), norm="ortho")
    spectra *= response
    return np.fft.irfft(spectra, norm="ortho")[:, taps - 1 :].reshape(-1)[: len(samples)]


@cache
def _response(low: float, high: float) -> np.ndarray:
    lags = np.arange(TAPS) - TAPS // 2
    ideal = 2 * high * np.sinc(2 * high * lags) - 2 * low * np.sinc(2 * low * lags)
    return np.fft.rfft(ideal * np.kaiser(TAPS, KAISER_BETA), BLOCK).astype(np.complex64)
