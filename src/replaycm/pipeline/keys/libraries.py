"""Which installed libraries lie behind an import, and their versions."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.metadata import Distribution, PackageNotFoundError, distribution, distributions
from pathlib import Path
from typing import NamedTuple


class Library(NamedTuple):
    name: str
    version: str
    folder: Path  # where it is installed
    requires: list[str]


@cache
def _providers() -> dict[str, list[Distribution]]:
    """By top-level import name. `importlib.metadata.packages_distributions` takes a second for the same."""
    providers = defaultdict(list)
    for installed in distributions():
        files = installed.read_text("RECORD") or installed.read_text("top_level.txt") or ""
        for name in set(re.findall(r"^(\w+)(?:[/.]|$)", files, re.MULTILINE)):
            providers[name].append(installed)
    return providers


@cache
def _library(name: str) -> Library | None:
    try:
        installed = distribution(name)
    except PackageNotFoundError:  # a requirement for another platform
        return None
    metadata = installed.metadata
    needed = (line for line in metadata.get_all("Requires-Dist", []) if not re.search(r";.*\bextra\b", line))
    requires = [re.split(r"[^\w.-]", line)[0] for line in needed]
    return Library(metadata["Name"], metadata["Version"], Path(str(installed.locate_file(""))), requires)


@cache
def providers_of(module: str) -> list[Library]:
    """The libraries that install this top-level module. One installed in editable mode is not among them."""
    names = [installed.name for installed in _providers().get(module, ())]
    return [library for library in map(_library, names) if library]


def libraries_behind(modules: Iterable[str]) -> list[Library]:
    """Those that provide these top-level modules, and all that they require, sorted by name."""
    found: dict[str, Library] = {}
    waiting = [library for module in modules for library in providers_of(module)]
    while waiting:
        if (library := waiting.pop()).name not in found:
            found[library.name] = library
            waiting += filter(None, map(_library, library.requires))
    return sorted(found.values())
