"""Validating settings with pydantic, and wording its complaints for users."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from difflib import get_close_matches
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError

from replaycm.support.errors import InputError

T = TypeVar("T")
_adapter: Callable[[Any], TypeAdapter] = cache(TypeAdapter)


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The cure for a word that is not among the choices."""
    choices = sorted(choices)
    close = get_close_matches(str(word).lower(), choices, n=1)
    return f"Did you mean {close[0]}?" if close else f"Use one of: {', '.join(choices)}."


def validated(kind: type[T], values: Mapping[str, Any], *, prefix: str = "") -> T:
    """`values` as the dataclass `kind`, or an `InputError` that names each wrong setting."""
    try:
        return _adapter(kind).validate_python(_tidied(kind, values, prefix))
    except ValidationError as error:
        raise InputError("\n".join(prefix + _complaint(kind, fault) for fault in error.errors())) from None


def _tidied(kind: Any, value: Any, name: str) -> Any:
    """A value as people write it in YAML, or as `--config` hands it over, in the form that `kind` has."""
    if get_origin(kind) in (Union, UnionType):
        options = [option for option in get_args(kind) if option is not NoneType]
        if NoneType in get_args(kind) and value in (None, "null", "None"):
            return None
        return _tidied(options[0], value, name) if len(options) == 1 else value
    if is_dataclass(kind) and isinstance(value, Mapping | None):  # None if its lines are all commented out
        hints = get_type_hints(kind)
        return {key: _tidied(hints.get(key), item, f"{name}{key}.") for key, item in (value or {}).items()}
    if get_origin(kind) is dict and isinstance(value, Mapping | None):
        return {key: _tidied(get_args(kind)[1], item, f"{name}{key}.") for key, item in (value or {}).items()}
    if get_origin(kind) is list:
        items = value.replace(",", " ").split() if isinstance(value, str) else value
        return [
            _tidied(get_args(kind)[0], item, name)
            for item in (items if isinstance(items, list | tuple) else [items])
        ]
    if kind in (int, float) and isinstance(value, bool):
        raise InputError(f"{name.rstrip('.')}: {value} is not allowed. Give a number.")
    return value


def _complaint(kind: type, fault: Mapping[str, Any]) -> str:
    name = ".".join(part for part in fault["loc"] if isinstance(part, str)) or str(fault["loc"][-1])
    if fault["type"] == "unexpected_keyword_argument":
        for part in fault["loc"][:-1]:
            kind = get_type_hints(kind)[part] if is_dataclass(kind) else get_args(kind)[-1]
            if get_origin(kind) in (Union, UnionType):  # a section that may be absent
                kind = get_args(kind)[0]
        cure = suggestion(fault["loc"][-1], (setting.name for setting in fields(kind)))
        return f"{name}: there is no such setting. {cure}"
    if fault["type"] == "missing":
        return f"{name}: this setting is required. Add it."
    if fault["type"] == "dataclass_type":
        return f"{name}: {fault['input']!r} is not allowed. Give a mapping of settings, as in config.yaml."
    return f"{name}: {fault['input']!r} is not allowed. {fault['msg'].removeprefix('Value error, ')}."
