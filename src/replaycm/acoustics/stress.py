"""The named conditions under which `stress:` scores eval again.

A name is a pattern below with a whole number in it, such as `noise-20db`.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from replaycm.acoustics.chains import Signal, Transform, apply, generator
from replaycm.acoustics.codecs import Codec
from replaycm.acoustics.devices import TELEPHONE_BAND, Band
from replaycm.acoustics.levels import Clipping, Gain, Offset
from replaycm.acoustics.noise import Noise
from replaycm.acoustics.rooms import Room
from replaycm.acoustics.timing import Crop, Padding, Resampling
from replaycm.support.errors import InputError


class Condition(NamedTuple):
    name: str
    description: str
    transform: Transform


class _Family(NamedTuple):
    description: str
    transform: Callable[[int], Transform]
    lowest: int = 0
    highest: int = 0


_FAMILIES = {
    "gain-down-{}db": _Family("{} dB quieter", lambda db: Gain(-db), 1, 60),
    "gain-up-{}db": _Family("{} dB louder, without clipping", Gain, 1, 40),
    "padding-{}ms": _Family("{} ms of zeros at each end", lambda ms: Padding(ms / 1000), 1, 10000),
    "offset-{}pct": _Family("a DC offset of {}% of full scale", lambda percent: Offset(percent / 100), 1, 50),
    "resample-{}hz": _Family("resampled to {} Hz and back", Resampling, 4000, 192000),
    "noise-{}db": _Family("white noise {} dB below the active speech", lambda db: Noise(db, colour=0), 0, 80),
    "reverb-{}ms": _Family(
        "a room with an RT60 of {} ms, 6 dB below the direct sound", lambda ms: Room(ms / 1000, 6), 50, 3000
    ),
    "highpass-{}hz": _Family("a microphone's second-order high-pass at {} Hz", Band, 20, 1000),
    "telephone": _Family("the telephone band, 300 to 3,400 Hz", lambda _: TELEPHONE_BAND),
    "clipping-{}db": _Family("clipped {} dB below the peak", Clipping, 1, 40),
    "opus-{}k": _Family("Opus at {} kbit/s", lambda rate: Codec("opus", rate), 6, 256),
    "aac-{}k": _Family("AAC at {} kbit/s", lambda rate: Codec("aac", rate), 12, 256),
    "mp3-{}k": _Family("MP3 at {} kbit/s", lambda rate: Codec("mp3", rate), 8, 320),
    "crop-{}ms": _Family("{} ms from within the speech", lambda ms: Crop(ms / 1000), 100, 60000),
}

CONDITIONS = (
    "gain-down-20db",
    "padding-1000ms",
    "offset-2pct",
    "resample-44100hz",
    "noise-40db",
    "noise-30db",
    "noise-20db",
    "noise-10db",
    "reverb-400ms",
    "highpass-100hz",
    "telephone",
    "clipping-12db",
    "opus-24k",
    "aac-32k",
    "mp3-32k",
    "crop-1000ms",
)


def condition(name: str) -> Condition:
    """The condition of that name, or an `InputError` that suggests one."""
    for pattern, family in _FAMILIES.items():
        if match := re.fullmatch(pattern.format("(0|[1-9][0-9]{0,8})"), name):
            number = int(match[1]) if match.groups() else 0
            if not family.lowest <= number <= family.highest:
                raise InputError(
                    f"The condition {name} is out of range. "
                    f"Use {pattern.format(family.lowest)} to {pattern.format(family.highest)}."
                )
            return Condition(name, family.description.format(number), family.transform(number))

    from replaycm.support.validation import suggestion  # pydantic comes with it, which jobs do not need

    raise InputError(f"There is no condition {name!r}. {suggestion(name, [*CONDITIONS, 'gain-up-10db'])}")


def stressed(name: str, utterance_id: str, samples: Signal, sample_rate: int) -> Signal:
    """A recording under a condition. Its noise, room or crop depends on the name and the id alone."""
    return apply([condition(name).transform], samples, sample_rate, generator(name, utterance_id))
