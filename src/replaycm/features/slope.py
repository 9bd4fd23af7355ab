"""Filterbank slope (MFS, LFS): the gradient of log energy across neighbouring filters."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge

from replaycm.features import filterbank
from replaycm.features.signal.postprocess import dct_matrix
from replaycm.support.errors import InputError

extract = filterbank.extract


@dataclass(frozen=True, kw_only=True)
class Settings(filterbank.Settings):
    width: Annotated[int, Ge(2)] = 3
    coefficients: Annotated[int, Ge(1)] | None = None

    def projection(self) -> np.ndarray:
        slopes = np.zeros((self.filters, self.filters - 1))
        for first in range(self.filters - 1):
            window = np.arange(first, min(first + self.width, self.filters))
            centred = window - window.mean()
            slopes[window, first] = centred / (centred @ centred)
        return slopes @ dct_matrix(self.filters - 1, self.coefficients) if self.coefficients else slopes

    def check(self, sample_rate: int) -> None:
        super().check(sample_rate)
        if self.width > self.filters:
            raise InputError(f"width: {self.width} is more than the {self.filters} filters. Lower it.")
        if self.coefficients and self.coefficients >= self.filters:
            raise InputError(
                f"coefficients: there are only {self.filters - 1} slopes. Use at most that many."
            )
