"""Folders in the cache for files that last only as long as one job. A kill leaves one behind."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from replaycm.pipeline.paths import CACHE
from replaycm.support.atomic import PARTIAL

SCRATCH = CACHE / "scratch"


@contextmanager
def scratch_folder(output: Path) -> Iterator[Path]:
    """For the job that writes this file. What an earlier attempt left goes first."""
    key = output.name.lstrip(".").partition(".")[0]
    clear_scratch(key)
    folder = SCRATCH / f".{key}.{os.urandom(6).hex()}{PARTIAL}"  # a name that prune knows
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def clear_scratch(key: str = "*") -> None:
    for folder in SCRATCH.glob(f".{key}.*{PARTIAL}"):
        shutil.rmtree(folder, ignore_errors=True)  # a job that outlived its run may be writing there
