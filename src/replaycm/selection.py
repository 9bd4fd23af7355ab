"""Choosing one system, on dev alone."""

from collections.abc import Sequence

import numpy as np

from replaycm.fusion import Dev
from replaycm.systems import System


def select(systems: Sequence[System], eers: np.ndarray, dev: Dev) -> System:
    return systems[int(np.argmin(eers))]
