"""Batches of random crops, from frames that need not fit in memory."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from replaycm.models.base import Utterances

IN_MEMORY_BYTES = 2**28  # of each class; more frames than this are read from the shards, crop by crop
BLOCK_BYTES = 2**25  # of crops that are read together, in the shards' order
LIMIT = 100  # deviations; also keeps a wild value within half precision


class Scaling(NamedTuple):
    """Gives each column of train a mean of 0 and a deviation of 1."""

    centre: np.ndarray
    gain: np.ndarray

    @classmethod
    def of(cls, *classes: Utterances) -> Self:
        origin = classes[0][:1][0].astype(np.float64)  # keeps the squares from cancelling
        sums = np.zeros((2, len(origin)))
        for frames in (frames - origin for utterances in classes for frames in utterances):
            sums += frames.sum(axis=0), np.square(frames).sum(axis=0)
        mean, square = sums / sum(map(len, classes))
        spread = np.sqrt(np.maximum(square - mean**2, 0))
        spread[spread <= 1e-6 * np.abs(origin + mean)] = np.inf  # a constant column
        return cls((origin + mean).astype(np.float32), (1 / spread).astype(np.float32))

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        return np.clip((frames - self.centre) * self.gain, -LIMIT, LIMIT)


class Crops:
    """Of one class. Every utterance is as likely as any other, and one shorter than a crop is repeated."""

    def __init__(
        self, utterances: Utterances, scaling: Scaling, shape: tuple[int, int], *, keep: bool = True
    ) -> None:
        self._utterances, self._scaling, self.shape = utterances, scaling, shape
        self._width = len(scaling.centre)
        self._starts = np.cumsum(utterances.lengths) - utterances.lengths
        self._kept = None
        if keep and 2 * len(utterances) * self._width <= IN_MEMORY_BYTES:
            self._kept = np.empty((len(utterances), self._width), np.float16)
            for start, own in zip(self._starts, utterances, strict=True):
                self._kept[start : start + len(own)] = scaling(own)

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """(count, frames, dimensions), in half precision, and the same whether frames are kept or read."""
        chosen = rng.integers(len(self._starts), size=count)
        whole = self._utterances.lengths[chosen]
        lengths = np.minimum(whole, self.shape[0])
        starts = self._starts[chosen] + rng.integers(whole - lengths + 1)
        columns = rng.integers(self._width - self.shape[1] + 1, size=count)
        crops = np.empty((count, *self.shape), np.float16)
        for crop in np.argsort(starts):
            rows = slice(starts[crop], starts[crop] + lengths[crop])
            frames = self._scaling(self._utterances[rows]) if self._kept is None else self._kept[rows]
            crops[crop] = np.resize(frames[:, columns[crop] :][:, : self.shape[1]], self.shape)
        return crops


def batches(
    genuine: Crops, spoof: Crops, count: int, size: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """`count` batches of `size` crops, of which the first half is genuine."""
    at_once = max(1, BLOCK_BYTES // (2 * size * int(np.prod(genuine.shape))))
    for first in range(0, count, at_once):
        now = min(at_once, count - first)
        halves = [
            crops.draw(now * size // 2, rng).reshape(now, -1, *crops.shape) for crops in (genuine, spoof)
        ]
        yield from map(np.concatenate, zip(*halves, strict=True))
