"""What tells one run of a study from another."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class RunKey:
    values: dict[str, Any]  # of the varied settings, by their dotted names
    seed: int = 0
    fold: int = 0


def value_text(value: Any) -> str:
    """As a config would have it."""
    return (
        value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False, default=str).replace('"', "")
    )


def described(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value_text(value)}" for name, value in values.items())


def size_text(combinations: int, seeds: int, folds: int) -> str:
    counts = {"combinations": combinations, "seeds": seeds, "folds": folds}
    factors = ", ".join(f"{count:,} {unit}" for unit, count in counts.items() if count > 1)
    return f"{combinations * seeds * folds:,} runs ({factors})" if factors else "1 run"


def by_combination(runs: Iterable[tuple[RunKey, T]]) -> list[list[T]]:
    """The seeds and folds of each combination together, in the study's order."""
    return [[run for _, run in group] for _, group in groupby(runs, lambda run: run[0].values)]
