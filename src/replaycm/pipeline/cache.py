"""What a job is given, and reading and writing the small cache files."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from replaycm.support.errors import InputError
from replaycm.support.records import HDF5_ERRORS, Record, open_hdf5, read, to_bytes

CHECKSUMS = ".checksums.json"


class DamagedFileError(InputError):
    def __init__(self, path: Path | str) -> None:
        kind = "folder" if Path(path).is_dir() else "file"
        super().__init__(
            f"The cache {kind} {path} is damaged. Delete it and run again: it will be recomputed."
        )


@dataclass(frozen=True)
class Job:
    """What a stage is given. Inputs are earlier stages' outputs; lists are JSON that the plan wrote."""

    inputs: dict[str, list[str]]
    lists: dict[str, str]
    params: dict[str, Any]
    threads: int = 1

    def records(self, name: str) -> list[Record]:
        return [load(path) for path in self.inputs[name]]

    def record(self, name: str) -> Record:
        (path,) = self.inputs[name]
        return load(path)

    def read_list(self, name: str) -> Any:
        return json.loads(Path(self.lists[name]).read_bytes())


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Turn whatever h5py makes of a damaged file into the cure."""
    try:
        yield
    except (PermissionError, FileNotFoundError):
        raise
    except HDF5_ERRORS:
        raise DamagedFileError(path) from None


def load(path: Path | str) -> Record:
    with reading(path), open_hdf5(Path(path)) as file:
        return read(file)


def save(path: Path, meta: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    path.write_bytes(to_bytes(Record(meta, dict(arrays))))


def save_bundle(path: Path, files: Mapping[str, str | bytes], **meta: Any) -> None:
    """Files for results/NAME, by their path in it. A `summary` among `meta` is printed when the run ends."""
    contents = {
        name: content.encode() if isinstance(content, str) else content for name, content in files.items()
    }
    save(path, meta, {name: np.frombuffer(content, np.uint8) for name, content in contents.items()})


def seal(folder: Path) -> None:
    """Give a cached folder the checksums that the HDF5 files carry within."""
    checksums = {path.name: zlib.crc32(path.read_bytes()) for path in sorted(folder.iterdir())}
    (folder / CHECKSUMS).write_text(json.dumps(checksums))


def check_seal(folder: Path, names: Iterable[str]) -> None:
    try:
        checksums = json.loads((folder / CHECKSUMS).read_bytes())
        if all(zlib.crc32((folder / name).read_bytes()) == checksums[name] for name in names):
            return
    except (FileNotFoundError, KeyError, ValueError):
        pass
    raise DamagedFileError(folder)


def bundle_files(bundle: Record) -> dict[str, bytes]:
    return {name: content.tobytes() for name, content in bundle.arrays.items()}
