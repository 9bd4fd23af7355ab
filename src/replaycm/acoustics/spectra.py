"""Filtering through the FFT, in single precision."""

from collections.abc import Callable

import numpy as np

from replaycm.acoustics.chains import Signal

RINGING_SECONDS = 0.1  # left free after a signal, so that a filter's tail does not wrap round to its start


def fast_length(length: int) -> int:
    """The next size of the form 2^k times 8, 9, 10, 12 or 15, which the FFT handles fastest."""
    return min(factor << (-(-length // factor) - 1).bit_length() for factor in (8, 9, 10, 12, 15))


def frequencies(size: int, sample_rate: int) -> Signal:
    return np.arange(size // 2 + 1, dtype=np.float32) * (sample_rate / size)


def spectrum_of(samples: Signal, size: int) -> np.ndarray:
    # NumPy's unscaled transform is the slower, since it works in double precision.
    return np.fft.rfft(samples, size, norm="ortho")


def signal_of(spectrum: np.ndarray, size: int) -> Signal:
    return np.fft.irfft(spectrum, size, norm="ortho").astype(np.float32, copy=False)


def convolved(samples: Signal, response: Signal, *, start: int = 0) -> Signal:
    """As many samples as came in. The response's sample number `start` falls on each of them."""
    response = response[: start + len(samples)]
    size = fast_length(len(samples) + len(response))
    product = spectrum_of(samples, size) * spectrum_of(response * size**0.5, size)
    return signal_of(product, size)[start : start + len(samples)]


def filtered(samples: Signal, sample_rate: int, gain: Callable[[Signal], np.ndarray]) -> Signal:
    """Apply a filter, given as its real or complex gain at frequencies in Hz."""
    size = fast_length(len(samples) + round(RINGING_SECONDS * sample_rate))
    spectrum = spectrum_of(samples, size)
    spectrum *= gain(frequencies(size, sample_rate))
    return signal_of(spectrum, size)[: len(samples)]


def minimum_phase(gain: np.ndarray) -> Signal:
    """The causal response with the least delay that has this gain, from 0 Hz to half the sample rate."""
    cepstrum = np.fft.irfft(np.log(gain))
    half = len(cepstrum) // 2
    cepstrum[1:half] *= 2
    cepstrum[half + 1 :] = 0
    return np.fft.irfft(np.exp(np.fft.rfft(cepstrum))).astype(np.float32)
