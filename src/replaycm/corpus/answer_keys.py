"""Read the right answers from a file: a protocol, a key, a table, or a score file with labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from replaycm.corpus import fields
from replaycm.corpus.table import Table
from replaycm.corpus.text import Row, Sheet, read_text, with_header, without_header
from replaycm.corpus.vocabulary import (
    AMBIGUOUS_LABELS,
    PHASE_WORDS,
    SUBSET_WORDS,
    TABLE_COLUMNS,
    label_meanings,
    spelling,
)
from replaycm.support.errors import InputError

PART_WORDS = SUBSET_WORDS | PHASE_WORDS  # a phase of ASVspoof 2021 is measured alone, as a subset is
_FORM = "`utterance label`, or as a line of an ASVspoof protocol"


@dataclass(frozen=True)
class Key:
    """Each trial's id, label and subset. An empty string stands for no label, or for no subset."""

    ids: Sequence[str]
    labels: Sequence[str]
    subsets: Sequence[str]
    other_names: Sequence[Sequence[str]] = ()  # columns that scores may go by instead, such as the paths
    title: Sequence[Row] = ()


def read_key_file(path: Path, labels: Mapping[str, str]) -> Key:
    """Find the columns of ids, labels and subsets, by name or else by content."""
    text, meanings = read_text(path), label_meanings(labels)

    def is_record(cells: Sequence[str]) -> bool:
        return any(spelling(cell) in meanings for cell in cells)

    sheet = with_header(path, text, TABLE_COLUMNS) or without_header(path, text, is_record, _FORM)
    table = Table(sheet) if sheet.names else None
    if table and "label" in table.cells and table.cells.keys() & {"utterance", "path"}:
        ids, cells = table.ids(), table.cells["label"]
        others = [names for names in (table.given_paths, table.cells.get("id")) if names]
    else:
        names, cells = _columns_by_content(sheet, meanings)
        ids, others = fields.unique_ids(sheet, names), []
    subsets = _subsets(sheet, table.cells.get("subset") if table else None)
    return Key(ids, fields.labels(sheet, cells, meanings), subsets, others, sheet.title)


def _columns_by_content(sheet: Sheet, meanings: Mapping[str, str]) -> tuple[Sequence[str], Sequence[str]]:
    shares = [fields.share_of_words(column, meanings) for column in sheet.columns]
    if not any(shares):  # so that 0 and 1 are refused for what they are
        shares = [float(fields.share_of_words(column, AMBIGUOUS_LABELS) == 1) for column in sheet.columns]
    if len(shares) < 2 or not any(shares):
        raise InputError(
            f"{sheet.path} has no column of labels (genuine or bonafide, spoof) beside its ids; give a "
            f"key with each line as {_FORM}, or say what its labels mean with --labels"
        )
    # Where two columns hold only labels, one describes the audio, as "real" may: the other has both classes.
    best = [column for column, share in enumerate(shares) if share == max(shares)]
    label = max(best, key=lambda i: len({meanings.get(spelling(cell)) for cell in set(sheet.columns[i])}))
    # The id comes first or, in the wide protocols used since 2019, after the speaker.
    first = [
        i for i, column in enumerate(sheet.columns[:3]) if not fields.reads_as_subsets(column, PART_WORDS)
    ]
    candidates = [column for column in first[:2][:: -1 if len(shares) >= 5 else 1] if column != label]
    if not candidates:
        raise InputError(f"{sheet.path} has no column of ids; give a key with each line as {_FORM}")
    utterance = max(candidates, key=lambda column: len(set(sheet.columns[column])))
    return sheet.columns[utterance], sheet.columns[label]


def _subsets(sheet: Sheet, named: Sequence[str] | None) -> list[str]:
    """From the column so named, or one that reads like it, or from an official protocol's file name."""
    found = [named] if named and any(named) else []
    # Beside a subset that is eval throughout, there may be a column of phases.
    words = PHASE_WORDS if found else PART_WORDS
    if found := found + [column for column in sheet.columns if fields.reads_as_subsets(column, words)]:
        cells = next((column for column in found if len(set(column)) > 1), found[0])
        return fields.choices(sheet, cells, PART_WORDS, "subset", "write train, dev or eval")
    official = re.match(r"asvspoof.*[._](train|dev|eval)[._]", sheet.path.name.lower())
    return [official[1] if official else ""] * len(sheet.lines)
