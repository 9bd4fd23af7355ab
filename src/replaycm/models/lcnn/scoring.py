"""A trained light CNN in NumPy, so that scoring and detectors need no PyTorch."""

from collections.abc import Mapping
from itertools import count, takewhile

import numpy as np
from numpy.lib.stride_tricks import as_strided

from replaycm.models.lcnn.crops import Scaling

PIECE_FRAMES = 256  # a longer utterance goes through the early blocks in pieces, which bounds the memory
PATCH_VALUES = 2**16  # at a time, so that they stay in the processor's cache


class _Block:
    """Maps are (frames, dimensions, channels)."""

    def __init__(self, arrays: Mapping[str, np.ndarray], place: str) -> None:
        self.weights, self.bias, self.gain, self.shift, self.pool = (
            arrays[f"{place}.{name}"] for name in ("weights", "bias", "gain", "shift", "pool")
        )
        self.parameters = self.weights.size + self.bias.size + 2 * self.gain.size
        # The channels' two halves apart, so that their maximum runs over unbroken memory.
        self._halves = np.array(np.split(self.weights.reshape(-1, len(self.bias)), 2, axis=1))

    def __call__(self, maps: np.ndarray) -> np.ndarray:
        frames, dimensions, channels = maps.shape
        length, width = self.weights.shape[:2]
        padded = np.zeros((frames + length - 1, dimensions + width - 1, channels), np.float32)
        padded[length // 2 :][:frames, width // 2 :][:, :dimensions] = maps
        frame, dimension, channel = padded.strides
        shape = frames, dimensions, length, width * channels
        patches = as_strided(padded, shape, (frame, dimension, frame, channel), writeable=False)

        # Vectors repeated along the dimensions: NumPy is slow with an inner loop of a few channels.
        bias, gain, shift = (
            np.tile(values, dimensions) for values in (self.bias.reshape(2, 1, -1), self.gain, self.shift)
        )
        largest, step = np.empty((frames, len(gain)), np.float32), max(1, PATCH_VALUES // patches[0].size)
        for first in range(0, frames, step):
            rows = patches[first : first + step].reshape(-1, self._halves.shape[1])
            halves = (rows @ self._halves).reshape(2, -1, len(gain)) + bias
            np.maximum(halves[0], halves[1], out=largest[first:][:step])
        pooled = self._pooled(largest.reshape(frames, dimensions, -1))
        flat, used = pooled.reshape(len(pooled), -1), slice(pooled[0].size)
        return (flat * gain[used] + shift[used]).reshape(pooled.shape)

    def _pooled(self, maps: np.ndarray) -> np.ndarray:
        for axis, size in enumerate(self.pool.tolist()):
            maps = maps.swapaxes(0, axis)
            largest = maps[::size].copy(order="K") if size > 1 else maps
            for rest in (maps[offset::size] for offset in range(1, size)):
                np.maximum(largest[: len(rest)], rest, out=largest[: len(rest)])
            maps = largest.swapaxes(0, axis)
        return maps


def _blocks(arrays: Mapping[str, np.ndarray], group: str) -> list[_Block]:
    places = takewhile(
        lambda place: f"{place}.weights" in arrays, (f"{group}.{number}" for number in count())
    )
    return [_Block(arrays, place) for place in places]


def _through(blocks: list[_Block], maps: np.ndarray) -> np.ndarray:
    for block in blocks:
        maps = block(maps)
    return maps


class Model:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.scaling, self.crop_frames = (
            Scaling(arrays["centre"], arrays["gain"]),
            int(arrays["crop_frames"][0]),
        )
        self.early, self.late = _blocks(arrays, "early"), _blocks(arrays, "late")
        self.dense = [
            arrays[f"{layer}_{part}"] for layer in ("hidden", "output") for part in ("weights", "bias")
        ]
        self.parameters = sum(block.parameters for block in self.early + self.late)
        self.parameters += sum(values.size for values in self.dense)

    def score(self, frames: np.ndarray) -> float:
        """An utterance shorter than a crop is repeated, as in training."""
        frames = np.resize(self.scaling(frames), (max(len(frames), self.crop_frames), frames.shape[1]))
        pieces = np.array_split(frames[..., None], -(-len(frames) // PIECE_FRAMES))
        mean = np.mean([_through(self.early, piece).mean(axis=0) for piece in pieces], axis=0)
        hidden_weights, hidden_bias, output_weights, output_bias = self.dense
        # One row, unless it was trained on crops of the dimensions: then one a place, to be averaged.
        pooled = _through(self.late, mean[None]).reshape(-1, len(hidden_weights)).mean(axis=0)
        hidden = (pooled @ hidden_weights + hidden_bias).reshape(2, -1).max(axis=0)
        return float(hidden @ output_weights + output_bias[0])

    def multiply_adds(self, frames: int) -> int:
        places, total = np.array([max(frames, self.crop_frames), len(self.scaling.centre)]), 0
        for blocks in (self.early, self.late):
            for block in blocks:
                total += int(places.prod()) * block.weights.size
                places = -(-places // block.pool)
            places[0] = 1
        return total + sum(weights.size for weights in self.dense[::2])
