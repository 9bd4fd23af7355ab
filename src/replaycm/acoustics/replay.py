"""Simulated replay: what an attacker adds to live speech.

That is a first recording, and a loudspeaker. The room, noise and microphone that follow are left to
augmentation, which treats both classes alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal, get_args

import numpy as np
from annotated_types import Ge, MinLen

from replaycm.acoustics.augmentation import AugmentSettings, DecaySeconds, Decibels, Probability, augmented
from replaycm.acoustics.chains import Signal, Transform, apply, generator, pick
from replaycm.acoustics.levels import Saturation, active_level
from replaycm.acoustics.loudspeakers import LOUDSPEAKERS
from replaycm.acoustics.rooms import MeasuredResponse
from replaycm.support.sections import Section

MEASURED = "measured"
Kind = Literal["phone", "laptop", "portable", "monitor"]


@dataclass(frozen=True, kw_only=True)
class ReplaySettings(Section):
    seed: Annotated[int, Ge(0)] = 0
    kinds: Annotated[list[Kind], MinLen(1)] = field(default_factory=lambda: list(get_args(Kind)))
    loudspeakers: str | None = None  # a folder of impulse responses, which count as one more kind
    # The attacker's recording.
    room_probability: Probability = 0.5
    decay_seconds: tuple[DecaySeconds, DecaySeconds] = (0.1, 0.7)
    direct_db: tuple[Decibels, Decibels] = (-3.0, 15.0)
    noise_probability: Probability = 0.3
    snr_db: tuple[Decibels, Decibels] = (20.0, 45.0)
    microphone_probability: Probability = 0.5
    codec_probability: Probability = 0.15

    @property
    def first_recording(self) -> AugmentSettings:
        own = {name: value for name, value in vars(self).items() if name not in ("kinds", "loudspeakers")}
        return AugmentSettings(**own, clipping_probability=0)


def loudspeaker_of(settings: ReplaySettings, replay_id: str, copy: int = 0, *, with_measured: bool) -> str:
    kinds = [*settings.kinds, *[MEASURED] * with_measured]
    return pick(kinds, generator("kind", settings.seed, replay_id, copy))


def replayed(
    settings: ReplaySettings,
    replay_id: str,
    copy: int,
    samples: Signal,
    sample_rate: int,
    rooms: Sequence[np.ndarray] = (),
    noises: Sequence[np.ndarray] = (),
    loudspeakers: Sequence[np.ndarray] = (),
) -> Signal:
    """A recording as it leaves a loudspeaker, at its own level. Each `copy` draws another attack."""
    recorded = augmented(
        settings.first_recording, f"first {replay_id}", copy, samples, sample_rate, rooms, noises
    )
    kind = loudspeaker_of(settings, replay_id, copy, with_measured=bool(len(loudspeakers)))
    chain: list[Transform] = (
        [Saturation(), MeasuredResponse(loudspeakers)] if kind == MEASURED else [LOUDSPEAKERS[kind]]
    )
    played = apply(chain, recorded, sample_rate, generator("loudspeaker", settings.seed, replay_id, copy))
    level = active_level(played, sample_rate)
    return played * (active_level(samples, sample_rate) / level) if level else played
