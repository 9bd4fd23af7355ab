"""What results/NAME records about itself: which files the workflow wrote there, and from what."""

import json
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any, Self

from replaycm.support.digests import file_digest
from replaycm.support.errors import InputError

MANIFEST = "manifest.json"
PLANNED = ".planned.json"  # the latest run's, finished or not
SETTINGS = "settings.yaml"


@dataclass
class Manifest:
    key: str = ""  # changes with anything that a published file depends on
    corpus: str = ""
    libraries: dict[str, str] = field(default_factory=dict)
    tools: dict[str, str] = field(default_factory=dict)
    files: dict[str, list[str]] = field(default_factory=dict)  # by the cached bundle that they came from
    sha256: dict[str, str] = field(default_factory=dict)  # by file; release 0.1.0 wrote none
    summary: dict[str, str] = field(default_factory=dict)  # by bundle
    cache: list[str] = field(default_factory=list)  # the keys of the cache entries in use
    record_code: str = ""
    runs: list[dict[str, Any]] = field(default_factory=list)  # each one's `RunKey` and `Contents`
    settings: dict[str, Any] = field(default_factory=dict)  # only in `PLANNED`

    @classmethod
    def read(cls, path: Path) -> Self:
        """Empty if there is no such file."""
        try:
            values = dict(json.loads(path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except (ValueError, TypeError):
            values = {}
        needed = {"key", "cache", "settings" if path.name == PLANNED else "files"}
        if not needed <= values.keys() <= {part.name for part in fields(cls)}:
            raise InputError(
                f"{path} is damaged. Move any files of your own out of {path.parent}, delete that folder "
                "and run the experiment again: it is restored from the cache."
            )
        return cls(**values)

    def to_bytes(self, *, without: str = "") -> bytes:
        return json.dumps(
            {name: value for name, value in vars(self).items() if name != without}, indent=1
        ).encode()

    @property
    def names(self) -> list[str]:
        """Of the files that it lists. One that would lie outside the folder is ignored."""
        listed = {name for names in self.files.values() for name in [SETTINGS, *names]}
        return sorted(name for name in listed if ".." not in Path(name).parts and name[:1] != "/")

    def wrote(self, folder: Path, name: str) -> bool:
        """Whether this existing file is still the one that the workflow wrote."""
        if not (folder / name).is_file():
            return False
        if self.sha256:
            return self.sha256.get(name) == file_digest(folder / name)
        # Release 0.1.0 kept no digests, but its cache has the originals, unless that was deleted.
        for bundle, names in self.files.items():
            if name in names and (originals := _cached_files(bundle)):
                return originals.get(name) == (folder / name).read_bytes()
        return name in self.names


@cache
def _cached_files(bundle: str) -> dict[str, bytes]:
    from replaycm.support import records  # loads h5py

    try:
        with records.open_hdf5(Path(bundle)) as file:
            return {name: array.tobytes() for name, array in records.read(file).arrays.items()}
    except records.HDF5_ERRORS:
        return {}
