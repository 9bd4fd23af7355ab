"""What rooms and devices did to an utterance: `persistence` on long and short frames, then `colour`.

They share one vector because a model that sees them together can allow for the voice's pitch and for noise,
which fusing their separate scores cannot.
"""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from replaycm.features import colour, persistence
from replaycm.features.base import FeatureSettings
from replaycm.features.signal.long_frames import floored_spectrogram, frame_length

DELAY_SPLITS_MS = (4.0, 12.0, 30.0)


@dataclass(frozen=True, kw_only=True)
class Settings(FeatureSettings):
    frame_ms: Annotated[float, Ge(64), Le(2048)] = 128.0  # the long frames; the short ones are half as long
    bands: Annotated[int, Ge(1), Le(64)] = 32  # of `colour`

    default_model: ClassVar[str] = "logistic"


def _ripple(frame_ms: float) -> persistence.Settings:
    splits = tuple(delay for delay in DELAY_SPLITS_MS if delay < frame_ms / 4)
    return persistence.Settings(frame_ms=frame_ms, delay_splits_ms=splits)


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    long, short_ms = (
        persistence.extract(samples, sample_rate, _ripple(settings.frame_ms)),
        settings.frame_ms / 2,
    )
    blocks = list(floored_spectrogram(samples, frame_length(short_ms, sample_rate)))
    bands = colour.of_spectrogram(
        blocks, sample_rate, colour.Settings(frame_ms=short_ms, bands=settings.bands)
    )
    used_up = (blocks.pop(0) for _ in range(len(blocks)))  # so that their logarithms take their memory
    return np.hstack([long, persistence.of_spectrogram(used_up, sample_rate, _ripple(short_ms)), bands])
