"""The DFT of a whole recording, at the same speed for every length.

An FFT is ten times slower on a length with a large prime factor, as most recordings have. So the signal is
transformed at a fast length, twice its own, and the bins in between are interpolated with a Gaussian, having
divided the signal by that Gaussian's transform (Greengard and Lee's gridding). The error is about 1e-10 of
the spectrum's mean level, a thousand times below that of a float32 FFT.
"""

import numpy as np
from scipy.fft import next_fast_len, rfft

from replaycm.compiled import kernel

REACH = 11  # bins on each side that enter an interpolation
SPREAD = 0.75 * np.pi / REACH  # the Gaussian is exp(-SPREAD · bins²)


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
    spectrum = np.empty(half + 1, np.complex128)
    _interpolate(rfft(padded, overwrite_x=True), points, length, spectrum)
    return spectrum


@kernel
def _interpolate(fine: np.ndarray, points: int, length: int, spectrum: np.ndarray) -> None:
    taper = np.sqrt(SPREAD / np.pi) * np.exp(-SPREAD * np.arange(REACH + 1) ** 2)
    for k in range(len(spectrum)):
        position = k * points / length
        nearest = int(position + 0.5)
        offset = position - nearest
        # exp(-SPREAD · (j - offset)²) = taper[j] · ratio^j · exp(-SPREAD · offset²)
        ratio = np.exp(2 * SPREAD * offset)
        inverse = 1 / ratio
        inside = nearest >= REACH and nearest + REACH < len(fine)
        real = imaginary = 0.0
        up = down = 1.0
        for j in range(1, REACH + 1):
            up *= ratio
            down *= inverse
            if inside:
                above, below = fine[np.uintp(nearest + j)], fine[np.uintp(nearest - j)]
            else:
                above, below = _mirrored(fine, points, nearest + j), _mirrored(fine, points, nearest - j)
            real += taper[j] * (up * above.real + down * below.real)
            imaginary += taper[j] * (up * above.imag + down * below.imag)
        centre = _mirrored(fine, points, nearest)
        scale = np.exp(-SPREAD * offset * offset)
        spectrum[k] = complex(
            scale * (real + taper[0] * centre.real), scale * (imaginary + taper[0] * centre.imag)
        )


@kernel
def _mirrored(fine: np.ndarray, points: int, index: int) -> complex:
    """Any bin of a real signal's spectrum, from its first half."""
    if index < 0:
        return fine[-index].conjugate()
    return fine[index] if index < len(fine) else fine[points - index].conjugate()
