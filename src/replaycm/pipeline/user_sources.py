"""Gathering the sources of a user's own feature."""

import json
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from replaycm.pipeline.code_identity import file_digest
from replaycm.pipeline.syntax import examine
from replaycm.support.errors import InputError

GATHERED = ("sources", "digests")  # the parts of a definition that are not the user's settings


def with_sources(name: str, feature: dict[str, Any]) -> dict[str, Any]:
    """The definition with the text of its file and of the modules beside it that it imports."""
    for setting, files in (("file", [feature["file"]]), ("data", feature["data"])):
        for file in files:
            if not Path(file).is_file():
                raise InputError(
                    f"features.{name}.{setting}: {file} does not exist. Give its path from the run's folder."
                )
    try:
        json.dumps(feature["options"])
    except TypeError:
        raise InputError(
            f"features.{name}.options: use only numbers, text, lists and mappings. Quote dates."
        ) from None
    main = Path(feature["file"])
    sources: dict[str, str] = {}
    waiting = [main.name]
    while waiting:
        path = main.parent / (relative := waiting.pop())
        if relative in sources or not path.is_file():
            continue
        try:
            sources[relative] = decode_source(path.read_bytes())
            imports = examine(sources[relative], str(path), package=_package(relative)).imports
        except (SyntaxError, UnicodeError) as error:
            raise InputError(
                f"features.{name}.file: {path} is not valid Python: {error}. Correct it."
            ) from None
        for module in imports:
            stem = module.replace(".", "/")
            waiting += [f"{stem}.py", f"{stem}/__init__.py"]
    digests = {file: file_digest(Path(file)) for file in feature["data"]}
    return {**feature, "sources": dict(sorted(sources.items())), "digests": digests}


def _package(relative: str) -> str:
    return ".".join(Path(relative).parent.parts)
