"""Copies of a recording as other rooms, devices and codecs would have given it. No label is ever seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from replaycm.acoustics.chains import OneOf, Signal, Sometimes, Transform, apply, generator
from replaycm.acoustics.codecs import Codec
from replaycm.acoustics.devices import Microphone
from replaycm.acoustics.levels import Clipping
from replaycm.acoustics.noise import Hum, Noise, RecordedNoise
from replaycm.acoustics.rooms import MeasuredResponse, Reflections, Room
from replaycm.acoustics.timing import Crop, Speed
from replaycm.support.errors import InputError

Probability = Annotated[float, Ge(0), Le(1)]
Decibels = Annotated[float, Ge(-20), Le(100)]
DecaySeconds = Annotated[float, Ge(0.02), Le(5)]
CropSeconds = Annotated[float, Ge(0.1), Le(600)]
Factor = Annotated[float, Ge(0.5), Le(2)]
LowCut = Annotated[float, Ge(5), Le(1000)]
Kilobits = Annotated[float, Ge(8), Le(256)]


@dataclass(frozen=True, kw_only=True)
class AugmentSettings:
    """Each step is taken with its probability, and draws from its ranges: (lowest, highest)."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}

    copies: Annotated[int, Ge(1), Le(100)] = 2
    seed: Annotated[int, Ge(0)] = 0
    rooms: str | None = None  # a folder of impulse responses, for half of the rooms
    noise: str | None = None  # a folder of recordings, for half of the noise
    speed_probability: Probability = 0.0
    speed: tuple[Factor, Factor] = (0.9, 1.3)
    reflections_probability: Probability = 0.0
    room_probability: Probability = 0.3
    decay_seconds: tuple[DecaySeconds, DecaySeconds] = (0.1, 0.7)
    direct_db: tuple[Decibels, Decibels] = (5.0, 25.0)
    noise_probability: Probability = 0.8
    snr_db: tuple[Decibels, Decibels] = (15.0, 45.0)
    hum_probability: Probability = 0.0
    microphone_probability: Probability = 0.7
    low_cut_hz: tuple[LowCut, LowCut] = (20.0, 130.0)
    clipping_probability: Probability = 0.1
    codec_probability: Probability = 0.4
    codec_kilobits: tuple[Kilobits, Kilobits] = (16.0, 64.0)
    crop_probability: Probability = 0.0
    crop_seconds: tuple[CropSeconds, CropSeconds] = (0.5, 3.0)

    def check(self) -> None:
        """Raise `InputError`, starting with the setting's name, if a range is upside down."""
        for name, value in vars(self).items():
            if isinstance(value, tuple | list) and value[0] > value[1]:
                raise InputError(f"{name}: give the lowest value first, as in [{value[1]:g}, {value[0]:g}].")


def _chain(
    settings: AugmentSettings, rooms: Sequence[np.ndarray], noises: Sequence[np.ndarray]
) -> dict[str, Transform]:
    """The steps, in the order in which sound meets them."""

    def pair(values: Sequence[float]) -> tuple[float, float]:  # JSON brings a range back as a list
        return values[0], values[1]

    room: Transform = Room(pair(settings.decay_seconds), pair(settings.direct_db))
    if len(rooms):
        room = OneOf([room, MeasuredResponse(rooms)])
    noise: Transform = Noise(pair(settings.snr_db))
    if len(noises):
        noise = OneOf([noise, RecordedNoise(noises, pair(settings.snr_db))])
    kilobits = pair(settings.codec_kilobits)
    codec = OneOf([Codec("opus", kilobits), Codec("aac", kilobits), Codec("mp3", kilobits)])
    return {
        "speed": Sometimes(settings.speed_probability, Speed(pair(settings.speed))),
        "reflections": Sometimes(settings.reflections_probability, Reflections()),
        "room": Sometimes(settings.room_probability, room),
        "crop": Sometimes(settings.crop_probability, Crop(pair(settings.crop_seconds))),
        "noise": Sometimes(settings.noise_probability, noise),
        "hum": Sometimes(settings.hum_probability, Hum(pair(settings.snr_db))),
        "microphone": Sometimes(settings.microphone_probability, Microphone(pair(settings.low_cut_hz))),
        "clipping": Sometimes(settings.clipping_probability, Clipping()),
        "codec": Sometimes(settings.codec_probability, codec),
    }


def augmented(
    settings: AugmentSettings,
    utterance_id: str,
    copy: int,
    samples: Signal,
    sample_rate: int,
    rooms: Sequence[np.ndarray] = (),
    noises: Sequence[np.ndarray] = (),
) -> Signal:
    """Copy number `copy` of a recording. Its draws depend on the seed, the id and that number alone.

    `rooms` and `noises` are the recordings in the settings' folders, at `sample_rate` and in a fixed order.
    """
    # Each step has its own generator, so changing one step's settings leaves the others' draws as they were.
    for step, transform in _chain(settings, rooms, noises).items():
        rng = generator(step, settings.seed, utterance_id, copy)
        samples = apply([transform], samples, sample_rate, rng)
    return samples
