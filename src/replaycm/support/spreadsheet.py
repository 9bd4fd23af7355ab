"""Writing CSV in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

DECIMALS = 6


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


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> str:
    return csv_line(columns) + "".join(csv_line(row.get(column, "") for column in columns) for row in rows)
