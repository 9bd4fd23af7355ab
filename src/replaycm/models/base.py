"""The interface that every model follows, and how one is found.

Each module or package here that defines these three names is a kind of model, under its own name:

- `Settings`, a frozen dataclass derived from `ModelSettings`;
- `fit(genuine, spoof, settings, threads)`, from two `Utterances` to named arrays;
- `Model(arrays)`, whose `score(frames)` is one utterance's log-likelihood ratio.

If its settings say that it `stops_on_dev`, `fit` also gets `dev`, the same two classes of that subset, and
`checkpoint`, a path whose file outlasts a kill and is removed once the model is stored.

One that draws random numbers has a setting `seed`, by which a study repeats it.

A kind is imported only when it is used, so a linear stream neither loads Numba nor is retrained after an edit
to the GMM.
"""

import pkgutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from replaycm.support.errors import InputError
from replaycm.support.sections import Section


class Utterances(Protocol):
    """One class's training frames, read on demand: a slice of all of them, or an utterance at a time."""

    @property
    def lengths(self) -> np.ndarray: ...
    def __len__(self) -> int: ...
    def __getitem__(self, rows: slice, /) -> np.ndarray: ...
    def __iter__(self) -> Iterator[np.ndarray]: ...


class Model(Protocol):
    def score(self, frames: np.ndarray) -> float: ...


class TooLittleDataError(InputError):
    """Train cannot support this candidate. A stream goes on without it, if it has others."""


class TrainingNeeds(NamedTuple):
    seconds: float
    megabytes: float
    threads: int = 1
    gpus: int = 0


@dataclass(frozen=True)
class ModelSettings(Section):
    stops_on_dev: ClassVar[bool] = False

    def check(self) -> None:
        """Raise `InputError` if this installation cannot train it."""

    def candidates(self) -> list[Self]:
        """The models to train, smallest first. The one with the lowest dev EER is kept."""
        return [self]

    def reseeded(self, offset: int) -> Self:
        """With the experiment's `seed` added to its own, if it has one."""
        own: Any = self
        return replace(own, seed=(own.seed + offset) % 2**32) if hasattr(self, "seed") else self

    @property
    def size(self) -> int | None:
        """What tells a candidate from the others, such as a GMM's number of components."""
        return None

    @property
    def passes(self) -> int:
        """How often training goes through the frames. With `size`, it sets a cluster job's run time."""
        return 1

    @property
    def needs(self) -> TrainingNeeds | None:
        """In place of those two, for a model whose cost follows its settings and not the size of train."""
        return None


def model_module(kind: str) -> ModuleType:
    if kind not in model_kinds():
        raise InputError(f"There is no model {kind!r}. Upgrade replaycm.")
    return import_module(f"replaycm.models.{kind}")


def model_kinds() -> list[str]:
    return [
        module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name != "base"
    ]


def load_classifier(kind: str, arrays: Mapping[str, np.ndarray]) -> Model:
    return model_module(kind).Model(arrays)


def has_several_frames(*classes: Utterances) -> bool:
    """Whether a model of one vector an utterance must pool this feature's frames."""
    return any(utterances.lengths.max() > 1 for utterances in classes)


def as_vector(frames: np.ndarray, *, pooled: bool) -> np.ndarray:
    """An utterance's one row or, if `pooled`, the mean and the deviation of each column over its frames."""
    if pooled:
        return np.concatenate([frames.mean(axis=0, dtype=np.float64), frames.std(axis=0, dtype=np.float64)])
    if len(frames) > 1:
        raise InputError(
            f"The feature has shape {frames.shape} here, but gave one vector an utterance in training. "
            "Return the same kind every time."
        )
    return frames[0]
