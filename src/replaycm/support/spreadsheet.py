"""Writing CSV in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

DECIMALS = 6
# In cells that are joined by NUL: what may need quotes or an apostrophe. All other text is written as it is.
_NEEDS_QUOTES = ',"\r\n'
_NEEDS_APOSTROPHE = re.compile(r"\0[=+\-@\s]")


def cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe; NaN is left blank."""
    if isinstance(value, str):
        return (
            f"'{value}"
            if value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in ("\t", "\r")
            else value
        )
    if isinstance(value, float):
        return round(value, DECIMALS) if value == value else ""
    return value


def uncelled(text: str) -> str:
    """The text that `cell` was given."""
    return text[1:] if text and cell(text[1:]) == text else text


def csv_line(values: Iterable[Any]) -> str:
    text = io.StringIO()
    csv.writer(text).writerow(map(cell, values))  # its own terminator makes the writer quote both CR and LF
    return text.getvalue().removesuffix("\r\n") + "\n"


def csv_lines(columns: Iterable[Sequence[str] | Sequence[int]]) -> str:
    """The same as `csv_line` for each row of two or more columns, and many times faster."""

    def written(cells: Sequence[Any]) -> Iterable[str]:
        if cells and isinstance(cells[0], int):
            return map(str, cells)
        text = "\0" + "\0".join(cells)
        if not any(mark in text for mark in _NEEDS_QUOTES) and not _NEEDS_APOSTROPHE.search(text):
            return cells
        return map({value: value and csv_line([value])[:-1] for value in set(cells)}.__getitem__, cells)

    return "\n".join([*map(",".join, zip(*map(written, columns), strict=True)), ""])


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    return csv_line(columns) + "".join(csv_line(row.get(column, "") for column in columns) for row in rows)
