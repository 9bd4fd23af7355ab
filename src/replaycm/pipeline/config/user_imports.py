"""All the code that a user's own feature depends on, wherever it lies.

An installed library counts by its version, and any other module by its source. Import statements show most of
them. If the code may import in some other way, the feature is also run once, to see what it loads.
"""

import json
import subprocess
import sys
import sysconfig
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from replaycm.features.base import Extractor
from replaycm.features.definitions import type_names
from replaycm.features.user_sources import package_of
from replaycm.pipeline.keys.code_identity import PACKAGE
from replaycm.pipeline.keys.libraries import libraries_behind, providers_of
from replaycm.pipeline.keys.syntax import examine
from replaycm.support.digests import file_digest

DYNAMIC_IMPORTERS = {"sys", "site", "importlib", "runpy", "pkgutil"}


@dataclass
class UserCode:
    """`digests` go by module, and leave out comments. `files` are all that must not change during a run."""

    digests: dict[str, str] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    package_modules: list[str] = field(default_factory=list)  # of replaycm, that it may use


def user_code(feature: dict[str, Any], sample_rate: int) -> UserCode:
    """`feature` is a definition with its sources."""
    search = _Search(feature)
    if search.may_import_more:
        loaded, search_path = _what_it_loads(feature, sample_rate)
        search = _Search(feature, search_path)
        for name, file in loaded.items():
            search.add_file(name, Path(file))
    code = search.code
    code.digests = dict(sorted((code.digests | feature["digests"]).items()))
    code.files += feature["data"]
    code.libraries = {library.name: library.version for library in libraries_behind(search.installed)}
    return code


class _Search:
    def __init__(self, feature: dict[str, Any], search_path: list[str] | None = None) -> None:
        self.code, self.installed, self.may_import_more = UserCode(), set[str](), False
        self._search_path = search_path
        self._beside = {Path(path).parts[0].removesuffix(".py") for path in feature["sources"]}
        self._seen = set[str]()
        for path, text in feature["sources"].items():
            self.code.files.append(str(Path(feature["file"]).parent / path))
            self._add_source(path, text, package_of(path))

    def _add_source(self, name: str, text: str, package: str) -> None:
        self.code.digests[name], imports = examine(text, name, package=package)
        self.may_import_more |= bool(imports & DYNAMIC_IMPORTERS) or "__import__" in text
        for module in sorted(imports - self._seen):
            self._seen.add(module)
            self._add_import(module)

    def _add_import(self, module: str) -> None:
        top = module.partition(".")[0]
        if top == "replaycm":
            self._add_package_module(module)
        elif top not in self._beside | self.installed | sys.stdlib_module_names:
            if (spec := self._spec(module)) is None:
                self.may_import_more |= module == top
            elif spec.has_location and spec.origin:
                self.add_file(module, Path(spec.origin))

    def _add_package_module(self, module: str) -> None:
        if module == "replaycm":  # its names load on demand, so no import statement shows which are used
            self.code.package_modules += [module, *(f"replaycm.features.{name}" for name in type_names())]
        elif (stem := PACKAGE.parent / module.replace(".", "/")).is_dir() or stem.with_suffix(
            ".py"
        ).is_file():
            self.code.package_modules.append(module)

    def _spec(self, module: str) -> ModuleSpec | None:
        """Where the module is, without running it or the packages above it."""
        parent, _, name = module.rpartition(".")
        if parent:
            folders = getattr(self._spec(parent), "submodule_search_locations", None)
            return PathFinder.find_spec(name, list(folders)) if folders else None
        with suppress(ImportError, ValueError):
            return (self._search_path and PathFinder.find_spec(name, self._search_path)) or find_spec(name)
        return None

    def add_file(self, module: str, path: Path) -> None:
        top = module.partition(".")[0]
        if any(path.is_relative_to(library.folder) for library in providers_of(top)):
            self.installed.add(top)
        elif module not in self.code.digests:
            self.code.files.append(str(path))
            self.code.digests[module] = file_digest(path)
            if path.suffix == ".py":
                package = module if path.name == "__init__.py" else module.rpartition(".")[0]
                with suppress(SyntaxError, ValueError):  # the job that imports it says where
                    self._add_source(module, decode_source(path.read_bytes()), package)


def _what_it_loads(feature: dict[str, Any], sample_rate: int) -> tuple[dict[str, str], list[str]]:
    """The files of the modules that a run loads, and `sys.path` after it. In a process of its own."""
    with TemporaryDirectory() as folder:
        answer = Path(folder, "answer.json")
        command = [sys.executable, "-P", "-m", __name__, str(answer)]
        subprocess.run(command, input=json.dumps([feature, sample_rate]).encode(), capture_output=True)
        loaded, search_path = json.loads(answer.read_bytes()) if answer.exists() else ({}, [])
    return loaded, search_path


def _run_once(answer: Path) -> None:
    feature, sample_rate = json.load(sys.stdin)
    extract, noise = Extractor(feature, sample_rate), np.random.default_rng(0).normal(0, 0.1, sample_rate)
    before = set(sys.modules)
    with suppress(Exception):  # the first job reports it, with a real recording
        extract(noise.astype(np.float32))
    standard, loaded = Path(sysconfig.get_path("stdlib")), {}
    code = extract.settings.code
    modules = sys.modules | code.modules
    for name in sorted(modules.keys() - before - code.paths.keys()):
        path = Path(getattr(modules[name], "__dict__", {}).get("__file__") or "")
        is_standard = path.is_relative_to(standard) and "site-packages" not in path.parts
        if path.is_file() and not is_standard and not path.is_relative_to(PACKAGE):
            loaded[name] = str(path)
    answer.write_text(json.dumps([loaded, list(map(str, code.search_path))]))


if __name__ == "__main__":
    _run_once(Path(sys.argv[1]))
