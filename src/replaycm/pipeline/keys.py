"""Cache keys: short hashes of everything that decides a file's content."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from replaycm.pipeline.sources import examine
from replaycm.support.errors import InputError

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


def _changed_at(path: Path) -> int:
    return path.stat().st_ctime_ns if path.exists() else 0


_first_seen = cache(_changed_at)  # taken before a file is read, so that a later edit shows


@cache
def _library(name: str) -> tuple[str, Path]:
    """Its version, and the folder that it is installed in."""
    from importlib.metadata import distribution  # slow, and most jobs do without

    installed = distribution(name)
    _first_seen(folder := Path(str(installed.locate_file(""))))
    return installed.version, folder


def library_version(name: str) -> str:
    return _library(name)[0]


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
    _first_seen(path := _path(module))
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
def _closure(modules: frozenset[str]) -> tuple[dict[Path, str], list[str]]:
    """The digest of each file that the modules depend on, and their libraries."""
    digests, libraries, waiting = {}, set(), set(modules)
    while waiting:
        module = waiting.pop()
        digests[_path(module)], imports, used = _examined(module)
        libraries |= used
        waiting |= {name for name in imports if _path(name) not in digests}
    for folder in {path.parent for path in digests}:
        digests |= {path: file_digest(path) for path in folder.glob("templates/**/[!.]*") if path.is_file()}
    return digests, sorted(libraries)


@cache
def _code_identity(modules: frozenset[str]) -> dict[str, Any]:
    digests, libraries = _closure(modules)
    by_name = sorted((path.relative_to(PACKAGE).as_posix(), digest) for path, digest in digests.items())
    return {
        "modules": sorted(modules),
        "digest": key_of(encoded(by_name)),
        "libraries": {name: library_version(name) for name in libraries},
    }


def code_stamps(modules: Iterable[str]) -> dict[str, int]:
    """The change times behind `code_identity`. While they hold, a job need not parse the code again."""
    return _code_stamps(frozenset(modules))


@cache
def _code_stamps(modules: frozenset[str]) -> dict[str, int]:
    digests, libraries = _closure(modules)
    paths = {*digests, *(_library(name)[1] for name in libraries)}
    return {str(path): _first_seen(path) for path in sorted(paths)}


def code_is_unchanged(identity: dict[str, Any], stamps: dict[str, int]) -> bool:
    untouched = all(_changed_at(Path(path)) == stamp for path, stamp in stamps.items())
    return untouched or code_identity(identity["modules"]) == identity
