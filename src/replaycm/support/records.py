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


def _checksum(datasets: Mapping[str, np.ndarray]) -> np.ndarray:
    digest = hashlib.sha256()
    for name in sorted(datasets):
        digest.update(name.encode() + datasets[name].tobytes())
    return np.frombuffer(digest.digest(), np.uint8)


def to_bytes(record: Record, **attributes: int) -> bytes:
    """Built in memory: HDF5 does not recover cleanly from a full disk, and a plain write does."""
    datasets = {"meta": np.frombuffer(json.dumps(record.meta).encode(), np.uint8)}
    datasets |= {f"arrays/{name}": np.ascontiguousarray(values) for name, values in record.arrays.items()}
    buffer = io.BytesIO()
    with h5py.File(buffer, "w", libver="v110") as file:  # this version also checksums HDF5's own structures
        file.attrs.update(attributes)
        for group in sorted(
            {str(parent) for name in datasets for parent in PurePosixPath(name).parents[:-1]}
        ):
            file.create_group(group)  # those that HDF5 makes on the way carry the time
        for name, values in {**datasets, "sha256": _checksum(datasets)}.items():
            file[name] = values
    return buffer.getvalue()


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
