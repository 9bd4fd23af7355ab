"""What every feature type has in common, and how one is found and run."""

from dataclasses import dataclass, fields
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from replaycm.support.errors import InputError
from replaycm.support.sections import Section

Normalization = Literal["cms", "cmvn", "none"]


@dataclass(frozen=True, kw_only=True)
class FeatureSettings(Section):
    default_model: ClassVar[str] = "gmm"

    def check(self, sample_rate: int) -> None:
        """Raise `InputError`, starting with the setting's name, if the settings cannot work together."""


def feature_type(name: str) -> ModuleType | None:
    """The module that implements a feature type, if there is one."""
    if not name.isidentifier():
        return None
    try:
        module = import_module(f"replaycm.features.{name}")
    except ModuleNotFoundError as error:
        if error.name != f"replaycm.features.{name}":
            raise
        return None
    return module if hasattr(module, "Settings") else None


class Extractor:
    """A validated definition (`type` and its settings), ready to be called on mono samples."""

    def __init__(self, definition: dict[str, Any], sample_rate: int) -> None:
        module = feature_type(definition["type"])
        if module is None:
            raise InputError(f"There is no feature type {definition['type']!r}. Upgrade replaycm.")
        values = {key: value for key, value in definition.items() if key != "type"}
        if unknown := values.keys() - {setting.name for setting in fields(module.Settings)}:
            raise InputError(
                f"The feature type {definition['type']} has no setting {min(unknown)}. Upgrade replaycm."
            )
        self.settings = module.Settings(**values)
        self.sample_rate = sample_rate
        self._extract = module.extract

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        frames = self._extract(samples, self.sample_rate, self.settings)
        return np.ascontiguousarray(frames, dtype=np.float32)


def checked_samples(samples: ArrayLike) -> np.ndarray:
    """A caller's samples as the contiguous float32 vector that feature types take."""
    array = np.asarray(samples)
    if array.ndim != 1 or not array.size:
        raise InputError(f"Samples must be one channel that is not empty; these have shape {array.shape}.")
    if array.dtype.kind != "f":
        raise InputError(
            f"Samples must be floats scaled to ±1, not {array.dtype}. Divide 16-bit ones by 32768."
        )
    if not np.isfinite(array).all():
        raise InputError("The samples hold NaN or infinity. Repair or leave out this recording.")
    return np.ascontiguousarray(array, dtype=np.float32)
