"""Removing what says nothing about replay: gain, a DC offset, padding, outer silence and the lowest band."""

from functools import cache

import numpy as np

from replaycm.audio.filtering import filtered
from replaycm.audio.floors import over_floor
from replaycm.audio.framing import to_samples
from replaycm.audio.trimming import FRAME_MS, RANGE_DB

# Stored detectors depend on these values: to change one, add a setting whose default is the old behaviour.
STOP_HZ, PASS_HZ = 75, 105  # the filter takes 60 dB off below the first, and nothing above the second
FILTER_MS = 128
KAISER_BETA = 6
MARGIN_MS = 128  # kept around the speech, so that a long frame sees its first onset and its last decay
LEVEL = 0.05  # RMS of the speech: 26 dB below full scale
FLOOR = LEVEL * 10 ** (-60 / 20)  # RMS of the added noise: 60 dB below the speech


def levelled(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    """A mono recording's speech, above 80 Hz and at a fixed level, over a faint noise that never changes.

    A recording that holds no sound gives that noise alone.
    """
    sound = _without_constant_ends(samples).astype(np.float64)
    sound -= sound.mean()
    peak = max(sound.max(), -sound.min())
    if not peak:
        return over_floor(np.zeros(len(samples), np.float32), FLOOR, seed=1)
    sound *= 1 / peak
    sound = filtered(sound, *_high_pass(sample_rate))

    # A frame starts at every sample, so there is no grid for padding to shift.
    length = min(to_samples(FRAME_MS, sample_rate), len(sound))
    total = np.zeros(len(sound) + 1)
    np.cumsum(np.square(sound, dtype=np.float64), out=total[1:])
    energy = total[length:] - total[:-length]
    loud = energy >= energy.max() * 10 ** (-RANGE_DB / 10)
    first, last = int(loud.argmax()), len(loud) - 1 - int(loud[::-1].argmax())
    margin = to_samples(MARGIN_MS, sample_rate)
    speech = sound[max(0, first - margin) : last + length + margin]
    speech *= float(LEVEL / np.sqrt(energy[loud].mean() / length))
    return over_floor(speech, FLOOR, seed=1)


def _without_constant_ends(samples: np.ndarray) -> np.ndarray:
    """Digital silence is a run of equal samples. An end may have two: padding, then silence at an offset."""
    for _ in range(4):  # each end twice
        if len(samples) > 1 and samples[0] == samples[1]:
            samples = samples[np.argmax(samples != samples[0]) :]
        samples = samples[::-1]
    return samples


@cache
def _high_pass(sample_rate: int) -> tuple[np.ndarray, int]:
    """The spectrum of a windowed-sinc filter, and its number of taps."""
    reach, width = to_samples(FILTER_MS / 2, sample_rate), (STOP_HZ + PASS_HZ) / sample_rate
    taps = -width * np.sinc(width * np.arange(-reach, reach + 1)) * np.kaiser(2 * reach + 1, KAISER_BETA)
    taps[reach] += 1
    return np.fft.rfft(taps, 2 ** (4 * reach).bit_length()).astype(np.complex64), len(taps)
