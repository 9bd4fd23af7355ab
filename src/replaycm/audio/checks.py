"""Checks of samples that the workflow, the detector and `extract` share."""

from numbers import Real

import numpy as np

from replaycm.audio.framing import frames_of, to_samples
from replaycm.support.errors import InputError

MIN_RATE, MAX_RATE = 8000, 768_000
MIN_SOUND_SECONDS = 0.1
SILENCE = 1e-4  # -80 dB of full scale, just above 16-bit dither
# Float recorders, resamplers and lossy codecs pass full scale, but not by 24 dB. Speech that is scaled to
# 32,768 passes this unless it peaks below -66 dB.
MAX_PEAK = 16


class LowRateError(InputError):
    """A recording was sampled at `rate` Hz, below the working rate."""

    def __init__(self, message: str, rate: int) -> None:
        super().__init__(message)
        self.rate = rate

    def __reduce__(self) -> tuple[type, tuple[str, int]]:
        # Without this, a process pool cannot pass the error back.
        return type(self), (str(self), self.rate)


class SilenceError(InputError):
    """A recording holds too little sound to judge."""


def require_sound(samples: np.ndarray, sample_rate: int) -> None:
    """Raise `SilenceError` unless at least 0.1 s is above -80 dB. A constant offset is no sound."""
    if len(samples) < MIN_SOUND_SECONDS * sample_rate:
        raise SilenceError(
            f"The recording is too short to judge: {len(samples) / sample_rate:.3f} s. "
            f"Give at least {MIN_SOUND_SECONDS} s."
        )
    block = to_samples(10, sample_rate)
    audible = np.count_nonzero(frames_of(samples, block, block).std(axis=1) > SILENCE)
    if audible < round(MIN_SOUND_SECONDS * 100):
        raise SilenceError(
            f"The recording is silent: under {MIN_SOUND_SECONDS} s of it is above -80 dB. Record it again."
        )


def require_unit_scale(samples: np.ndarray) -> None:
    """Refuse floats that still have the scale of the integers they came from."""
    if (peak := max(samples.max(), -samples.min())) > MAX_PEAK:
        raise InputError(
            f"Samples must be scaled to ±1; these reach {peak:.6g}. Divide 16-bit ones by 32768."
        )


def checked_rate(sample_rate: float) -> int:
    """A caller's sample rate as an integer."""
    if not isinstance(sample_rate, Real) or not MIN_RATE <= float(sample_rate) <= MAX_RATE or sample_rate % 1:
        raise InputError(
            f"sample_rate: {sample_rate!r} is not allowed. "
            f"Give a whole number of hertz from {MIN_RATE} to {MAX_RATE}, such as 16000."
        )
    return int(sample_rate)
