"""Cache keys: short hashes of everything that decides a file's content."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from replaycm.errors import InputError
from replaycm.pipeline.sources import examine

KEY_LENGTH = 16
PACKAGE = Path(__file__).parents[1]

# By import name, the distributions whose version can change a result.
NUMERICAL_LIBRARIES = {
    "numpy": ["numpy"],
    "scipy": ["scipy"],
    "numba": ["numba", "llvmlite"],
    "sklearn": ["scikit-learn", "scipy"],
    "librosa": ["librosa", "scipy"],
    "miniaudio": ["miniaudio"],
    "soxr": ["soxr"],
    "pandas": ["pandas"],
    "matplotlib": ["matplotlib"],
    "jinja2": ["jinja2"],
}

library_version = cache(version)


def encoded(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def key_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:KEY_LENGTH]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _path(module: str) -> Path:
    stem = PACKAGE.parent / module.replace(".", "/")
    return stem / "__init__.py" if (stem / "__init__.py").is_file() else stem.with_suffix(".py")


@cache
def _examined(module: str) -> tuple[str, set[str], set[str]]:
    """A module's digest, the project's modules that it imports, and the numerical libraries."""
    path = _path(module)
    try:
        digest, imports = examine(path.read_bytes(), str(path), package=module.rpartition(".")[0])
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}. Correct it.") from None
    ours = {name for name in imports if name.startswith("replaycm.") and _path(name).is_file()}
    return digest, ours, {name for library in imports for name in NUMERICAL_LIBRARIES.get(library, ())}


def code_identity(modules: Iterable[str]) -> dict[str, Any]:
    """A hash of the modules and of all that they import from the project, and their libraries' versions."""
    return _code_identity(frozenset(modules))


@cache
def _code_identity(modules: frozenset[str]) -> dict[str, Any]:
    digests, libraries, waiting = {}, set(), set(modules)
    while waiting:
        module = waiting.pop()
        digests[module], imports, used = _examined(module)
        libraries |= used
        waiting |= imports - digests.keys()
    for folder in {_path(module).parent for module in digests}:
        templates = (path for path in folder.glob("templates/**/[!.]*") if path.is_file())
        digests |= {path.relative_to(PACKAGE).as_posix(): file_digest(path) for path in templates}
    return {
        "modules": sorted(modules),
        "digest": key_of(encoded(sorted(digests.items()))),
        "libraries": {name: library_version(name) for name in sorted(libraries)},
    }
