"""Which frames a pass reads: all of them, or a random share that is spread evenly over them."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple, Protocol

import numpy as np

CHUNK_FRAMES = 8192
FEWEST_CHUNKS = 256  # neighbouring frames are alike, so a sample comes from this many places, if there are


class Frames(Protocol):
    """An array of frames, or anything that reads a slice of them from disk."""

    def __len__(self) -> int: ...
    def __getitem__(self, rows: slice, /) -> np.ndarray: ...


class Part(NamedTuple):
    """Some rows of the chunk that begins at `start`."""

    start: int
    rows: np.ndarray | slice

    def of(self, frames: Frames) -> np.ndarray:
        return frames[self.start : self.start + CHUNK_FRAMES][self.rows]


def everything(total: int) -> Iterator[Part]:
    return (Part(start, slice(None)) for start in range(0, total, CHUNK_FRAMES))


def sample(total: int, share: float, rng: np.random.Generator) -> Iterator[Part]:
    """About that share of `total` frames. Of a large corpus, most chunks are not read at all."""
    if share == 1:
        yield from everything(total)
        return
    chunks = ceil(total / CHUNK_FRAMES)
    read = min(chunks, max(FEWEST_CHUNKS, ceil(share * chunks)))
    for start in CHUNK_FRAMES * _spread(chunks, read, rng):
        length = min(CHUNK_FRAMES, total - start)
        yield Part(start, _spread(length, min(length, ceil(length * share * chunks / read)), rng))


def _spread(total: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """One random number from each of `count` equal stretches of `range(total)`."""
    edges = np.arange(count + 1) * total // count
    return edges[:-1] + (rng.random(count) * np.diff(edges)).astype(int)
