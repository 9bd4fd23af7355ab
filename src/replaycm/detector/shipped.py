"""Finding the detector that comes with the package, by its name."""

import os
from pathlib import Path

from replaycm.detector.file import is_hdf5
from replaycm.support.errors import InputError

GENERAL = "general"
GENERAL_FILE = Path(__file__).with_name("general.h5")


def detector_path(name: str | os.PathLike[str]) -> Path:
    """`general` is the shipped file, unless the working folder has a detector of that name."""
    if os.fspath(name) != GENERAL or is_shadowed(name):
        return Path(name)
    if not GENERAL_FILE.is_file():
        raise InputError(f"{GENERAL_FILE}, the detector {GENERAL}, is missing. Install replaycm again.")
    return GENERAL_FILE


def is_shadowed(name: str | os.PathLike[str]) -> bool:
    """A folder does not count, nor another kind of file, such as the output of `... > general`."""
    return os.fspath(name) == GENERAL and Path(name).is_file() and is_hdf5(Path(name))
