"""Writing a file or folder so that it is either whole or absent."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".partial"
CHECKPOINT = ".checkpoint"


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary name beside `path`, and rename it if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial_name(path)
    try:
        yield partial
        try:
            partial.replace(path)
        except OSError:
            if not (partial.is_dir() and path.is_dir()):  # or another job has finished the same folder
                raise
    finally:
        remove(partial)


def _partial_name(path: Path) -> Path:
    # Unique, since a job that outlived a killed run may be writing the same file.
    return path.with_name(f".{path.name}.{os.urandom(6).hex()}{PARTIAL}")


def write_atomically(path: Path, content: bytes) -> None:
    with atomically(path) as partial:
        partial.write_bytes(content)


def write_if_different(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)


def remove(path: Path) -> None:
    """Delete a file, a link or a folder, if it exists. Links are never followed."""
    if path.is_dir() and not path.is_symlink():
        # Renamed first, so that a kill leaves no half of it under its name.
        shutil.rmtree(path if path.name.endswith(PARTIAL) else path.rename(_partial_name(path)))
    else:
        path.unlink(missing_ok=True)
