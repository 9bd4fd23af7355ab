"""The DFT of a whole recording, at the same speed for every length.

An FFT is ten times slower on a length with a large prime factor, as most recordings have. So the signal is
transformed at a fast length, twice its own, and the bins in between are interpolated with a Gaussian, having
divided the signal by that Gaussian's transform (Greengard and Lee's gridding). The error is about 1e-10 of
the spectrum's mean level, a thousand times below that of a float32 FFT.
"""

import numpy as np
from scipy.fft import next_fast_len, rfft

from replaycm.support.compiled import kernel

REACH = 11  # bins on each side that enter an interpolation
SPREAD = 0.75 * np.pi / REACH  # the Gaussian is exp(-SPREAD · bins²)
TAPER = np.sqrt(SPREAD / np.pi) * np.exp(-SPREAD * np.arange(REACH + 1) ** 2)


def whole_spectrum(samples: np.ndarray) -> np.ndarray:
    """`numpy.fft.rfft` of the samples in float64."""
    length = len(samples)
    points = next_fast_len(max(2 * length, 4 * REACH), real=True)
    half = length // 2
    gain = np.arange(length - half + 1, dtype=np.float64)
    gain *= gain * (np.pi**2 / (SPREAD * points**2))
    np.exp(gain, out=gain)
    # The DFT takes the signal as periodic, so its second half may stand at negative times.
    padded = np.zeros(points)
    np.multiply(samples[: length - half], gain[:-1], out=padded[: length - half])
    np.multiply(samples[length - half :], gain[half:0:-1], out=padded[points - half :])
    fine = rfft(padded, overwrite_x=True)
    last = points - len(fine)  # the bin whose mirror image follows the first half
    fine = np.concatenate([fine[REACH:0:-1].conj(), fine, fine[last : last - REACH - 1 : -1].conj()])
    spectrum = np.empty(half + 1, np.complex128)
    _interpolate(fine, points / length, spectrum)
    return spectrum


@kernel
def _interpolate(fine: np.ndarray, step: float, spectrum: np.ndarray) -> None:
    """`fine` starts `REACH` bins below zero, and bin k of the spectrum lies at k · step."""
    for k in range(len(spectrum)):
        nearest = np.floor(k * step + 0.5)
        offset, centre = k * step - nearest, np.uintp(nearest + REACH)
        # exp(-SPREAD · (j - offset)²) is TAPER[j] · up^j · exp(-SPREAD · offset²): a polynomial in up.
        up, down = _small_exp(2 * SPREAD * offset), _small_exp(-2 * SPREAD * offset)
        above_real = above_imaginary = below_real = below_imaginary = 0.0
        for step_in in range(REACH):
            j = np.uintp(REACH - step_in)
            above_real = above_real * up + TAPER[j] * fine[centre + j].real
            above_imaginary = above_imaginary * up + TAPER[j] * fine[centre + j].imag
            below_real = below_real * down + TAPER[j] * fine[centre - j].real
            below_imaginary = below_imaginary * down + TAPER[j] * fine[centre - j].imag
        scale = _small_exp(-SPREAD * offset * offset)
        spectrum[k] = complex(
            scale * (up * above_real + down * below_real + TAPER[0] * fine[centre].real),
            scale * (up * above_imaginary + down * below_imaginary + TAPER[0] * fine[centre].imag),
        )


@kernel
def _small_exp(x: float) -> float:
    """Within 1e-11 for |x| < 0.25, and inlined, which libm's is not."""
    square = x * x
    even = 1 + square * (1 / 2 + square * (1 / 24 + square * (1 / 720 + square * (1 / 40320))))
    return even + x * (1 + square * (1 / 6 + square * (1 / 120 + square * (1 / 5040))))
