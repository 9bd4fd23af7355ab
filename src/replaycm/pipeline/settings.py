"""Every setting of an experiment, with its default and its limits."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from replaycm.features.base import Extractor
from replaycm.features.definitions import BUILT_IN, resolve
from replaycm.pipeline.user_code import GATHERED, with_sources
from replaycm.support.errors import InputError
from replaycm.support.validation import suggestion, validated

MAX_STREAMS = 12
STREAM_NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]*"
MAX_NAME_LETTERS = 220  # the streams' names together make one folder name
DEMO = "demo"
KEYWORDS = ("type", "scale", "normalize", "model", "polarity", "threshold")


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace(",", " ").split()
    return value if isinstance(value, list | tuple) else [value]


def _not_a_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Give a number")
    return value


def _not_a_decimal(value: Any) -> Any:
    if isinstance(value, float):  # 1.10 has become 1.1, which may be another experiment
        raise ValueError("It was read as a number: start it with a letter, or quote it in a config file")
    return value


def _whole(low: int, high: int) -> Any:
    return Field(ge=low, le=high), BeforeValidator(_not_a_truth_value)


Seed = Annotated[int, *_whole(0, 2**32 - 1)]
Candidates = (
    BeforeValidator(_listed),
    Field(min_length=1),
    AfterValidator(lambda values: sorted(set(values))),
)


class _Section:
    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False, "coerce_numbers_to_str": True}


@dataclass(frozen=True)
class GmmSettings(_Section):
    components: Annotated[list[Annotated[int, *_whole(1, 8192)]], *Candidates] = field(
        default_factory=lambda: [64, 128, 256, 512]
    )
    iterations: Annotated[int, *_whole(1, 1000)] = 20
    seed: Seed = 0


@dataclass(frozen=True)
class LinearSettings(_Section):
    shrinkage: Annotated[float, Field(gt=0, le=1)] = 0.05


@dataclass(frozen=True)
class CohortSettings(_Section):
    size: Annotated[list[Annotated[int, *_whole(2, 1000)]], *Candidates] = field(default_factory=lambda: [30])
    seed: Seed = 0


@dataclass(frozen=True)
class DemoSettings(_Section):
    train: Annotated[int, *_whole(8, 200_000)] = 300
    dev: Annotated[int, *_whole(8, 200_000)] = 200
    eval: Annotated[int, *_whole(8, 200_000)] = 400
    seconds: Annotated[float, Field(ge=0.2, le=600)] = 3.1
    seed: Seed = 0


@dataclass(frozen=True)
class VerificationScores(_Section):
    dev: str | None = None
    eval: str | None = None


@dataclass(frozen=True)
class ScoreStream(_Section):
    """Another system's scores: `polarity` is the class that lies above `threshold`."""

    dev: str
    eval: str | None = None
    threshold: float | Literal["dev"] = 0.0
    polarity: Literal["genuine", "spoof"] = "genuine"


@dataclass(frozen=True)
class FeatureStream:
    feature: dict[str, Any]
    classifier: str
    model: GmmSettings | LinearSettings
    frame_count: tuple[float, float] | None


@dataclass(frozen=True)
class Settings(_Section):
    corpus: Annotated[str, Field(min_length=1)] = DEMO
    experiment: Annotated[str | None, BeforeValidator(_not_a_decimal)] = None
    streams: Annotated[list[str], BeforeValidator(_listed), Field(min_length=1)] = field(
        default_factory=lambda: ["cqcc", "mfcc", "lfs", "mfs"]
    )
    features: dict[str, dict[str, Any]] = field(default_factory=dict)
    gmm: GmmSettings = GmmSettings()
    linear: LinearSettings = LinearSettings()
    cohort: CohortSettings = CohortSettings()
    trim: bool = False
    sample_rate: Annotated[int, *_whole(8000, 96000)] = 16000
    shard_size: Annotated[int, *_whole(2, 100_000)] = 1200
    verification_scores: VerificationScores = VerificationScores()
    demo: DemoSettings = DemoSettings()


