"""A shard's audio or features: one HDF5 matrix of `frames`, with the `offsets` at which its utterances start.

Audio is stored as frames of one value.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np

from replaycm.pipeline.cache import reading
from replaycm.support.records import LateFailingFile
from replaycm.support.serialising import restored, to_json

T = TypeVar("T")
CHUNK_VALUES = 2**16
CHUNK_CACHE_BYTES = 2**22
OPEN_SHARDS = 20  # with folds, neighbouring ids lie in one shard of each part


def write_shard(path: Path, utterances: Iterable[tuple[str, np.ndarray]], notes: Any = None) -> None:
    """Write each id's frames as they come, so that memory does not grow with the shard.

    `notes` is a record to keep beside them. It is written last, so making the utterances may fill it.
    """
    ids, offsets = [], [0]
    with (
        LateFailingFile(path, "w+") as stream,
        h5py.File(stream, "w", libver="v110", rdcc_nbytes=CHUNK_CACHE_BYTES) as file,
    ):
        matrix = None
        for name, frames in utterances:
            width = frames.shape[1]
            if matrix is None:
                chunks = (max(1, CHUNK_VALUES // width), width)
                matrix = file.create_dataset(
                    "frames", (0, width), np.float32, maxshape=(None, width), chunks=chunks, fletcher32=True
                )
            ids.append(name)
            offsets.append(offsets[-1] + len(frames))
            matrix.resize((offsets[-1], width))
            matrix[offsets[-2] :] = frames
            stream.check()
        file.create_dataset("offsets", data=offsets, fletcher32=True)
        for name, value in (("utterances", ids), ("notes", notes)):
            file.create_dataset(name, data=np.frombuffer(to_json(value).encode(), np.uint8), fletcher32=True)


class ShardFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        with reading(path):
            self._file = h5py.File(path, "r", locking=False, rdcc_nbytes=CHUNK_CACHE_BYTES)
            self.offsets = self._file["offsets"][()]
            self.ids: list[str] = json.loads(self._file["utterances"][()].tobytes())
            self._frames = self._file["frames"] if self.ids else np.zeros(0)

    def notes(self, kind: type[T]) -> T:
        with reading(self.path):
            return restored(kind, json.loads(self._file["notes"][()].tobytes()), {})

    def read(self, start: int, stop: int) -> np.ndarray:
        with reading(self.path):
            return self._frames[start:stop]

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(self.read, self.offsets[:-1], self.offsets[1:])


class SelectedFrames:
    """The frames of some utterances, in the order of `ids`: sliced like one array, but read on demand."""

    def __init__(self, paths: Sequence[Path], ids: Iterable[str]) -> None:
        self._shard: Callable[[int], ShardFile] = lru_cache(maxsize=OPEN_SHARDS)(
            lambda number: ShardFile(paths[number])
        )
        places = {}
        for number in range(len(paths)):
            shard = self._shard(number)
            for name, first, end in zip(
                shard.ids, shard.offsets.tolist(), shard.offsets[1:].tolist(), strict=False
            ):
                places[name] = number, first, end
        self._places = np.array([places[name] for name in ids])
        self.lengths = self._places[:, 2] - self._places[:, 1]
        self._starts = np.r_[0, np.cumsum(self.lengths)]

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self._shard(number).read(first, end) for number, first, end in self._places.tolist())

    def __getitem__(self, rows: slice) -> np.ndarray:
        start, stop, _ = rows.indices(len(self))
        result = None
        for index in range(
            np.searchsorted(self._starts, start, "right") - 1, np.searchsorted(self._starts, stop)
        ):
            number, first, _ = self._places[index].tolist()
            begin, end = max(start, self._starts[index]), min(stop, self._starts[index + 1])
            shift = first - self._starts[index]
            frames = self._shard(number).read(begin + shift, end + shift)
            if result is None:
                result = np.empty((stop - start, frames.shape[1]), np.float32)
            result[begin - start : end - start] = frames
        assert result is not None
        return result
