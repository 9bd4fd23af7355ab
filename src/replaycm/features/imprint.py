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

DELAY_SPLITS_MS = (4.0, 12.0, 30.0)


@dataclass(frozen=True, kw_only=True)
class Settings(FeatureSettings):
    frame_ms: Annotated[float, Ge(64), Le(2048)] = 128.0  # the long frames; the short ones are half as long
    bands: Annotated[int, Ge(1), Le(64)] = 32  # of `colour`

    default_model: ClassVar[str] = "logistic"


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    short_ms, parts = settings.frame_ms / 2, []
    for frame_ms in (settings.frame_ms, short_ms):
        splits = tuple(delay for delay in DELAY_SPLITS_MS if delay < frame_ms / 4)
        ripple = persistence.Settings(frame_ms=frame_ms, delay_splits_ms=splits)
        parts.append(persistence.extract(samples, sample_rate, ripple))
    spectrum = colour.Settings(frame_ms=short_ms, bands=settings.bands)
    return np.hstack([*parts, colour.extract(samples, sample_rate, spectrum)])
