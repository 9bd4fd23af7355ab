"""Read labels from a file that has no subsets: a protocol, a key, a score file with labels."""

from collections.abc import Sequence
from pathlib import Path

from replaycm.corpus import fields
from replaycm.corpus.text import Sheet, read_text, with_header, without_header
from replaycm.support.errors import InputError

_FORM = "`utterance label`, or as a line of an ASVspoof protocol"


def read_key_sheet(path: Path) -> Sheet:
    text = read_text(path)
    known = (*fields.ID_COLUMNS, "label", "subset")
    return with_header(path, text, known) or without_header(path, text, has_label, _FORM)


def has_label(cells: Sequence[str]) -> bool:
    return any(cell.lower() in fields.LABELS for cell in cells)


def labels_by_id(sheet: Sheet) -> dict[str, str]:
    """Find the columns of ids and labels, by name or else by content. Unlabelled rows are left out."""
    names, cells = sheet.column(*fields.ID_COLUMNS), sheet.column("label")
    if names is None or cells is None:
        names, cells = _columns_by_content(sheet)
    labels = fields.labels(sheet, cells, ["eval"] * len(cells))
    return {name: label for name, label in zip(fields.unique_ids(sheet, names), labels, strict=True) if label}


def _columns_by_content(sheet: Sheet) -> tuple[Sequence[str], Sequence[str]]:
    counts = [sum(cell.lower() in fields.LABELS for cell in column) for column in sheet.columns]
    if len(counts) < 2 or not any(counts):
        raise InputError(
            f"{sheet.path} has no column of labels (genuine or bonafide, spoof) beside its ids; "
            f"give a key with each line as {_FORM}"
        )
    label = counts.index(max(counts))
    # The id comes first or, in the wide protocols used since 2019, after the speaker.
    candidates = [column for column in ((1, 0) if len(counts) >= 5 else (0, 1)) if column != label]
    utterance = max(candidates, key=lambda column: len(set(sheet.columns[column])))
    return sheet.columns[utterance], sheet.columns[label]
