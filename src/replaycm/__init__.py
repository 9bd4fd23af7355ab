"""Tell live speech from a replayed recording."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from replaycm.audio.reading import read_audio
    from replaycm.detector.calibration import calibrate
    from replaycm.detector.scoring import Detector
    from replaycm.features.definitions import extract
    from replaycm.metrics.curves import eer
    from replaycm.models.gmm.estimator import GMM
    from replaycm.pipeline.saved import load_experiment
    from replaycm.support.errors import InputError

__all__ = ["GMM", "Detector", "InputError", "calibrate", "eer", "extract", "load_experiment", "read_audio"]

# Imported on first use: every workflow job passes through this file, and scikit-learn alone takes a second.
_HOMES = {
    "GMM": "models.gmm.estimator",
    "Detector": "detector.scoring",
    "InputError": "support.errors",
    "calibrate": "detector.calibration",
    "eer": "metrics.curves",
    "extract": "features.definitions",
    "load_experiment": "pipeline.saved",
    "read_audio": "audio.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'replaycm' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"replaycm.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
