"""Any frame-level function of `librosa.feature`. librosa is imported on first use, since that takes seconds.

A detector with such a feature loads without trust, and its settings are not validated. So the way to librosa
leads through `_bound` alone, which lets only the listed functions and plain values pass.
"""

import inspect
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from operator import attrgetter
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from replaycm.features.base import FeatureSettings, Normalization
from replaycm.features.filterbank import DELTA_REACH, ENERGY_FLOOR
from replaycm.features.signal.postprocess import finish
from replaycm.support.errors import InputError

# Each function, with those of librosa to which it hands further options.
FUNCTIONS: dict[str, tuple[str, ...]] = {
    "chroma_cens": (),
    "chroma_cqt": (),
    "chroma_stft": ("filters.chroma",),
    "chroma_vqt": (),
    "fourier_tempogram": (),
    "melspectrogram": ("filters.mel",),
    "mfcc": ("feature.melspectrogram", "filters.mel"),
    "poly_features": (),
    "rms": (),
    "spectral_bandwidth": (),
    "spectral_centroid": (),
    "spectral_contrast": (),
    "spectral_flatness": (),
    "spectral_rolloff": (),
    "tempogram": (),
    "tempogram_ratio": (),
    "tonnetz": ("feature.chroma_cqt",),
    "zero_crossing_rate": ("zero_crossings",),
}
# The audio, what would stand in for it, and how it is laid out.
NOT_OPTIONS = {
    "y",
    "sr",
    "S",
    "C",
    "V",
    "chroma",
    "centroid",
    "onset_envelope",
    "tg",
    "axis",
    "dtype",
    "kwargs",
}


@dataclass(frozen=True, kw_only=True)
class Settings(FeatureSettings):
    function: str
    options: dict[str, Any] = field(default_factory=dict)
    log: bool = False
    deltas: Annotated[int, Ge(0), Le(2)] = 0
    normalize: Normalization = "none"

    def check(self, sample_rate: int) -> None:
        """As far as that is possible without librosa."""
        if not isinstance(self.function, str) or self.function not in FUNCTIONS:
            raise InputError(
                f"function: {self.function!r} is not a frame-level function of librosa.feature. "
                f"{_suggestion(self.function, FUNCTIONS)}"
            )
        if not isinstance(self.options, dict):
            raise InputError("options: give a mapping.")
        for name, value in self.options.items():
            items = value if isinstance(value, list) else [value]
            if not all(isinstance(item, str | int | float | None) for item in items):
                raise InputError(
                    f"options.{name}: give a number, text, true, false, null, or a list of those."
                )


def try_out(settings: Settings, sample_rate: int) -> None:
    """Only librosa knows which values it takes, so this runs the feature on a second of noise."""
    noise = np.random.default_rng(0).normal(0, 0.1, sample_rate).astype(np.float32)
    _bound(settings, sample_rate)  # first, or the filter that it sets would end with the block below
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Empty filters")  # they would be constant columns
        extract(noise, sample_rate, settings)


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    function = _bound(settings, sample_rate)
    try:
        values = function(y=samples)
    except Exception as error:  # librosa passes a wrong value on, and NumPy or SciPy raises what it likes
        raise InputError(
            f"options: librosa.feature.{settings.function} fails with {settings.options} at "
            f"{sample_rate} Hz: {str(error).rstrip('.')}. See its documentation for the values that it takes."
        ) from None
    frames = np.array((np.abs(values) if np.iscomplexobj(values) else values).T, np.float32, order="C")
    if frames.ndim != 2 or not frames.size or not np.isfinite(frames).all():
        raise InputError(
            f"options: librosa.feature.{settings.function} gives no finite frames with {settings.options}. "
            "Change them."
        )
    if settings.log:
        if frames.min() < 0:
            raise InputError(f"log: {settings.function} gives negative values. Set log: false.")
        frames = np.log(frames + ENERGY_FLOOR)
    return finish(frames, deltas=settings.deltas, reach=DELTA_REACH, normalize=settings.normalize)


def _bound(settings: Settings, sample_rate: int) -> Callable[..., np.ndarray]:
    """librosa's function, with all its arguments but the samples."""
    settings.check(sample_rate)
    function, parameters = _looked_up(settings.function)
    known = parameters - NOT_OPTIONS
    for name in sorted(settings.options.keys() - known):
        cure = "Remove it: replaycm supplies the audio." if name in NOT_OPTIONS else _suggestion(name, known)
        raise InputError(f"options.{name}: this is no option of {settings.function}. {cure}")
    options = {name: _as_librosa_takes(value) for name, value in settings.options.items()}
    return partial(function, **options, **({"sr": sample_rate} if "sr" in parameters else {}))


@cache
def _looked_up(name: str) -> tuple[Callable[..., np.ndarray], frozenset[str]]:
    """The function, and the names of its keyword arguments."""
    import librosa

    # It pads a short recording, which is right, and would warn anew for each length.
    warnings.filterwarnings("ignore", r"n_fft=\d+ is too large", module="librosa")
    functions = [attrgetter(path)(librosa) for path in (f"feature.{name}", *FUNCTIONS[name])]
    return functions[0], frozenset(key for one in functions for key in inspect.signature(one).parameters)


def _as_librosa_takes(value: Any) -> Any:
    """YAML has only lists. librosa wants a tuple for a window such as [kaiser, 8], and else an array."""
    if not isinstance(value, list):
        return value
    return tuple(value) if value and isinstance(value[0], str) else np.array(value)


def _suggestion(word: object, choices: Iterable[str]) -> str:
    from replaycm.support.validation import suggestion  # loads pydantic, which a job does not need

    return suggestion(word, choices)
