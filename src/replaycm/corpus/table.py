"""A user's own corpus: a table with a row for each recording."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from replaycm.corpus import fields
from replaycm.corpus.text import Sheet, read_text, repeats, with_header
from replaycm.corpus.utterances import COLUMNS, SUBSETS, Corpus, utterance_table
from replaycm.support.errors import InputError

_SUBSETS = {name: name for name in SUBSETS} | {
    "training": "train",
    "development": "dev",
    "evaluation": "eval",
}
_EXTENSION = re.compile(r"\.\w+$")
_NEEDED = "a corpus table needs the columns path (or utterance, if it has no audio), label and subset"


def read_table(path: Path) -> Corpus:
    sheet = with_header(path, read_text(path), COLUMNS)
    if sheet is None:
        raise InputError(f"{path} has no header: {_NEEDED}. For an official corpus, give its folder")
    return table_corpus(sheet)


def table_corpus(sheet: Sheet) -> Corpus:
    cells = dict(zip(sheet.names, sheet.columns, strict=True))
    missing = [name for name in ("label", "subset") if name not in cells]
    if not cells.keys() & {"path", "utterance"}:
        missing.insert(0, "path")
    if missing:
        found = ", ".join(filter(None, sheet.names))
        raise InputError(f"{sheet.path} has no column {' or '.join(missing)}: {_NEEDED}; it has {found}")

    subsets = fields.choices(sheet, cells["subset"], _SUBSETS, "subset", "write train, dev or eval")
    columns = {"subset": subsets, "label": fields.labels(sheet, cells["label"], subsets)}
    given_paths = [cell.replace("\\", "/") for cell in cells.get("path", [])]
    if any(given_paths) or "utterance" not in cells:
        columns["path"] = _absolute_paths(sheet, given_paths, subsets)
    if "utterance" in cells:
        columns["utterance"] = fields.unique_ids(sheet, cells["utterance"], "give each row its own")
    else:
        columns["utterance"] = _ids_from_paths(sheet, given_paths)
    groupings = [name for name in cells if name == "speaker" or (name and name not in COLUMNS)]
    columns |= {name: fields.conditions(cells[name]) for name in groupings}
    notices = _notices(sheet, columns, groupings)
    return Corpus(utterance_table(columns), kind="table", title=sheet.path.name, notices=notices)


def _notices(sheet: Sheet, columns: dict[str, list[str]], groupings: list[str]) -> list[str]:
    """Point out what is allowed, but may be a slip."""
    notices = [
        f"Column {number} of {sheet.path.name} has no name and is ignored."
        for number, (name, values) in enumerate(zip(sheet.names, sheet.columns, strict=True), start=1)
        if not name and any(values)
    ]
    unlabelled, trials = columns["label"].count(""), columns["subset"].count("eval")
    if 0 < unlabelled < trials:
        notices.append(f"{unlabelled:,} of the {trials:,} eval rows have no label.")
    for name in groupings:
        values = sorted(set(columns[name]))
        for row, first in repeats([value.lower() for value in values])[:1]:
            notices.append(f"Column {name} has both {values[first]} and {values[row]}, which are kept apart.")
    return notices


def _absolute_paths(sheet: Sheet, given: Sequence[str], subsets: Sequence[str]) -> list[str]:
    empty = ((row, "no path") for row, path in enumerate(given) if not path)
    sheet.refuse(empty, "rows with no recording", "give each a path, or remove it")
    # Strings, not Path objects, which would take seconds for a large corpus.
    folder = str(sheet.path.parent.resolve()).rstrip("/") + "/"
    paths = [os.path.expanduser(path) if path[0] == "~" else path for path in given]  # noqa: PTH111
    paths = [os.path.normpath(path if path.startswith("/") else folder + path) for path in paths]
    repeated = repeats(paths)
    sheet.refuse(
        (
            (row, f"{given[row]} is in {subsets[row]}, and in {subsets[first]} on line {sheet.lines[first]}")
            for row, first in repeated
            if subsets[row] != subsets[first]
        ),
        "the same recording is in two subsets",
        "keep it in one",
    )
    faults = ((row, f"{given[row]}, as on line {sheet.lines[first]}") for row, first in repeated)
    sheet.refuse(faults, "duplicate rows for the same recording", "keep one row for each")
    return paths


def _ids_from_paths(sheet: Sheet, given: Sequence[str]) -> list[str]:
    bare = [_EXTENSION.sub("", path) for path in given]
    stems = fields.utterance_ids([path.rpartition("/")[2] for path in bare])
    if len(set(stems)) == len(stems):
        return stems
    return fields.unique_ids(sheet, bare, "add an utterance column that tells these files apart")
