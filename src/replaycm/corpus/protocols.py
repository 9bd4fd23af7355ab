"""Read one protocol file of an ASVspoof layout."""

from collections.abc import Sequence
from pathlib import Path

from replaycm.corpus import fields
from replaycm.corpus.layouts import Layout
from replaycm.corpus.text import read_text, without_header
from replaycm.corpus.utterances import Columns
from replaycm.corpus.vocabulary import LABEL_WORDS, PHASE_WORDS
from replaycm.support.errors import InputError


def read_protocol(path: Path, layout: Layout, subset: str) -> Columns:
    """Return every column that the layout has, and `subset`; any that this file lacks is left empty."""
    form = "`" + " ".join(name or "-" for name in layout.columns) + "`"
    sheet = without_header(path, read_text(path), _is_trial, form)
    forms = [layout.columns]
    if subset == "eval":
        labelled = _has_label([cell for column in sheet.columns for cell in column[:100]])
        forms += [("utterance", "label")] if labelled else [("utterance",), layout.unlabelled_columns]
    names = next((names for names in forms if len(names) == len(sheet.columns)), None)
    if names is None:
        raise InputError(
            f"{path} has {len(sheet.columns)} columns, where a protocol of {layout.title} has "
            f"{len(layout.columns)}; write each line as {form}"
        )
    cells = dict(zip(names, sheet.columns, strict=True))
    sheet.columns.clear()  # so that each is freed once it is read
    blank, subsets = [""] * len(sheet.lines), [subset] * len(sheet.lines)
    columns = {
        "utterance": fields.unique_ids(sheet, cells["utterance"]),
        "label": fields.labels(sheet, cells.pop("label", blank)),
        "subset": subsets,
    }
    fields.require_labels(sheet, columns["label"], subsets)
    if "phase" in cells:
        cure = "write eval, progress or hidden"
        columns["phase"] = fields.choices(sheet, cells["phase"], PHASE_WORDS, "phase", cure)
    for name in layout.columns:
        if name and name not in columns:
            columns[name] = fields.conditions(cells.pop(name)) if name in cells else blank
    return columns


def _has_label(cells: Sequence[str]) -> bool:
    return any(cell.lower() in LABEL_WORDS for cell in cells)


def _is_trial(cells: Sequence[str]) -> bool:
    """Official ids, such as E_1000001 and PA_E_0000001, end in an underscore and a number."""
    ids = fields.utterance_ids(cells)
    numbered = any("_" in name and name.rpartition("_")[2].isdigit() for name in ids)
    # A title may hold a label too, as in "Replay trials".
    return numbered or (_has_label(cells) and len(cells) > 1 and any(map(str.isdigit, "".join(cells))))
