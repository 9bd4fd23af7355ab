"""The constant-Q transform of the ASVspoof baseline, as power.

Each bin is a Hann-weighted slice of the whole recording's spectrum, taken back to M points in time. M is the
widest slice's width: five times the average, and seldom a fast length for an FFT. So each slice is taken back
at a fast length just above its own width, and the M points are interpolated with a Kaiser-Bessel window,
having divided the slice by that window's transform. The error is about that of a float32 FFT.
"""

from collections.abc import Iterator
from functools import cache
from itertools import groupby

import numpy as np

from replaycm.features.signal.spectrum import whole_spectrum
from replaycm.support.compiled import kernel

POWER_FLOOR = 2.220446e-16
BLOCK_FRAMES = 64  # at a time, so that their power stays in the processor's cache
LANES = 16  # neighbouring bins that always share a length, and so fill the processor's vectors
OVERSAMPLING = 1.35  # at least
TAPS = 8  # `_interpolate_power` spells them out
BETA = 15.6  # of the window
PHASES = 2048  # the window is tabulated at this many places between two points


def power_blocks(
    samples: np.ndarray, sample_rate: int, centres: np.ndarray, bandwidths: np.ndarray
) -> Iterator[np.ndarray]:
    """Yield float32 (frames, bins) power, floor included, a block of frames at a time."""
    length = len(samples)
    spectrum = whole_spectrum(samples)
    positions = np.floor(centres * length / sample_rate).astype(np.int64)
    widths = np.maximum(4, np.floor(bandwidths * length / sample_rate + 0.5)).astype(np.int64)

    groups = []
    for bins, points in _groups(widths):
        coarse = np.zeros((points + TAPS, bins.stop - bins.start), np.complex64)
        period = coarse[TAPS // 2 - 1 :][:points]
        _fill_slices(spectrum, length, positions[bins], widths[bins], period)
        np.fft.ifft(period, axis=0, out=period)
        coarse[: TAPS // 2 - 1], coarse[-TAPS // 2 - 1 :] = period[-TAPS // 2 + 1 :], period[: TAPS // 2 + 1]
        groups.append((bins.start, coarse.view(np.float32)))
    del spectrum

    frames, window = int(widths[-1]), _window()
    for first in range(0, frames, BLOCK_FRAMES):
        power = np.empty((min(BLOCK_FRAMES, frames - first), len(centres)), np.float32)
        for column, coarse in groups:
            _interpolate_power(coarse, window, first, frames, power, column)
        yield power


def _groups(widths: np.ndarray) -> Iterator[tuple[slice, int]]:
    """Runs of bins, each with the length of its FFT: 4, 5 or 6 times a power of two."""
    widest = np.maximum.reduceat(widths, np.arange(0, len(widths), LANES))
    lengths = np.outer(2 ** np.arange(2, 40), [4, 5, 6]).ravel()
    first = 0
    for points, run in groupby(lengths[np.searchsorted(lengths, OVERSAMPLING * widest)].tolist()):
        stop = min(first + LANES * len(list(run)), len(widths))
        yield slice(first, stop), points
        first = stop


@cache
def _window() -> np.ndarray:
    """(PHASES + 1, TAPS) weights of the points around a frame, as the frame moves from one to the next."""
    distances = np.linspace(0, 1, PHASES + 1)[:, None] + TAPS // 2 - 1 - np.arange(TAPS)
    return (np.i0(BETA * np.sqrt(1 - (2 * distances / TAPS) ** 2)) / np.sinh(BETA)).astype(np.float32)


@kernel
def _fill_slices(
    spectrum: np.ndarray, length: int, positions: np.ndarray, widths: np.ndarray, slices: np.ndarray
) -> None:
    """A column a bin, with its centre in row 0 and its lower half in the last rows."""
    turns = np.cos(2 * np.pi / widths)
    cosines, previous = np.ones(len(widths)), turns.copy()
    reach, narrow = (widths[-1] - 1) // 2, 0  # an even width's last weight is zero
    inside = positions[0] >= reach and positions[-1] + reach < len(spectrum)
    for j in range(reach + 1):
        root = np.sqrt(BETA**2 - (np.pi * TAPS * j / len(slices)) ** 2)
        gain = len(slices) * np.sinh(BETA) * root / (TAPS * np.sinh(root) * length)
        while 2 * j >= widths[narrow]:
            narrow += 1
        upper, lower = slices[j], slices[-j]
        for column in range(np.uintp(narrow), np.uintp(len(widths))):
            centre, cosine = positions[column], cosines[column]
            if inside:
                above, below = spectrum[np.uintp(centre + j)], spectrum[np.uintp(centre - j)]
            else:
                above, below = _bin(spectrum, length, centre + j), _bin(spectrum, length, centre - j)
            weight = gain * (1 + cosine)
            upper[column] = complex(weight * above.real, weight * above.imag)
            lower[column] = complex(weight * below.real, weight * below.imag)
            cosines[column], previous[column] = 2 * turns[column] * cosine - previous[column], cosine


@kernel
def _bin(spectrum: np.ndarray, length: int, index: int) -> complex:
    if not 0 <= index < length:
        index %= length
    return spectrum[index] if index < len(spectrum) else spectrum[length - index].conjugate()


@kernel
def _interpolate_power(
    coarse: np.ndarray, window: np.ndarray, first: int, frames: int, power: np.ndarray, column: int
) -> None:
    """`coarse` has a real and an imaginary column a bin, and wraps round by `TAPS` rows in all."""
    step, width = (len(coarse) - TAPS) / frames, coarse.shape[1]
    values, w = np.empty(width, np.float32), np.empty(TAPS, np.float32)
    for frame in range(len(power)):
        place = (first + frame) * step
        row = int(place)
        phase = (place - row) * PHASES
        entry = int(phase)
        share = np.float32(phase - entry)
        for tap in range(TAPS):
            before = window[np.uintp(entry), tap]
            w[tap] = before + share * (window[np.uintp(entry + 1), tap] - before)
        w0, w1, w2, w3, w4, w5, w6, w7 = w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]
        near = coarse[row:]
        for i in range(width):
            early = w0 * near[0, i] + w1 * near[1, i] + w2 * near[2, i] + w3 * near[3, i]
            values[i] = early + w4 * near[4, i] + w5 * near[5, i] + w6 * near[6, i] + w7 * near[7, i]
        out = power[frame, column:]
        for i in range(width // 2):
            real, imaginary = values[2 * i], values[2 * i + 1]
            out[i] = real * real + imaginary * imaginary + np.float32(POWER_FLOOR)
