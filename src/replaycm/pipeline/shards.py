"""A feature shard: one HDF5 matrix of `frames`, with the `offsets` at which its utterances start."""

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from replaycm.pipeline.cache import reading

CHUNK_VALUES = 2**16
CHUNK_CACHE_BYTES = 2**22


class _PatientFile(io.FileIO):
    """Keeps a failed write from HDF5, which crashes on one, until `check` or the end of the block."""

    _failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        try:
            while rest:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self._failure = error
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self._failure = error
            return size or 0

    def check(self) -> None:
        if self._failure:
            raise self._failure

    def __exit__(self, *error: Any) -> None:
        self.close()
        self.check()


def write_shard(path: Path, ids: Sequence[str], utterances: Iterable[np.ndarray]) -> None:
    """Write utterances as they come, so that memory does not grow with the shard."""
    offsets = [0]
    with (
        _PatientFile(path, "w+") as stream,
        h5py.File(stream, "w", libver="v110", rdcc_nbytes=CHUNK_CACHE_BYTES) as file,
    ):
        matrix = None
        for frames in utterances:
            width = frames.shape[1]
            if matrix is None:
                chunks = (max(1, CHUNK_VALUES // width), width)
                matrix = file.create_dataset(
                    "frames", (0, width), np.float32, maxshape=(None, width), chunks=chunks, fletcher32=True
                )
            offsets.append(offsets[-1] + len(frames))
            matrix.resize((offsets[-1], width))
            matrix[offsets[-2] :] = frames
            stream.check()
        file.create_dataset("offsets", data=offsets, fletcher32=True)
        file.create_dataset("utterances", data=np.array([name.encode() for name in ids]), fletcher32=True)


class Shard:
    def __init__(self, path: str) -> None:
        self.path = path
        with reading(path):
            file = h5py.File(path, "r", locking=False, rdcc_nbytes=CHUNK_CACHE_BYTES)
            self._frames, self.offsets = file["frames"], file["offsets"][()]

    def read(self, start: int, stop: int) -> np.ndarray:
        with reading(self.path):
            return self._frames[start:stop]

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self.read, self.offsets[:-1], self.offsets[1:])


class SelectedFrames:
    """The frames of some of the shards' utterances, sliced like one array but read on demand."""

    def __init__(self, paths: Sequence[str], selected: np.ndarray) -> None:
        self._shard = lru_cache(maxsize=4)(lambda number: Shard(paths[number]))
        spans = []
        for number in range(len(paths)):
            offsets = self._shard(number).offsets
            spans.append(np.column_stack([np.full(len(offsets) - 1, number), offsets[:-1], offsets[1:]]))
        self._spans = np.concatenate(spans)[selected]
        self._starts = np.r_[0, np.cumsum(self._spans[:, 2] - self._spans[:, 1])]

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, rows: slice) -> np.ndarray:
        start, stop, _ = rows.indices(len(self))
        result = None
        for index in range(
            np.searchsorted(self._starts, start, "right") - 1, np.searchsorted(self._starts, stop)
        ):
            number, first, _ = self._spans[index].tolist()
            begin, end = max(start, self._starts[index]), min(stop, self._starts[index + 1])
            shift = first - self._starts[index]
            frames = self._shard(number).read(begin + shift, end + shift)
            if result is None:
                result = np.empty((stop - start, frames.shape[1]), np.float32)
            result[begin - start : end - start] = frames
        assert result is not None
        return result
