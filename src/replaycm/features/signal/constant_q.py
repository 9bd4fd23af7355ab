"""The constant-Q transform of the ASVspoof baseline, as power.

Each bin is a Hann-weighted slice of the whole recording's spectrum, taken back to M points in time.
"""

from collections.abc import Iterator

import numpy as np
from scipy.fft import ifft

from replaycm.features.signal.spectrum import whole_spectrum
from replaycm.support.compiled import kernel

POWER_FLOOR = 2.220446e-16
BLOCK_POINTS = 2**15  # bins are transformed a block at a time, so that they stay in the processor's cache
# A slice is mostly zeros once padded to M points. Up to this width, a matrix product with the few harmonics
# that it has is faster than an inverse FFT.
NARROW = 512


def power_blocks(
    samples: np.ndarray, sample_rate: int, centres: np.ndarray, bandwidths: np.ndarray
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield each block of bins with its float32 (bins, frames) power, floor included."""
    length = len(samples)
    spectrum = whole_spectrum(samples)
    positions = np.floor(centres * length / sample_rate).astype(np.int64)
    widths = np.maximum(4, np.floor(bandwidths * length / sample_rate + 0.5)).astype(np.int64)
    frames = int(widths[-1])
    step = max(16, BLOCK_POINTS // frames // 8 * 8)
    harmonics = _harmonics(frames, min(frames, NARROW) // 2 + 1) if widths[0] <= NARROW else None

    for first in range(0, len(centres), step):
        bins = slice(first, first + step)
        count, widest = len(widths[bins]), int(widths[bins][-1])
        folded = np.zeros((2, 2 * count, widest // 2 + 1), np.float32)
        _fold_slices(spectrum, length, positions[bins], widths[bins], folded)
        power = np.empty((count, frames), np.float32)
        if harmonics is not None and widest <= NARROW:
            _power_of_halves(folded @ harmonics[:, : folded.shape[2]], power)
        else:
            padded = np.zeros((count, frames), np.complex64)
            _unfold(folded, padded)
            _power(ifft(padded, norm="forward", overwrite_x=True), power)
        yield bins, power


@kernel
def _fold_slices(
    spectrum: np.ndarray, length: int, positions: np.ndarray, widths: np.ndarray, folded: np.ndarray
) -> None:
    """With a[j] a weighted slice, store a[j] + a[-j] and a[j] - a[-j], a real and an imaginary row a bin."""
    for row in range(len(positions)):
        centre, reach = positions[row], (widths[row] - 1) // 2  # an even width's last weight is zero
        inside = centre >= reach and centre + reach < len(spectrum)
        turn = np.cos(2 * np.pi / widths[row])
        cosine, previous = 1.0, turn
        for j in range(reach + 1):
            if inside:
                above, below = spectrum[np.uintp(centre + j)], spectrum[np.uintp(centre - j)]
            else:
                above, below = _bin(spectrum, length, centre + j), _bin(spectrum, length, centre - j)
            weight = (1 + cosine) / length if j else 1 / length
            folded[0, 2 * row, j] = weight * (above.real + below.real)
            folded[0, 2 * row + 1, j] = weight * (above.imag + below.imag)
            folded[1, 2 * row, j] = weight * (above.real - below.real)
            folded[1, 2 * row + 1, j] = weight * (above.imag - below.imag)
            cosine, previous = 2 * turn * cosine - previous, cosine


@kernel
def _bin(spectrum: np.ndarray, length: int, index: int) -> complex:
    index %= length
    return spectrum[index] if index < len(spectrum) else spectrum[length - index].conjugate()


@kernel
def _harmonics(frames: int, count: int) -> np.ndarray:
    """Cosines and sines of 2π·j·m/M for the first half of the frames; the second half mirrors it."""
    angles = 2 * np.pi / frames * np.arange(frames)
    cosines, sines = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
    table = np.empty((2, count, frames // 2 + 1), np.float32)
    for j in range(count):
        phase = 0
        for m in range(table.shape[2]):
            table[0, j, m], table[1, j, m] = cosines[np.uintp(phase)], sines[np.uintp(phase)]
            phase += j if phase + j < frames else j - frames
    return table


@kernel
def _power_of_halves(sums: np.ndarray, power: np.ndarray) -> None:
    """With C the cosine sum and S the sine sum, frame m is C + iS and frame M - m is C - iS."""
    frames, floor = power.shape[1], np.float32(POWER_FLOOR)
    for row in range(len(power)):
        c_real, c_imaginary = sums[0, 2 * row], sums[0, 2 * row + 1]
        s_real, s_imaginary = sums[1, 2 * row], sums[1, 2 * row + 1]
        out = power[row]
        for m in range(len(c_real)):
            real, imaginary = c_real[m] - s_imaginary[m], c_imaginary[m] + s_real[m]
            out[m] = real * real + imaginary * imaginary + floor
        for before in range((frames - 1) // 2):
            m = before + 1
            real, imaginary = c_real[m] + s_imaginary[m], c_imaginary[m] - s_real[m]
            out[np.uintp(frames - m)] = real * real + imaginary * imaginary + floor


@kernel
def _unfold(folded: np.ndarray, padded: np.ndarray) -> None:
    for row in range(len(padded)):
        padded[row, 0] = complex(folded[0, 2 * row, 0], folded[0, 2 * row + 1, 0])
        for j in range(1, folded.shape[2]):
            even = complex(folded[0, 2 * row, j], folded[0, 2 * row + 1, j])
            odd = complex(folded[1, 2 * row, j], folded[1, 2 * row + 1, j])
            padded[row, j], padded[row, -j] = 0.5 * (even + odd), 0.5 * (even - odd)


@kernel
def _power(coefficients: np.ndarray, power: np.ndarray) -> None:
    for row in range(len(power)):
        for m in range(power.shape[1]):
            value = coefficients[row, m]
            power[row, m] = value.real * value.real + value.imag * value.imag + np.float32(POWER_FLOOR)
