"""The built-in features, and turning a user's definition into a complete one."""

import json
import os
import pkgutil
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import replaycm.features
from replaycm.audio.checks import checked_rate, require_unit_scale
from replaycm.audio.framing import to_samples
from replaycm.features.base import Extractor, checked_samples, feature_type
from replaycm.features.user_sources import with_sources
from replaycm.support.errors import InputError
from replaycm.support.validation import suggestion, validated

BUILT_IN: dict[str, dict[str, Any]] = {
    "mfs": {"type": "slope", "scale": "mel", "filters": 100, "fft": 1024},
    "lfs": {"type": "slope", "scale": "linear", "filters": 70},
    "mfcc": {"type": "cepstrum", "scale": "mel", "filters": 40},
    "lfcc": {"type": "cepstrum", "scale": "linear", "filters": 70},
    "imfcc": {"type": "cepstrum", "scale": "inverted-mel", "filters": 40},
    "cqcc": {"type": "cqcc"},
    "cqcc_v2": {"type": "cqcc", "coefficients": 20, "log_energy": True, "normalize": "cmvn"},
    "lfcc_raw": {"type": "cepstrum", "scale": "linear", "filters": 70, "normalize": "none"},
    "spectrogram": {"type": "spectrogram"},
    "cepstrogram": {"type": "cepstrogram"},
    "ripple": {"type": "ripple"},
    "ripple_short": {"type": "ripple", "frame_ms": 64},
    "echo": {"type": "echo"},
    "persistence": {"type": "persistence"},
    "colour": {"type": "colour"},
    "imprint": {"type": "imprint"},
}


def type_names() -> list[str]:
    return [
        module.name
        for module in pkgutil.iter_modules(replaycm.features.__path__)
        if feature_type(module.name)
    ]


def resolve(name: str, changes: Mapping[str, Any], sample_rate: int) -> dict[str, Any]:
    """The validated definition, with every setting spelt out. A built-in one changes key by key."""
    built_in = BUILT_IN.get(name, {})
    keeps_type = changes.get("type", built_in.get("type")) == built_in.get("type")
    values = {**built_in, **changes} if keeps_type else dict(changes)
    prefix = f"features.{name}."
    if "type" not in values:
        raise InputError(
            f"features.{name}: this is not a built-in feature, so it needs a type. "
            f"Otherwise: {suggestion(name, BUILT_IN)}"
        )
    kind = str(values.pop("type"))
    module = feature_type(kind)
    if module is None:
        raise InputError(
            f"{prefix}type: there is no type {kind!r}. {suggestion(kind, [*type_names(), 'scores'])}"
        )
    settings = validated(module.Settings, values, prefix=prefix)
    if "fft" in values and "fft" not in changes and to_samples(settings.frame_ms, sample_rate) > settings.fft:
        settings = replace(settings, fft=None)  # a built-in size gives way to longer frames or a higher rate
    try:
        settings.check(sample_rate)
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None
    return {"type": kind, **asdict(settings)}


def extract(name: str, samples: ArrayLike, *, sample_rate: int = 16000, **changes: Any) -> np.ndarray:
    """A feature of mono samples scaled to ±1, as float32 (frames, dimensions), normalised.

    Keyword arguments set or change its settings as the config would: `extract("mfs", samples, width=5)`, or
    `extract("flux", samples, type="python", file="flux.py")`.
    """
    sample_rate, signal = checked_rate(sample_rate), checked_samples(samples)
    require_unit_scale(signal)
    try:
        text = json.dumps(changes, default=_plain)
    except TypeError:
        raise InputError(
            f"features.{name}: use only numbers, text, lists and mappings as settings."
        ) from None
    definition = _definition(name, text, sample_rate)
    if definition["type"] == "python":  # read at each call, so that an edit takes effect
        definition = with_sources(name, definition)
    return _extractor(json.dumps(definition), sample_rate)(signal)


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError


# Both caches take JSON, since mappings and lists cannot be keys.
@lru_cache(maxsize=64)
def _definition(name: str, changes_json: str, sample_rate: int) -> dict[str, Any]:
    changes = json.loads(changes_json)
    if name not in BUILT_IN and "type" not in changes:
        raise InputError(f"There is no built-in feature {name!r}. {suggestion(name, BUILT_IN)}")
    return resolve(name, changes, sample_rate)


@lru_cache(maxsize=64)
def _extractor(definition_json: str, sample_rate: int) -> Extractor:
    return Extractor(json.loads(definition_json), sample_rate)
