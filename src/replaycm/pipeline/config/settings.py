"""Every setting of an experiment, with its default and its limits. A model brings its own section."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, make_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from annotated_types import Ge, Interval, Le, MinLen
from pydantic import BeforeValidator, ValidationError, WrapValidator

from replaycm.acoustics.augmentation import AugmentSettings
from replaycm.acoustics.replay import ReplaySettings
from replaycm.acoustics.stress import CONDITIONS, condition
from replaycm.corpus.options import CorpusOptions
from replaycm.corpus.utterances import SUBSETS
from replaycm.features.definitions import BUILT_IN
from replaycm.models.base import model_kinds, model_module
from replaycm.support.errors import InputError, errors_in
from replaycm.support.sections import Section
from replaycm.support.validation import validated

DEMO = "demo"
NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]*"  # of a stream or a test set
KEYWORDS = ("type", "scale", "normalize", "model", "polarity", "threshold")

Seed = Annotated[int, Ge(0), Le(2**32 - 1)]
Folds = Annotated[int, Ge(2), Le(20)]
DemoCount = Annotated[int, Ge(8), Le(200_000)]


def _not_a_decimal(value: Any) -> Any:
    if isinstance(value, float):  # 1.10 has become 1.1, which may be another experiment
        raise ValueError("It was read as a number: start it with a letter, or quote it in a config file")
    return value


def _one_complaint(value: Any, validate: Callable[[Any], Any]) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise ValueError("Give auto, always, null, or a frequency from 1000") from None


@dataclass(frozen=True)
class CohortSettings(Section):
    size: Annotated[list[Annotated[int, Ge(2), Le(1000)]], MinLen(1)] = field(default_factory=lambda: [30])
    seed: Seed = 0


@dataclass(frozen=True)
class DemoSettings(Section):
    train: DemoCount = 300
    dev: DemoCount = 200
    eval: DemoCount = 400
    seconds: Annotated[float, Interval(ge=0.2, le=600)] = 3.1
    seed: Seed = 0


@dataclass(frozen=True)
class VerificationScores(Section):
    dev: str | None = None
    eval: str | None = None


@dataclass(frozen=True)
class CorpusSettings(Section, CorpusOptions):
    """How to read a corpus: the experiment's own, or one under `tests`."""

    corpus: Annotated[str, MinLen(1)] = ""
    channel: Annotated[int, Ge(1)] | None = None


@dataclass(frozen=True)
class Settings(CorpusSettings):
    corpus: Annotated[str, MinLen(1)] = DEMO
    experiment: Annotated[str | None, BeforeValidator(_not_a_decimal)] = None
    streams: Annotated[list[str], MinLen(1)] = field(default_factory=lambda: ["cqcc", "mfcc", "lfs", "mfs"])
    features: dict[str, dict[str, Any]] = field(default_factory=dict)
    select: str | None = None
    miss_rate: Annotated[float, Interval(gt=0, le=0.5)] | None = None
    cohort: CohortSettings = field(default_factory=CohortSettings)
    tests: dict[str, CorpusSettings] = field(default_factory=dict)
    stress: list[str] = field(default_factory=list)
    augment: AugmentSettings | None = None
    simulate_replay: ReplaySettings | None = None
    seed: Seed = 0
    folds: Folds | None = None
    fold: Annotated[int, Ge(0)] | None = None
    trim: bool = False
    level: bool = False
    band_edge_hz: Annotated[
        Annotated[float, Ge(1000)] | Literal["auto", "always"] | None, WrapValidator(_one_complaint)
    ] = "auto"
    sample_rate: Annotated[int, Ge(8000), Le(96000)] = 16000
    shard_size: Annotated[int, Ge(2), Le(100_000)] | None = None
    cache_tests: bool = True
    check_disk: bool = True
    verification_scores: VerificationScores = field(default_factory=VerificationScores)
    demo: DemoSettings = field(default_factory=DemoSettings)

    @property
    def source(self) -> str:
        """What tells its corpus from another of the same name."""
        return DEMO if self.corpus == DEMO else str(Path(self.corpus).expanduser().resolve())


