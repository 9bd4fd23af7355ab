"""A model's size, and how much arithmetic it scores with. Counted, since times never repeat."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class ModelCost:
    """A figure is None where the model does not tell it."""

    kind: str
    parameters: int | None = None
    multiply_adds: int | None = None  # for all of dev's recordings

    @classmethod
    def of(cls, kind: str, model: object, frame_counts: Iterable[int]) -> Self:
        parameters, count = getattr(model, "parameters", None), getattr(model, "multiply_adds", None)
        return cls(
            kind,
            None if parameters is None or callable(parameters) else int(parameters),  # PyTorch's is a method
            None if count is None else sum(int(count(frames)) for frames in frame_counts),
        )
