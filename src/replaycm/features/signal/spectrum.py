"""The DFT of a whole recording, at nearly the same speed for every length.

An FFT is ten times slower on a length with a large prime factor, as most recordings have. So the signal is
transformed at a fast length above its own, and the bins in between are interpolated with a Kaiser-Bessel
window, having divided the signal by that window's transform (gridding). The error is about 1e-10 of the
spectrum's mean level, a thousand times below that of a float32 FFT.
"""

import math
from functools import cache

import numpy as np
from numpy.fft import fft, rfft

from replaycm.support.compiled import kernel

OVERSAMPLING = 1.4  # at least
REACH = 8  # bins on each side that enter an interpolation
BETA = 32.0  # of the window
PIECES = 128  # between two bins; over each, the window is a cubic
ROWS = 60  # of the matrix that a long FFT is laid out as
LONG = 2**15  # points
# Products of 2, 3 and 5. scipy.fft has these too, but importing it would cost each job a sixth of a second.
_FAST_LENGTHS = np.sort(
    np.outer(np.outer(2.0 ** np.arange(32), 3 ** np.arange(20)), 5 ** np.arange(14)), None
)


def whole_spectrum(samples: np.ndarray) -> np.ndarray:
    """`numpy.fft.rfft` of the samples in float64."""
    length = len(samples)
    if length == _fast_length(length):
        return _half_spectrum(samples.astype(np.float64), margin=0)
    points = _fast_length(max(math.ceil(OVERSAMPLING * length), 4 * REACH))
    fine = _half_spectrum(_divided_by_window(samples, np.zeros(points)), margin=REACH)
    spectrum = np.empty(length // 2 + 1, np.complex128)
    _interpolate(fine.view(np.float64), points, length, _window(), spectrum)
    return spectrum


def _fast_length(length: int) -> int:
    factor = ROWS if length >= LONG else 1
    return factor * int(_FAST_LENGTHS[_FAST_LENGTHS.searchsorted(length / factor)])


def _half_spectrum(signal: np.ndarray, margin: int) -> np.ndarray:
    """`rfft`, with `margin` more bins at each end.

    A long one is done as short FFTs down and then along a matrix (Bailey's four steps). Those stay in the
    processor's cache, and NumPy does several at once.
    """
    points = len(signal)
    if points < LONG or points % ROWS:
        return np.take(fft(signal), np.arange(-margin, points // 2 + 1 + margin), mode="wrap")
    matrix = rfft(signal.reshape(ROWS, -1), axis=0)
    del signal
    _turn(matrix, points)
    spectrum = np.empty(points // 2 + 1 + 2 * margin, np.complex128)
    _unfold(fft(matrix, out=matrix), spectrum[margin:])
    spectrum[:margin] = spectrum[2 * margin : margin : -1].conj()
    return spectrum


@kernel
def _turn(matrix: np.ndarray, points: int) -> None:
    """Multiply by exp(-2πi · row · column / points)."""
    for row in range(1, len(matrix)):
        angle = -2j * np.pi * row / points
        near = np.exp(angle * np.arange(int(np.sqrt(matrix.shape[1]))))
        for first in range(0, matrix.shape[1], len(near)):
            far, values = np.exp(angle * first), matrix[row, first : first + len(near)]
            for i in range(len(values)):
                values[i] *= far * near[i]


@kernel
def _unfold(matrix: np.ndarray, spectrum: np.ndarray) -> None:
    """Bin k is in row k % ROWS and column k // ROWS. The rows that a real FFT left out mirror the others."""
    for column in range(-(-len(spectrum) // ROWS)):
        bins = spectrum[column * ROWS : (column + 1) * ROWS]
        kept, mirrored = matrix[:, column], matrix[:, -1 - column]
        for row in range(min(len(bins), len(kept))):
            bins[row] = kept[row]
        for row in range(ROWS // 2 + 1, len(bins)):
            bins[np.uintp(row)] = np.conj(mirrored[np.uintp(ROWS - row)])


@cache
def _window() -> np.ndarray:
    """(PIECES, 4, 2 · REACH) coefficients of the weights, as a place moves from one bin to the next."""
    nodes = (1 - np.cos(np.pi * (np.arange(4) + 0.5) / 4)) / 2
    places = (np.arange(PIECES)[:, None] + nodes) / PIECES
    distances = places[..., None] + REACH - 1 - np.arange(2 * REACH)
    return np.linalg.solve(np.vander(nodes), np.i0(BETA * np.sqrt(1 - (distances / REACH) ** 2)))


@kernel
def _divided_by_window(samples: np.ndarray, padded: np.ndarray) -> np.ndarray:
    """The DFT takes the signal as periodic, so its second half may stand at negative times."""
    length, points = len(samples), len(padded)
    scale, run = 2 * np.pi * REACH / points, max(1, min(1024, points // 256))
    gains, last = np.empty(run), length // 2
    for first in range(0, last + 1, run):
        # The transform is REACH · exp(root) / root, and the root changes little within a run.
        start = np.sqrt(BETA**2 - (scale * first) ** 2)
        level = np.exp(-start) / REACH
        for i in range(run):
            root = np.sqrt(BETA**2 - (scale * (first + i)) ** 2)
            gains[i] = level * root * _small_exp(start - root)
        for time in range(first, min(first + run, last + 1)):
            gain = gains[np.uintp(time - first)]
            if time < length - last:
                padded[np.uintp(time)] = gain * samples[np.uintp(time)]
            if time:
                padded[np.uintp(points - time)] = gain * samples[np.uintp(length - time)]
    return padded


@kernel
def _interpolate(
    fine: np.ndarray, points: int, length: int, window: np.ndarray, spectrum: np.ndarray
) -> None:
    """`fine` holds real and imaginary parts from `REACH` bins below zero. Bin k is at k · points / length."""
    below, rest, scale = 0, 0, PIECES / length  # in whole numbers, which stay exact however long the signal
    step, spare = divmod(points, length)
    for k in range(len(spectrum)):
        piece, start = np.uintp(rest * scale), np.uintp(2 * below + 2)
        t, real, imaginary = rest * scale - piece, 0.0, 0.0
        for tap in range(window.shape[2]):  # a constant count would be unrolled, and not vectorised
            weight = window[piece, 0, tap] * t + window[piece, 1, tap]
            weight = (weight * t + window[piece, 2, tap]) * t + window[piece, 3, tap]
            real += weight * fine[start + np.uintp(2 * tap)]
            imaginary += weight * fine[start + np.uintp(2 * tap + 1)]
        spectrum[k] = complex(real, imaginary)
        below, rest = below + step, rest + spare
        if rest >= length:
            below, rest = below + 1, rest - length


@kernel
def _small_exp(x: float) -> float:
    """Within 1e-11 for |x| < 0.25, and inlined, which libm's is not."""
    square = x * x
    even = 1 + square * (1 / 2 + square * (1 / 24 + square * (1 / 720 + square * (1 / 40320))))
    return even + x * (1 + square * (1 / 6 + square * (1 / 120 + square * (1 / 5040))))