@cache
def settings_class() -> type[Settings]:
    """`Settings` with a section for each kind of model, under the model's name."""
    sections = {kind: model_module(kind).Settings for kind in model_kinds()}
    fields = [(kind, section, field(default_factory=section)) for kind, section in sections.items()]
    return make_dataclass("Settings", fields, bases=(Settings,), frozen=True)


def load_settings(config: Mapping[str, Any]) -> Settings:
    """Raises `InputError`, naming the setting, for anything misspelt or impossible."""
    settings = _in_lower_case(validated(settings_class(), _without_short_forms(config)))
    _check_test_names(settings)
    if settings.fold is not None and settings.fold >= (settings.folds or 0):
        cure = f"Use 0 to {settings.folds - 1}" if settings.folds else "Set folds to their number"
        raise InputError(f"fold: there is no fold {settings.fold}. {cure}.")
    with errors_in("stress"):
        for name in settings.stress:
            condition(name)
    if settings.augment:
        with errors_in("augment", joint="."):
            settings.augment.check()
    if settings.simulate_replay:
        with errors_in("simulate_replay", joint="."):
            settings.simulate_replay.first_recording.check()
        # Without it, only the spoofs would have added rooms, noise and codecs.
        settings = replace(settings, augment=settings.augment or AugmentSettings())
    if isinstance(edge := settings.band_edge_hz, float) and edge > (highest := 0.48 * settings.sample_rate):
        raise InputError(
            f"band_edge_hz: {edge:g} leaves no room below half the sample rate. Use at most {highest:g}."
        )
    return settings


def _without_short_forms(config: Mapping[str, Any]) -> dict[str, Any]:
    """A test set may be a path alone, and the settings that make audio may be true or false."""
    values = dict(config)
    if isinstance(tests := values.get("tests"), Mapping):
        values["tests"] = {
            name: test if isinstance(test, Mapping) else {"corpus": test}
            for name, test in tests.items()
            if str(test).lower() not in ("none", "null")  # as text, from the command line
        }
    switches: dict[str, tuple[Any, Any]] = {
        "stress": (list(CONDITIONS), []),
        "augment": ({}, None),
        "simulate_replay": ({}, None),
    }
    for name, (if_true, if_false) in switches.items():
        word = str(values.get(name)).lower()
        if word in ("true", "yes", "on", "false", "no", "off", "none", "null"):
            values[name] = if_true if word in ("true", "yes", "on") else if_false
    return values


def _check_test_names(settings: Settings) -> None:
    taken = list(SUBSETS)
    for name, test in settings.tests.items():
        if not re.fullmatch(NAME, name) or name.lower() in taken:
            raise InputError(
                f"tests: {name!r} cannot name a test set. Use letters, digits, _, . and -, and none of "
                f"{', '.join(taken)}."
            )
        if not test.corpus:
            raise InputError(f"tests.{name}.corpus: this setting is required. Add it.")
        taken.append(name.lower())


def _in_lower_case(settings: Settings) -> Settings:
    """People write MFCC and CMS in capitals. Users' own names and paths keep their case."""

    def name_of(name: str) -> str:
        return name.lower() if name.lower() in BUILT_IN else name

    features: dict[str, dict[str, Any]] = {}
    for name, definition in settings.features.items():
        keywords = {
            key: value.lower()
            for key, value in definition.items()
            if key in KEYWORDS and isinstance(value, str)
        }
        features.setdefault(name_of(name), {}).update(definition | keywords)
    is_demo = settings.corpus.lower() == DEMO and not Path(settings.corpus).exists()
    streams = [name_of(name) for name in settings.streams]
    return replace(
        settings,
        corpus=DEMO if is_demo else settings.corpus,
        streams=streams,
        features=features,
        stress=list(dict.fromkeys(map(str.lower, settings.stress))),
    )
