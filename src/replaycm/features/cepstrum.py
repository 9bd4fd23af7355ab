"""Filterbank cepstra (MFCC, LFCC, IMFCC): the DCT of the log energies."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from replaycm.features import filterbank
from replaycm.features.signal.postprocess import dct_matrix
from replaycm.support.errors import InputError

extract = filterbank.extract


@dataclass(frozen=True, kw_only=True)
class Settings(filterbank.Settings):
    coefficients: Annotated[int, Ge(1)] = 20
    deltas: Annotated[int, Ge(0), Le(2)] = 2

    def projection(self) -> np.ndarray:
        return dct_matrix(self.filters, self.coefficients)

    def check(self, sample_rate: int) -> None:
        super().check(sample_rate)
        if self.coefficients > self.filters:
            raise InputError(f"coefficients: there are only {self.filters} filters. Use at most that many.")
