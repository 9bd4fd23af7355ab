"""A stream's complete definition: a feature with a model, or another system's score files."""

import re
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

from replaycm.features import librosa
from replaycm.features.base import Extractor
from replaycm.features.definitions import BUILT_IN, resolve
from replaycm.features.user_sources import GATHERED, with_sources
from replaycm.models.base import ModelSettings, model_kinds
from replaycm.pipeline.config.settings import NAME, Settings
from replaycm.pipeline.config.user_imports import UserCode, user_code
from replaycm.support.errors import InputError, errors_in
from replaycm.support.sections import Section
from replaycm.support.validation import suggestion, validated

MAX_STREAMS = 12
MAX_NAME_LETTERS = 220  # the streams' names together make one folder name


@dataclass(frozen=True, eq=False)
class ImportedStream(Section):
    """Another system's scores: `polarity` is the class that lies above `threshold`."""

    dev: str
    eval: str | None = None
    tests: dict[str, str] = field(default_factory=dict)
    threshold: float | Literal["dev"] = 0.0
    polarity: Literal["genuine", "spoof"] = "genuine"

    def definition(self, settings: Settings) -> dict[str, Any]:
        return {"type": "scores", **asdict(self)}


@dataclass(frozen=True, eq=False)
class FeatureStream:
    name: str
    feature: dict[str, Any]
    sample_rate: int
    model: str
    model_settings: ModelSettings

    @cached_property
    def user_code(self) -> UserCode:
        """Empty for a feature that is not the user's own."""
        if self.feature["type"] != "python":
            return UserCode()
        return user_code(with_sources(self.name, self.feature), self.sample_rate)

    @property
    def feature_modules(self) -> list[str]:
        return [f"replaycm.features.{self.feature['type']}", *self.user_code.package_modules]

    @property
    def model_module(self) -> str:
        return f"replaycm.models.{self.model}"

    def definition(self, settings: Settings) -> dict[str, Any]:
        # Only the model settings that are its own, so that the shared section still counts after an edit.
        shared = asdict(getattr(settings, self.model))
        own = {key: value for key, value in asdict(self.model_settings).items() if value != shared[key]}
        return {**self.feature, "model": self.model, **({self.model: own} if own else {})}


Stream = FeatureStream | ImportedStream


def load_streams(settings: Settings) -> dict[str, Stream]:
    """Those in use, sorted by name."""
    _check_names(settings)
    # A definition that is not in use is checked too: it is most often a misspelt built-in one.
    defined = {name: _stream(name, settings) for name in sorted({*settings.features, *settings.streams})}
    return {name: stream for name, stream in defined.items() if name in settings.streams}


def _check_names(settings: Settings) -> None:
    names = settings.streams
    if len(names) > MAX_STREAMS:
        raise InputError(
            f"streams: every subset is tried, so the limit is {MAX_STREAMS}, not {len(names)}. Drop some."
        )
    if len("+".join(names)) > MAX_NAME_LETTERS:
        raise InputError(f"streams: the names may have {MAX_NAME_LETTERS} characters together. Shorten them.")
    for position, name in enumerate(names):
        if not re.fullmatch(NAME, name):
            raise InputError(f"streams: {name!r} cannot be a name. Use letters, digits, _, . and -.")
        if name.lower() in map(str.lower, names[:position]):
            raise InputError(f"streams: {name} is listed twice. Remove one.")
        if name not in BUILT_IN and name not in settings.features:
            cure = suggestion(name, [*BUILT_IN, *settings.features])
            raise InputError(f"streams: {name} is neither built in nor defined under features. {cure}")


def _stream(name: str, settings: Settings) -> Stream:
    prefix, definition = f"features.{name}.", dict(settings.features.get(name, {}))
    if definition.get("type") == "scores":
        del definition["type"]
        return validated(ImportedStream, definition, prefix=prefix)

    kinds, model = model_kinds(), definition.pop("model", None)
    sections = {kind: definition.pop(kind) for kind in kinds if kind in definition}
    feature = resolve(name, definition, settings.sample_rate)
    feature_settings = Extractor(feature, settings.sample_rate).settings
    model = model or feature_settings.default_model
    if model not in kinds:
        raise InputError(f"{prefix}model: there is no model {model!r}. {suggestion(model, kinds)}")
    own = sections.pop(model, {})
    for other in sections:
        raise InputError(
            f"{prefix}{other}: this stream's model is {model}. Set model: {other}, or remove this."
        )
    if not isinstance(own, dict):
        raise InputError(f"{prefix}{model}: give a mapping of settings, as for {model} at the top level.")
    shared = getattr(settings, model)
    model_settings = validated(type(shared), {**asdict(shared), **own}, prefix=f"{prefix}{model}.")
    if name in settings.streams:
        with errors_in(f"{prefix}model"):
            model_settings.check()
    if feature["type"] == "python" and name in settings.streams:
        with_sources(name, feature)  # a missing or broken file is a fault of the settings
    if feature["type"] == "librosa" and name in settings.streams:
        with errors_in(prefix, joint=""):
            librosa.try_out(feature_settings, settings.sample_rate)
    feature = {key: value for key, value in feature.items() if key not in GATHERED}
    return FeatureStream(name, feature, settings.sample_rate, model, model_settings)
