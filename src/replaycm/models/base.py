"""Finding the classifier that a stream's stored arrays belong to."""

from collections.abc import Mapping
from importlib import import_module
from typing import Protocol

import numpy as np

# Imported by name, so that a linear stream neither loads Numba nor is recomputed when the GMM code changes.
MODULES = {"gmm": "replaycm.models.gmm.pair", "linear": "replaycm.models.linear"}


class Classifier(Protocol):
    def score(self, frames: np.ndarray) -> float: ...


def load_classifier(kind: str, arrays: Mapping[str, np.ndarray]) -> Classifier:
    return import_module(MODULES[kind]).Model(arrays)
