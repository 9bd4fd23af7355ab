"""The HDF5 form of small cache files and of detectors: JSON and named arrays under one checksum."""

import hashlib
import io
import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import h5py
import numpy as np

# What h5py raises on a damaged file depends on where the damage is.
HDF5_ERRORS = (OSError, KeyError, ValueError, RuntimeError, TypeError)


class Record(NamedTuple):
    meta: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def below(self, prefix: str) -> dict[str, np.ndarray]:
        """The arrays whose names start so, by the rest of their names."""
        return {
            name.removeprefix(prefix): one for name, one in self.arrays.items() if name.startswith(prefix)
        }


class LateFailingFile(io.FileIO):
    """HDF5 crashes when a write fails, as on a full disk. This file hides the error, and raises it later."""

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


def _checksum(datasets: Mapping[str, np.ndarray]) -> np.ndarray:
    digest = hashlib.sha256()
    for name in sorted(datasets):
        digest.update(name.encode())
        digest.update(np.ravel(datasets[name]).view(np.uint8).data)
    return np.frombuffer(digest.digest(), np.uint8)


def to_bytes(record: Record, **attributes: int) -> bytes:
    _write(buffer := io.BytesIO(), record, attributes)
    return buffer.getvalue()


def write(path: Path, record: Record) -> None:
    with LateFailingFile(path, "w+") as stream:
        _write(stream, record, {})


def _write(stream: io.IOBase, record: Record, attributes: Mapping[str, int]) -> None:
    datasets = {"meta": np.frombuffer(json.dumps(record.meta).encode(), np.uint8)}
    datasets |= {f"arrays/{name}": np.ascontiguousarray(values) for name, values in record.arrays.items()}
    with h5py.File(stream, "w", libver="v110") as file:  # this version also checksums HDF5's own structures
        file.attrs.update(attributes)
        for group in sorted(
            {str(parent) for name in datasets for parent in PurePosixPath(name).parents[:-1]}
        ):
            file.create_group(group)  # those that HDF5 makes on the way carry the time
        for name, values in {**datasets, "sha256": _checksum(datasets)}.items():
            file[name] = values


def open_hdf5(path: Path) -> h5py.File:
    # Files never change once they have their name, and many cluster file systems have no locks.
    return h5py.File(path, "r", locking=False)


def read(file: h5py.File) -> Record:
    """Raises one of `HDF5_ERRORS` if the file is damaged."""
    datasets: dict[str, np.ndarray] = {}
    file.visititems(
        lambda name, item: datasets.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None
    )
    if not np.array_equal(datasets.pop("sha256"), _checksum(datasets)):
        raise ValueError("the checksum does not match")
    meta = json.loads(datasets.pop("meta").tobytes())
    return Record(meta, {name.removeprefix("arrays/"): values for name, values in datasets.items()})
