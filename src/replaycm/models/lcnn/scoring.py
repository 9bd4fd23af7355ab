"""A trained light CNN in NumPy, so that scoring and detectors need no PyTorch."""

from collections.abc import Mapping
from itertools import count, takewhile

import numpy as np
from numpy.lib.stride_tricks import as_strided

from replaycm.models.lcnn.crops import Scaling

CROPS_A_PIECE = 8  # a longer utterance is scored in pieces, which bounds the memory


class _Block:
    """Maps are (frames, dimensions, channels)."""

    def __init__(self, arrays: Mapping[str, np.ndarray], prefix: str) -> None:
        self.weights, self.bias, steps, self.gain, self.shift = (
            arrays[prefix + name] for name in ("weights", "bias", "steps", "gain", "shift")
        )
        self.stride, self.pool = steps.tolist()
        # A product for each half of the channels, so that their maximum runs over unbroken memory.
        self.halves = [half.copy() for half in np.split(self.weights.reshape(-1, len(self.bias)), 2, axis=1)]

    def __call__(self, maps: np.ndarray) -> np.ndarray:
        frames, dimensions, channels = maps.shape
        length, width = self.weights.shape[:2]
        padded = np.zeros((frames + length - 1, dimensions + width - 1, channels), np.float32)
        padded[length // 2 :][:frames, width // 2 :][:, :dimensions] = maps
        places = [-(-size // step) for size, step in zip((frames, dimensions), self.stride, strict=True)]
        frame, dimension, channel = padded.strides
        strides = frame * self.stride[0], dimension * self.stride[1], frame, channel
        patches = as_strided(padded, (*places, length, width * channels), strides, writeable=False)
        patches = patches.reshape(places[0] * places[1], -1)
        first, second = (
            self._pooled((patches @ weights).reshape(*places, -1)) + bias
            for weights, bias in zip(self.halves, self.bias.reshape(2, -1), strict=True)
        )
        return np.maximum(first, second) * self.gain + self.shift

    def _pooled(self, maps: np.ndarray) -> np.ndarray:
        for axis, size in enumerate(self.pool):
            maps = maps.swapaxes(0, axis)
            largest = maps[::size].copy(order="K")
            for rest in (maps[offset::size] for offset in range(1, size)):
                np.maximum(largest[: len(rest)], rest, out=largest[: len(rest)])
            maps = largest.swapaxes(0, axis)
        return maps


class Model:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays, self.scaling = arrays, Scaling(arrays["centre"], arrays["gain"])
        self.crop_frames = int(arrays["crop_frames"][0])
        prefixes = takewhile(lambda prefix: f"{prefix}weights" in arrays, map("block_{}_".format, count()))
        self.blocks = [_Block(arrays, prefix) for prefix in prefixes]
        learnt = (name for name in arrays if name.startswith(("block", "hidden", "output")))
        self.parameters = sum(arrays[name].size for name in learnt if not name.endswith("steps"))

    def score(self, frames: np.ndarray) -> float:
        """One shorter than a crop is repeated, as in training."""
        frames = self.scaling(frames)
        frames = np.resize(frames, (max(len(frames), self.crop_frames), frames.shape[1]))
        pieces = np.array_split(frames, -(-len(frames) // (CROPS_A_PIECE * self.crop_frames)))
        pooled = np.mean([self._pooled(piece) for piece in pieces], axis=0)
        hidden = pooled @ self.arrays["hidden_weights"] + self.arrays["hidden_bias"]
        output = hidden.reshape(2, -1).max(axis=0) @ self.arrays["output_weights"]
        return float(output + self.arrays["output_bias"][0])

    def _pooled(self, frames: np.ndarray) -> np.ndarray:
        mean = frames.mean(axis=0)
        maps = np.stack([frames - mean, np.broadcast_to(2 * mean, frames.shape)], axis=-1)
        for block in self.blocks:
            maps = block(maps)
        return maps.mean(axis=0).ravel()

    def multiply_adds(self, frames: int) -> int:
        places, total = np.array([max(frames, self.crop_frames), len(self.scaling.centre)]), 0
        for block in self.blocks:
            places = -(-places // block.stride)
            total += int(places.prod()) * block.weights.size
            places = -(-places // block.pool)
        return total + self.arrays["hidden_weights"].size + self.arrays["output_weights"].size
