"""A user's own corpus: a table with a row for each recording."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from replaycm.audio.listing import AUDIO_EXTENSIONS
from replaycm.corpus import fields, vocabulary
from replaycm.corpus.folder_names import file_names, speaker_folders
from replaycm.corpus.options import CorpusOptions
from replaycm.corpus.splitting import Unsplit, complete_subsets
from replaycm.corpus.text import Sheet, read_text, repeats, with_header
from replaycm.corpus.utterances import COLUMNS, Columns, Corpus, utterance_table
from replaycm.corpus.vocabulary import SUBSET_WORDS, TABLE_COLUMNS, label_meanings
from replaycm.support.errors import InputError

_EXTENSION = re.compile(r"\.\w+$")
_NEEDED = "a corpus table needs the columns path (or utterance, if it has no audio) and label"
_OTHER_NAMES = {
    "utterance": vocabulary.ID_COLUMNS,
    "path": vocabulary.PATH_COLUMNS,
    "label": vocabulary.LABEL_COLUMNS,
    "subset": vocabulary.SUBSET_COLUMNS,
    "speaker": vocabulary.SPEAKER_COLUMNS,
}


def read_table(path: Path, options: CorpusOptions, earlier: Mapping[str, str]) -> Corpus:
    """The table's rows, in the subsets that it names, or else split."""
    sheet = with_header(path, read_text(path), TABLE_COLUMNS)
    if sheet is None:
        raise InputError(f"{path} has no header: {_NEEDED}. For an official corpus, give its folder")
    table, meanings = Table(sheet), label_meanings(options.labels)
    subsets = [""] * len(sheet.lines)
    if any(cells := table.cells.get("subset", [])):
        subsets = fields.choices(sheet, cells, SUBSET_WORDS, "subset", "write train, dev or eval")
    columns = table.columns(subsets, meanings, labelled=True)
    ids, labels, paths = columns["utterance"], columns["label"], table.given_paths or columns["utterance"]
    fields.require_labels(sheet, labels, subsets)
    notices = _notices(sheet, columns)
    if "dev" not in subsets:
        recordings = Unsplit(path, ids, labels, columns.get("speaker", []), file_names(paths))
        if not any(recordings.speakers):
            recordings = replace(recordings, speakers=speaker_folders(paths, labels, meanings), unit="folder")
        notices += complete_subsets(columns, recordings, options.split, earlier)
    return Corpus(utterance_table(columns), "table", path.name, notices=notices)


def read_whole_table(path: Path, options: CorpusOptions) -> Corpus:
    """Every row as eval. The paths are enough, even as a bare list."""
    text = read_text(path)
    sheet = (
        with_header(path, text, TABLE_COLUMNS)
        or with_header(path, text, vocabulary.PATH_COLUMNS + vocabulary.ID_COLUMNS, least=1)
        or _list_of_paths(path, text)
    )
    table = Table(sheet)
    columns = table.columns(["eval"] * len(sheet.lines), label_meanings(options.labels), labelled=False)
    notices = _notices(sheet, columns)
    if len(set(table.cells.get("subset", []))) > 1:
        notices.append(f"All {len(sheet.lines):,} rows of {path.name} are scored, whatever their subset.")
    if not any(columns["label"]):
        notices.append(
            f"{path.name} has no column label, or it is empty: there are scores and no error rates."
        )
    return Corpus(utterance_table(columns), "table", path.name, notices=notices)


class Table:
    """A sheet with a header. `cells` holds its columns, under our names for those that we know."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.cells = {name: cells for name, cells in zip(sheet.names, sheet.columns, strict=True) if name}
        # Such tables have always had their files' names as ids, and users' score files rely on that.
        self._named_by_file = {"path", "subset"} <= self.cells.keys()
        for ours, names in _OTHER_NAMES.items():
            theirs = next((name for name in names if name in self.cells), None)
            if theirs and not (ours == "utterance" and self._named_by_file):
                self.cells[ours] = self.cells.pop(theirs)
        if "subset" not in self.cells:  # a split under any other name must not be drawn afresh
            for name, cells in self.cells.items():
                if name not in COLUMNS and fields.reads_as_subsets(cells, SUBSET_WORDS):
                    self.cells["subset"] = self.cells.pop(name)
                    break
        paths = [cell.replace("\\", "/") for cell in self.cells.get("path", [])]
        self.given_paths = paths if any(paths) or "utterance" not in self.cells else []

    def ids(self) -> list[str]:
        if "utterance" in self.cells:
            return fields.unique_ids(self.sheet, self.cells["utterance"], "give each row its own")
        paths = self.given_paths
        if self._named_by_file:
            paths = [_EXTENSION.sub("", path) for path in paths]
            if len(set(names := file_names(paths))) == len(names) and all(names):
                return names
        return fields.unique_ids(self.sheet, paths, "add an utterance column that tells these files apart")

    def columns(self, subsets: list[str], meanings: Mapping[str, str], *, labelled: bool) -> Columns:
        sheet, cells = self.sheet, self.cells
        missing = [] if cells.keys() & {"path", "utterance"} else ["path"]
        if missing := missing + ["label"] * (labelled and "label" not in cells):
            found = ", ".join(filter(None, sheet.names))
            raise InputError(f"{sheet.path} has no column {' or '.join(missing)}: {_NEEDED}; it has {found}")
        labels = fields.labels(sheet, cells.get("label", [""] * len(subsets)), meanings)
        columns = {"subset": subsets, "label": labels}
        if self.given_paths:
            columns["path"] = _absolute_paths(sheet, self.given_paths, subsets)
        columns["utterance"] = self.ids()
        groupings = [name for name in cells if name == "speaker" or name not in COLUMNS]
        return columns | {name: fields.conditions(cells[name]) for name in groupings}


def _list_of_paths(path: Path, text: str) -> Sheet:
    lines = {number: line.strip() for number, line in enumerate(text.split("\n"), start=1) if line.strip()}
    if not all(line.lower().endswith(AUDIO_EXTENSIONS) for line in lines.values()):
        raise InputError(
            f"{path} has no header: a table to test on needs the column path, and label for error rates. "
            "For an official corpus, give its folder"
        )
    return Sheet(path, list(lines), [list(lines.values())], ["path"])


def _notices(sheet: Sheet, columns: Columns) -> list[str]:
    """Point out what is allowed, but may be a slip."""
    notices = [
        f"Column {number} of {sheet.path.name} has no name and is ignored."
        for number, (name, values) in enumerate(zip(sheet.names, sheet.columns, strict=True), start=1)
        if not name and any(values)
    ]
    unlabelled, trials = columns["label"].count(""), columns["subset"].count("eval")
    if 0 < unlabelled < trials:
        notices.append(f"{unlabelled:,} of the {trials:,} eval rows have no label.")
    for name in (name for name in columns if name == "speaker" or name not in COLUMNS):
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
