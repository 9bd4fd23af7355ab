"""The cosine transform of each frame's log spectrum. A reflection is a peak at its delay, in every frame."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge

from replaycm.features import spectrogram
from replaycm.features.signal.postprocess import normalized
from replaycm.support.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Settings(spectrogram.Settings):
    coefficients: Annotated[int, Ge(1)] | None = None  # None keeps them all

    def check(self, sample_rate: int) -> None:
        super().check(sample_rate)
        if (self.coefficients or 0) > (count := self.bands or len(self.bins(sample_rate))):
            raise InputError(f"coefficients: the spectrum has only {count} values. Use at most that many.")


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    from scipy.fft import dct

    cepstra = dct(spectrogram.log_powers(samples, sample_rate, settings), norm="ortho")
    return normalized(cepstra[:, : settings.coefficients], settings.normalize)
