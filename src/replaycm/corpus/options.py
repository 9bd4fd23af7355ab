"""How to read a corpus: the fields here are settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from replaycm.corpus.vocabulary import plain_labels
from replaycm.support.errors import InputError

_STRICT = {"extra": "forbid", "allow_inf_nan": False}


def _as_text(labels: Any) -> Any:
    return plain_labels(labels) if isinstance(labels, Mapping) else labels


@dataclass(frozen=True)
class Split:
    """The shares of the speakers, or files, that go to dev and eval where a corpus does not say."""

    __pydantic_config__: ClassVar = _STRICT

    seed: Annotated[int, Field(ge=0, le=2**32 - 1)] = 0
    dev: Annotated[float, Field(gt=0, lt=1)] = 0.2
    eval: Annotated[float, Field(ge=0, lt=1)] = 0.2

    def __post_init__(self) -> None:
        if self.dev + self.eval >= 1:
            raise InputError("The dev and eval shares leave nothing for train; make their sum less than 1")


@dataclass(frozen=True)
class CorpusOptions:
    """`labels` maps a user's labels or class folders to genuine or spoof. `phase` is for ASVspoof 2021."""

    __pydantic_config__: ClassVar = _STRICT

    labels: Annotated[dict[str, str], BeforeValidator(_as_text)] = field(default_factory=dict)
    split: Split = Split()
    phase: Literal["eval", "progress", "hidden"] = "eval"
