"""What a transform is, and how several are combined.

A transform is a small frozen object that holds ranges. Each call draws from them with the generator that it
is given, so the same generator gives the same room or device. It returns float32 and never alters its input.
"""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

T = TypeVar("T")
Signal = NDArray[np.float32]
Range = float | tuple[float, float]  # a fixed value, or the lowest and highest to draw


class Transform(Protocol):
    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal: ...


def apply(chain: Iterable[Transform], samples: Signal, sample_rate: int, rng: Generator) -> Signal:
    """Pass mono samples through each transform in turn."""
    samples = np.asarray(samples, dtype=np.float32)
    for transform in chain:
        samples = transform(samples, sample_rate, rng)
    return samples


@dataclass(frozen=True)
class Sometimes:
    probability: float
    transform: Transform

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        return self.transform(samples, sample_rate, rng) if rng.random() < self.probability else samples


@dataclass(frozen=True)
class OneOf:
    transforms: Sequence[Transform]

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        return pick(self.transforms, rng)(samples, sample_rate, rng)


def generator(*names: str | int) -> Generator:
    """Random numbers that depend on these names alone, in any process."""
    text = ascii([str(name) for name in names])
    return np.random.default_rng(int.from_bytes(hashlib.sha256(text.encode()).digest()[:16]))


def pick(choices: Sequence[T], rng: Generator) -> T:
    return choices[int(rng.integers(len(choices)))]


def draw(values: Range, rng: Generator) -> float:
    return float(rng.uniform(*values) if isinstance(values, tuple) else values)


def draw_log(values: Range, rng: Generator) -> float:
    """For frequencies and rates, where each octave should be as likely as the next."""
    if isinstance(values, tuple):
        return math.exp(rng.uniform(math.log(values[0]), math.log(values[1])))
    return float(values)
