"""A file's identity by its content."""

import hashlib
from pathlib import Path


def file_digest(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
