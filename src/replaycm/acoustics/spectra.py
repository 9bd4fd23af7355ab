"""Filtering through the FFT, in single precision.

NumPy does four FFTs at once for little more than the price of one. So a convolution goes in blocks, and one
long FFT as short ones down and along a matrix (Bailey's four steps). All are scaled as "ortho", since NumPy's
unscaled transform works in double precision.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from replaycm.acoustics.chains import Signal
from replaycm.audio.filtering import overlap_save

RINGING_SECONDS = 0.1  # left free after a signal, so that a filter's tail does not wrap round to its start
AT_ONCE = 4
ROWS = 128
MATRIX_SIZES = range(
    2**12, 2**20, 2 * ROWS
)  # below, there is no gain; above, `_turns` would hold much memory


def fast_length(length: int) -> int:
    """The next size of the form 2^k times 8, 9, 10, 12 or 15, which the FFT handles fastest."""
    return min(factor << (-(-length // factor) - 1).bit_length() for factor in (8, 9, 10, 12, 15))


def frequencies(size: int, sample_rate: int) -> Signal:
    return np.arange(size // 2 + 1, dtype=np.float32) * (sample_rate / size)


@lru_cache(maxsize=32)
def _turns(size: int, sign: int) -> np.ndarray:
    steps = np.outer(np.arange(ROWS // 2 + 1), np.arange(size // ROWS))
    return np.exp(sign * 2j * np.pi / size * steps).astype(np.complex64)


def _as_matrix(spectrum: np.ndarray) -> np.ndarray:
    """Bin k goes to row k % ROWS and column k // ROWS. Half of the rows do: the others mirror them."""
    rising, falling = (
        half.reshape(-1, ROWS)[:, : ROWS // 2 + 1] for half in (spectrum[:-1], spectrum[:0:-1])
    )
    matrix = np.concatenate([rising, falling])
    np.conjugate(matrix[len(rising) :], out=matrix[len(rising) :])
    return matrix.T


def _signal_of_matrix(matrix: np.ndarray, size: int) -> Signal:
    columns = np.fft.ifft(matrix, norm="ortho", out=np.empty(matrix.shape, np.complex64))
    columns *= _turns(size, 1)
    return np.fft.irfft(columns, axis=0, norm="ortho").astype(np.float32, copy=False).reshape(-1)


def signal_of(spectrum: np.ndarray, size: int) -> Signal:
    if size in MATRIX_SIZES:
        return _signal_of_matrix(_as_matrix(spectrum), size)
    return np.fft.irfft(spectrum, size, norm="ortho").astype(np.float32, copy=False)


def convolved(samples: Signal, response: Signal, *, start: int = 0) -> Signal:
    """As many samples as came in. The response's sample number `start` falls on each of them."""
    response = response[: start + len(samples)]
    blocks = AT_ONCE * max(1, round(len(samples) / (3 * AT_ONCE * max(len(response), 256))))
    size = fast_length(max(16, -(-len(samples) // blocks) + len(response)))
    spectrum = np.fft.rfft(response * size**0.5, size, norm="ortho")
    return overlap_save(samples, spectrum, len(response), start)


def equalised(samples: Signal, sample_rate: int, gain: Callable[[Signal], np.ndarray]) -> Signal:
    """Apply a filter, given as its real or complex gain at frequencies in Hz."""
    size = fast_length(len(samples) + round(RINGING_SECONDS * sample_rate))
    gains, padded = gain(frequencies(size, sample_rate)), np.zeros(size, np.float32)
    padded[: len(samples)] = samples
    if size not in MATRIX_SIZES:
        return signal_of(np.fft.rfft(padded, norm="ortho") * gains, size)[: len(samples)]
    matrix = np.fft.rfft(padded.reshape(ROWS, -1), axis=0, norm="ortho")
    matrix *= _turns(size, -1)
    np.fft.fft(matrix, norm="ortho", out=matrix)
    matrix *= _as_matrix(gains)
    return _signal_of_matrix(matrix, size)[: len(samples)]


def minimum_phase(gain: np.ndarray) -> Signal:
    """The causal response with the least delay that has this gain, from 0 Hz to half the sample rate."""
    cepstrum = np.fft.irfft(np.log(gain))
    half = len(cepstrum) // 2
    cepstrum[1:half] *= 2
    cepstrum[half + 1 :] = 0
    return np.fft.irfft(np.exp(np.fft.rfft(cepstrum))).astype(np.float32)
