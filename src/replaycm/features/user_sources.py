"""Gathering the text of a user's own feature, so that its definition stands alone."""

import ast
import json
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from replaycm.support.digests import file_digest
from replaycm.support.errors import InputError
from replaycm.support.imports import imported_names

GATHERED = ("sources", "digests")  # the parts of a definition that are not the user's settings


def with_sources(name: str, definition: dict[str, Any]) -> dict[str, Any]:
    """The definition with the text of its file and of the modules beside it that it imports."""
    for setting, files in (("file", [definition["file"]]), ("data", definition["data"])):
        for file in files:
            if not Path(file).is_file():
                raise InputError(
                    f"features.{name}.{setting}: {file} does not exist. Give its path from the run's folder."
                )
    try:
        json.dumps(definition["options"])
    except TypeError:
        raise InputError(
            f"features.{name}.options: use only numbers, text, lists and mappings. Quote dates."
        ) from None
    main = Path(definition["file"])
    sources: dict[str, str] = {}
    waiting = [main.name]
    while waiting:
        path = main.parent / (relative := waiting.pop())
        if relative in sources or not path.is_file():
            continue
        try:
            sources[relative] = decode_source(path.read_bytes())
            tree = ast.parse(sources[relative], str(path))
        except (SyntaxError, ValueError) as error:
            raise InputError(
                f"features.{name}.file: {path} is not valid Python: {error}. Correct it."
            ) from None
        for module in imported_names(tree, package_of(relative)):
            stem = module.replace(".", "/")
            waiting += [f"{stem}.py", f"{stem}/__init__.py"]
    digests = {file: file_digest(file) for file in definition["data"]}
    return {**definition, "sources": dict(sorted(sources.items())), "digests": digests}


def package_of(relative: str) -> str:
    """The package that a key of `sources` lies in."""
    return ".".join(Path(relative).parent.parts)
