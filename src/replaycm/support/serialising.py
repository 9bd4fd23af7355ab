"""Dataclasses to JSON and back, guided by their type annotations.

pydantic could do this, but every job would pay for its import.
"""

import base64
import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

Arrays = dict[str, np.ndarray]

LONG = 10_000  # from this length, arrays and columns of text are packed

_PLAIN = (str, int, float, bool, Any)
_COLUMN, _COLUMNS = list[str], dict[str, list[str]]
_hints = cache(get_type_hints)


def to_json(value: Any, arrays: Arrays | None = None) -> str:
    """Given `arrays`, each array or bytes object goes there, and the JSON holds only its name."""

    def plain(item: Any) -> Any:
        if is_dataclass(item):
            return {field.name: _packed(field.type, getattr(item, field.name)) for field in fields(item)}
        if isinstance(item, np.ndarray | bytes) and arrays is not None:
            name = str(len(arrays))
            arrays[name] = np.frombuffer(item, np.uint8) if isinstance(item, bytes) else item
            return name
        if isinstance(item, np.ndarray) and item.size >= LONG and item.dtype == np.float64:
            return {"shape": item.shape, "doubles": base64.b64encode(item.astype("<f8").tobytes()).decode()}
        if isinstance(item, np.ndarray | np.generic):
            return item.tolist()
        raise TypeError(f"A {type(item).__name__} cannot be stored.")

    return json.dumps(value, default=plain, separators=(",", ":"), check_circular=False)


def _packed(kind: Any, value: Any) -> Any:
    """A long column of few values as numbers. Parsed as text, each cell would take 60 bytes of its own."""
    if type(value) is dict and kind == _COLUMNS:
        return {name: _packed(_COLUMN, cells) for name, cells in value.items()}
    if type(value) is not list or len(value) < LONG or kind != _COLUMN or len(set(value[:LONG])) > LONG / 2:
        return value
    numbers = {cell: number for number, cell in enumerate(dict.fromkeys(value))}
    return {"values": list(numbers), "numbers": list(map(numbers.__getitem__, value))}


def restored(kind: Any, value: Any, arrays: Arrays) -> Any:
    """Parsed JSON as the type `kind`. A dataclass may be read as one of its base classes.

    Bytes are taken out of `arrays`, so that a large bundle is never in memory twice.
    """
    origin, parts = get_origin(kind), [part for part in get_args(kind) if part not in (NoneType, ...)]
    if value is None or kind in _PLAIN:
        return value
    if kind is np.ndarray and isinstance(value, dict):
        return np.frombuffer(base64.b64decode(value["doubles"]), "<f8").reshape(value["shape"]).copy()
    if kind is np.ndarray:
        return arrays[value] if isinstance(value, str) else np.array(value)
    if kind is bytes:
        return arrays.pop(value).tobytes()
    if origin in (Union, UnionType):
        return restored(parts[0], value, arrays) if len(parts) == 1 else value
    if origin is dict:
        return {key: restored(parts[1], item, arrays) for key, item in value.items()}
    if origin in (list, tuple):
        if isinstance(value, dict):
            return list(map(value["values"].__getitem__, value["numbers"]))
        if all(part in _PLAIN for part in parts):
            return origin(value)
        if len(parts) == 1 and (make := _plain_tuple(parts[0])):  # such as a million files' stamps
            return origin(map(make, value))
        kinds = parts * len(value) if len(parts) == 1 else parts
        return origin(restored(part, item, arrays) for part, item in zip(kinds, value, strict=True))
    if is_dataclass(kind) and isinstance(kind, type):
        hints = _hints(kind)
        return kind(
            **{part.name: restored(hints[part.name], value[part.name], arrays) for part in fields(kind)}
        )
    if hasattr(kind, "_fields"):  # a named tuple
        return kind(
            *(restored(part, item, arrays) for part, item in zip(_hints(kind).values(), value, strict=True))
        )
    return value


def _plain_tuple(kind: Any) -> Callable[[Any], Any] | None:
    """What makes a tuple, or a named one, of this kind, if it holds only plain values."""
    if hasattr(kind, "_fields"):
        return kind._make if all(part in _PLAIN for part in _hints(kind).values()) else None
    return tuple if get_origin(kind) is tuple and all(part in _PLAIN for part in get_args(kind)) else None
