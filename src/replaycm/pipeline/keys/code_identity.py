"""The part of a cache key that stands for code: our modules that a stage imports, and their libraries."""

import hashlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from replaycm.pipeline.keys.syntax import examine
from replaycm.support.digests import file_digest
from replaycm.support.errors import InputError

KEY_LENGTH = 16
PACKAGE = Path(__file__).parents[2]


def key_of(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:KEY_LENGTH]


def _changed_at(path: Path) -> int:
    return path.stat().st_ctime_ns if path.exists() else 0


@dataclass(frozen=True)
class CodeIdentity:
    modules: list[str]
    digest: str  # of those modules, and of all that they import from the package
    libraries: dict[str, str]  # versions
    # When each source file and library folder last changed. While these hold, nothing needs parsing again.
    change_times: dict[str, int] = field(compare=False)

    def still_holds(self) -> bool:
        untouched = all(_changed_at(Path(path)) == time for path, time in self.change_times.items())
        return untouched or code_identity(self.modules) == self


class _Module(NamedTuple):
    changed_at: int
    digest: str
    ours: set[str]  # the package's modules that it imports
    others: set[str]  # the top-level names of the libraries


def _path(module: str) -> Path:
    stem = PACKAGE.parent / module.replace(".", "/")
    return stem / "__init__.py" if (stem / "__init__.py").is_file() else stem.with_suffix(".py")


@cache
def _examined(module: str) -> _Module:
    path = _path(module)
    changed_at = _changed_at(path)  # taken before the file is read, so that any later edit shows
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    try:
        digest, imports = examine(path.read_bytes(), str(path), package=package)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}. Correct it.") from None
    ours = {name for name in imports if name.startswith("replaycm.") and _path(name).is_file()}
    others = {name for name in imports if "." not in name} - sys.stdlib_module_names - {"replaycm"}
    return _Module(changed_at, digest, ours, others)


def code_identity(modules: Iterable[str]) -> CodeIdentity:
    return _code_identity(frozenset(modules))


@cache
def _code_identity(modules: frozenset[str]) -> CodeIdentity:
    from replaycm.pipeline.keys.libraries import libraries_behind  # slow, and most jobs never come here

    found: dict[Path, _Module] = {}
    waiting = set(modules)
    while waiting:
        module = waiting.pop()
        found[_path(module)] = _examined(module)
        waiting |= {name for name in _examined(module).ours if _path(name) not in found}
    for folder in {path.parent for path in found}:
        for path in filter(Path.is_file, folder.glob("templates/**/[!.]*")):
            found[path] = _Module(_changed_at(path), file_digest(path), set(), set())

    libraries = libraries_behind({name for module in found.values() for name in module.others})
    digests = sorted((path.relative_to(PACKAGE).as_posix(), module.digest) for path, module in found.items())
    return CodeIdentity(
        sorted(modules),
        key_of(repr(digests)),
        {library.name: library.version for library in libraries},
        {str(path): found[path].changed_at for path in sorted(found)}
        | {str(library.folder): _changed_at(library.folder) for library in libraries},
    )
