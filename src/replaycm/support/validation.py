"""Validating settings with pydantic, and wording its complaints for users."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any, TypeVar, get_type_hints

from pydantic import TypeAdapter, ValidationError

from replaycm.support.errors import InputError

T = TypeVar("T")


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The cure for a word that is not among the choices."""
    choices = sorted(choices)
    close = get_close_matches(str(word).lower(), choices, n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(choices)}."


def validated(kind: type[T], values: Mapping[str, Any], *, prefix: str = "") -> T:
    """`values` as the dataclass `kind`, or an `InputError` that names each wrong setting."""
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        raise InputError("\n".join(prefix + _complaint(kind, fault) for fault in error.errors())) from None


def _complaint(kind: type, fault: Mapping[str, Any]) -> str:
    name = ".".join(part for part in fault["loc"] if isinstance(part, str)) or str(fault["loc"][-1])
    if fault["type"] == "unexpected_keyword_argument":
        for part in fault["loc"][:-1]:
            kind = get_type_hints(kind)[part]
        cure = suggestion(fault["loc"][-1], (setting.name for setting in fields(kind)))
        return f"{name}: there is no such setting. {cure}"
    if fault["type"] == "missing":
        return f"{name}: this setting is required. Add it."
    if fault["type"] == "dataclass_type":
        return f"{name}: {fault['input']!r} is not allowed. Give a mapping of settings, as in config.yaml."
    return f"{name}: {fault['input']!r} is not allowed. {fault['msg'].removeprefix('Value error, ')}."
