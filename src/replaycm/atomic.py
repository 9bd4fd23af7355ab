"""Writing a file or folder so that it is either whole or absent."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".partial"


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary name beside `path`, and rename it if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Unique, since a job that outlived a killed run may be writing the same file.
    partial = path.with_name(f".{path.name}.{os.urandom(6).hex()}{PARTIAL}")
    try:
        yield partial
        if not (partial.is_dir() and path.is_dir()):  # then that other job has finished the same folder
            partial.replace(path)
    finally:
        remove(partial)


def write_atomically(path: Path, content: bytes) -> None:
    with atomically(path) as partial:
        partial.write_bytes(content)


def remove(path: Path) -> None:
    """Delete a file, a link or a folder, if it exists. Links are never followed."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
