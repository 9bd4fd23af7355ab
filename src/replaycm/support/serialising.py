"""Dataclasses to JSON and back, guided by their type annotations.

pydantic could do this, but every job would pay for its import.
"""

import json
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

Arrays = dict[str, np.ndarray]

_PLAIN = (str, int, float, bool, Any)
_hints = cache(get_type_hints)


def to_json(value: Any, arrays: Arrays | None = None) -> str:
    """Given `arrays`, each array or bytes object goes there, and the JSON holds only its name."""

    def plain(item: Any) -> Any:
        if is_dataclass(item):
            return {field.name: getattr(item, field.name) for field in fields(item)}
        if isinstance(item, np.ndarray | bytes) and arrays is not None:
            name = str(len(arrays))
            arrays[name] = np.frombuffer(item, np.uint8) if isinstance(item, bytes) else item
            return name
        if isinstance(item, np.ndarray | np.generic):
            return item.tolist()
        raise TypeError(f"A {type(item).__name__} cannot be stored.")

    return json.dumps(value, default=plain, separators=(",", ":"))


def restored(kind: Any, value: Any, arrays: Arrays) -> Any:
    """Parsed JSON as the type `kind`. A dataclass may be read as one of its base classes."""
    origin, parts = get_origin(kind), [part for part in get_args(kind) if part not in (NoneType, ...)]
    if value is None or kind in _PLAIN:
        return value
    if kind is np.ndarray:
        return arrays[value] if isinstance(value, str) else np.array(value)
    if kind is bytes:
        return arrays[value].tobytes()
    if origin in (Union, UnionType):
        return restored(parts[0], value, arrays) if len(parts) == 1 else value
    if origin is dict:
        return {key: restored(parts[1], item, arrays) for key, item in value.items()}
    if origin in (list, tuple):
        if all(part in _PLAIN for part in parts):
            return origin(value)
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
