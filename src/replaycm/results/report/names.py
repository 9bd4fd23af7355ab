"""Users' names, made fit to show."""

import re
from collections.abc import Iterable
from typing import Any

from replaycm.fusion.systems import split_name

LONG_NAME = 36  # characters
_ABSOLUTE_PATH = re.compile(r"(?:~[^/]*|/[^/]+)(?:/+([^/]+))+")


def displayed(text: str, width: int = 80) -> str:
    """On one line, at most `width` long, and without the folders of an absolute path."""
    if path := _ABSOLUTE_PATH.fullmatch(text):
        text = f".../{path[1]}"
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= width else f"{text[: width - 3]}..."


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def without_folders(settings: Any) -> Any:
    """A page is passed around, and paths name people and machines."""
    if isinstance(settings, dict):
        return {key: without_folders(value) for key, value in settings.items()}
    if isinstance(settings, list):
        return [without_folders(value) for value in settings]
    return displayed(settings) if isinstance(settings, str) else settings


def short_name(system: str) -> str:
    """For places with no room for a dozen streams."""
    kind, streams = split_name(system)
    return system if len(system) <= LONG_NAME else f"{kind} of {len(streams)} streams"
