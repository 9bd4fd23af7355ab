"""Removing what says nothing about replay: gain, a DC offset, padding, outer silence and the lowest band."""

from functools import cache

import numpy as np

from replaycm.audio.framing import frames_of, to_samples
from replaycm.audio.trimming import FRAME_MS, RANGE_DB

# Stored detectors depend on these values: to change one, add a setting whose default is the old behaviour.
STOP_HZ, PASS_HZ = 75, 105  # nothing is left below the first, and everything above the second
FILTER_MS = 128
KAISER_BETA = 6
LEVEL = 0.05  # RMS of the speech: 26 dB below full scale
FLOOR_DB = 50  # how far the added noise lies below the speech
FLOOR_PERIOD = 2**17


def levelled(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """A mono recording's speech at a fixed level, above 80 Hz, over a faint noise that is always the same.

    A recording that holds no sound gives that noise alone.
    """
    sound = _without_constant_ends(samples).astype(np.float64)
    sound -= sound.mean()
    peak = np.abs(sound).max()
    if not peak:
        return np.resize(_floor(), len(samples))
    sound = _high_passed((sound / peak).astype(np.float32), sample_rate)

    # A frame starts at every sample, so there is no grid for padding to shift.
    length = min(to_samples(FRAME_MS, sample_rate), len(sound))
    energy = np.concatenate([[0], np.cumsum(np.square(sound, dtype=np.float64))])
    power = (energy[length:] - energy[:-length]) / length
    loud = np.flatnonzero(power >= power.max() * 10 ** (-RANGE_DB / 10))
    speech = sound[loud[0] : loud[-1] + length] * float(LEVEL / np.sqrt(power[loud].mean()))
    return speech + np.resize(_floor(), len(speech))


def _without_constant_ends(samples: np.ndarray) -> np.ndarray:
    """Digital silence is a run of equal samples, which an offset moves away from zero."""
    changes = samples[1:] != samples[:-1]
    moving = np.concatenate([[True], changes]) & np.concatenate([changes, [True]])
    if not moving.any():
        return samples
    return samples[moving.argmax() : len(samples) - moving[::-1].argmax()]


def _high_passed(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """With no delay, and block by block, which is quicker than one long FFT."""
    response, taps = _high_pass(sample_rate)
    block = 2 * (len(response) - 1)
    padded = np.pad(samples, (taps // 2, block))
    spectra = np.fft.rfft(frames_of(padded, block, block - taps + 1), norm="ortho") * response
    return np.fft.irfft(spectra, norm="ortho")[:, taps - 1 :].reshape(-1)[: len(samples)]


@cache
def _high_pass(sample_rate: int) -> tuple[np.ndarray, int]:
    """The spectrum of a windowed-sinc filter, and its number of taps."""
    reach, width = to_samples(FILTER_MS / 2, sample_rate), (STOP_HZ + PASS_HZ) / sample_rate
    taps = -width * np.sinc(width * np.arange(-reach, reach + 1)) * np.kaiser(2 * reach + 1, KAISER_BETA)
    taps[reach] += 1
    return np.fft.rfft(taps, 2 ** (4 * reach).bit_length()).astype(np.complex64), len(taps)


@cache
def _floor() -> np.ndarray:
    # NumPy promises that RandomState's numbers never change, and makes no such promise for its Generator.
    noise = np.random.RandomState(1).standard_normal(FLOOR_PERIOD)
    return (LEVEL * 10 ** (-FLOOR_DB / 20) * noise).astype(np.float32)