@dataclass(frozen=True)
class Experiment:
    """Validated settings, and the complete definition of each stream in use, sorted by name."""

    settings: Settings
    streams: dict[str, FeatureStream | ScoreStream]

    @property
    def feature_streams(self) -> dict[str, FeatureStream]:
        return {name: stream for name, stream in self.streams.items() if isinstance(stream, FeatureStream)}

    def resolved(self) -> dict[str, Any]:
        """A config that spells out every setting."""
        definitions = {}
        for name, stream in self.streams.items():
            if isinstance(stream, ScoreStream):
                definitions[name] = {"type": "scores", **asdict(stream)}
            else:
                definitions[name] = {
                    key: value for key, value in stream.feature.items() if key not in GATHERED
                }
                # Only its own changes, so that the shared section still counts when this is edited and rerun.
                shared = asdict(getattr(self.settings, stream.classifier))
                if own := {key: value for key, value in asdict(stream.model).items() if value != shared[key]}:
                    definitions[name][stream.classifier] = own
        return asdict(replace(self.settings, streams=list(self.streams), features=definitions))


def load_experiment(config: Mapping[str, Any]) -> Experiment:
    """Raises `InputError`, naming the setting, for anything misspelt or impossible."""
    settings = _in_lower_case(validated(Settings, _without_empty_sections(config)))
    _check_stream_names(settings)
    # A definition that is not in use is checked too: it is most often a misspelt built-in one.
    defined = {name: _stream(name, settings) for name in sorted({*settings.features, *settings.streams})}
    streams = {name: stream for name, stream in defined.items() if name in settings.streams}
    for name, stream in streams.items():
        if isinstance(stream, FeatureStream) and stream.feature["type"] == "python":
            streams[name] = replace(stream, feature=with_sources(name, stream.feature))
    return Experiment(settings, streams)


def _without_empty_sections(config: Mapping[str, Any]) -> dict[str, Any]:
    """A section whose lines are all commented out reads as null."""
    sections = ("features", "gmm", "linear", "cohort", "verification_scores", "demo")
    kept = {key: value for key, value in config.items() if value is not None or key not in sections}
    if isinstance(kept.get("features"), Mapping):
        kept["features"] = {name: {} if value is None else value for name, value in kept["features"].items()}
    return kept


def _in_lower_case(settings: Settings) -> Settings:
    """The field writes MFCC and CMS in capitals. Users' own names and paths keep their case."""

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
    return replace(settings, corpus=DEMO if is_demo else settings.corpus, streams=streams, features=features)


def _check_stream_names(settings: Settings) -> None:
    names = settings.streams
    if len(names) > MAX_STREAMS:
        raise InputError(
            f"streams: every subset is tried, so the limit is {MAX_STREAMS}, not {len(names)}. Drop some."
        )
    if len("+".join(names)) > MAX_NAME_LETTERS:
        raise InputError(f"streams: the names may have {MAX_NAME_LETTERS} characters together. Shorten them.")
    for position, name in enumerate(names):
        if not re.fullmatch(STREAM_NAME, name):
            raise InputError(f"streams: {name!r} cannot be a name. Use letters, digits, _, . and -.")
        if name.lower() in map(str.lower, names[:position]):
            raise InputError(f"streams: {name} is listed twice. Remove one.")
        if name not in BUILT_IN and name not in settings.features:
            cure = suggestion(name, [*BUILT_IN, *settings.features])
            raise InputError(f"streams: {name} is neither built in nor defined under features. {cure}")


def _stream(name: str, settings: Settings) -> FeatureStream | ScoreStream:
    prefix = f"features.{name}."
    # Inside a mapping given with --config, every value arrives as text.
    definition = {
        key: None if value in ("null", "None") else value
        for key, value in settings.features.get(name, {}).items()
    }
    if definition.get("type") == "scores":
        del definition["type"]
        return validated(ScoreStream, definition, prefix=prefix)
    changes = {kind: definition.pop(kind) for kind in ("gmm", "linear") if kind in definition}
    feature = resolve(name, definition, settings.sample_rate)
    typed = Extractor(feature, settings.sample_rate).settings
    classifier = typed.classifier
    own = changes.pop(classifier, {})
    for other in changes:
        raise InputError(f"{prefix}{other}: this stream's classifier is {classifier}. Remove the setting.")
    if not isinstance(own, dict):
        raise InputError(
            f"{prefix}{classifier}: give a mapping of settings, as for {classifier} at the top level."
        )
    shared = getattr(settings, classifier)
    model = validated(type(shared), {**asdict(shared), **own}, prefix=f"{prefix}{classifier}.")
    return FeatureStream(feature, classifier, model, typed.frame_count(settings.sample_rate))
