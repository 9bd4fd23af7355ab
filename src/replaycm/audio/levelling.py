"""Removing what says nothing about replay: gain, a DC offset, padding, outer silence and the lowest band."""

from functools import cache

import numpy as np

from replaycm.audio.framing import frames_of, to_samples
from replaycm.audio.trimming import FRAME_MS, RANGE_DB

# Stored detectors depend on these values: to change one, add a setting whose default is the old behaviour.
STOP_HZ, PASS_HZ = 75, 105  # the filter takes 60 dB off below the first, and nothing above the second
FILTER_MS = 128
KAISER_BETA = 6
MARGIN_MS = 128  # kept around the speech, so that a long frame sees its first onset and its last decay
LEVEL = 0.05  # RMS of the speech: 26 dB below full scale
FLOOR_DB = 60  # how far the added noise lies below the speech
FLOOR_PERIOD = 2**17


def levelled(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """A mono recording's speech, above 80 Hz and at a fixed level, over a faint noise that never changes.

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
    margin = to_samples(MARGIN_MS, sample_rate)
    speech = sound[max(0, loud[0] - margin) : loud[-1] + length + margin]
    speech *= float(LEVEL / np.sqrt(power[loud].mean()))
    return speech + np.resize(_floor(), len(speech))


def _without_constant_ends(samples: np.ndarray) -> np.ndarray:
    """Digital silence is a run of equal samples. An end may have two: padding, then silence at an offset."""
    for _ in range(4):  # each end twice
        run = int(np.argmax(samples != samples[0]))
        samples = (samples[run:] if run > 1 else samples)[::-1]
    return samples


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
