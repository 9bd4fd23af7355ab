"""Reading and writing what stages exchange: dataclasses, each in an HDF5 file with a checksum."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from replaycm.support import records
from replaycm.support.errors import InputError
from replaycm.support.serialising import Arrays, restored, to_json

T = TypeVar("T")
CHECKSUMS = ".checksums.json"


class DamagedFileError(InputError):
    pass


@dataclass(frozen=True)
class Bundle:
    """Files for results/NAME, by their path in it, and what to print about them when the run ends."""

    files: dict[str, bytes]
    summary: str = ""
    notices: list[str] = field(default_factory=list)  # those in the summary, for a study to gather


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever h5py makes of a damaged file into the cure."""
    try:
        yield
    except (PermissionError, FileNotFoundError):
        raise
    except records.HDF5_ERRORS:
        raise DamagedFileError(
            f"The cache {'folder' if path.is_dir() else 'file'} {path} is damaged. Delete it and run again: "
            "it will be recomputed."
        ) from None


def load(kind: type[T], path: Path) -> T:
    """A stage's output, or one of the JSON lists that planning writes."""
    if path.suffix == ".json":
        return restored(kind, json.loads(path.read_bytes()), {})
    with reading(path), records.open_hdf5(path) as file:
        plain, arrays = records.read(file)
    return restored(kind, plain, arrays)


def save(path: Path, record: Any) -> None:
    arrays: Arrays = {}
    plain = json.loads(to_json(record, arrays))
    records.write(path, records.Record(plain, arrays))


def seal(folder: Path) -> None:
    """Give a cached folder the checksums that HDF5 files carry within."""
    (folder / CHECKSUMS).write_text(json.dumps(_checksums(folder)))


def check_seal(folder: Path) -> None:
    with reading(folder):
        if not (folder / CHECKSUMS).exists() or json.loads((folder / CHECKSUMS).read_bytes()) != _checksums(
            folder
        ):
            raise ValueError("the checksums do not match")


def _checksums(folder: Path) -> dict[str, int]:
    return {path.name: zlib.crc32(path.read_bytes()) for path in sorted(folder.glob("[!.]*"))}
