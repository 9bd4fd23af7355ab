"""What the cells of a table, protocol or score file mean: ids, labels, subsets and numbers."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from replaycm.audio.listing import AUDIO_EXTENSIONS
from replaycm.corpus.text import Sheet

LABELS = dict.fromkeys(["genuine", "bonafide", "bona fide", "bona-fide", "bona_fide"], "genuine") | {
    "spoof": "spoof"
}
NO_LABEL = dict.fromkeys(["", "-", "?", "na", "n/a"], "")
ID_COLUMNS = ("utterance", "filename", "file", "id", "path")

_WHITE_SPACE = re.compile(r"\s")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")


def utterance_ids(names: Sequence[str]) -> list[str]:
    """Drop any audio extension, and percent-encode white space, which would break a score file."""
    ids = [name.rpartition(".")[0] if name.lower().endswith(AUDIO_EXTENSIONS) else name for name in names]
    if _WHITE_SPACE.search("".join(ids)):
        ids = [_WHITE_SPACE.sub(lambda space: quote(space[0]), name) for name in ids]
    return ids


def unique_ids(sheet: Sheet, names: Sequence[str], cure: str = "keep one line for each") -> list[str]:
    ids = utterance_ids(names)
    if not all(ids):
        sheet.refuse(
            ((row, "no id") for row, name in enumerate(ids) if not name), "empty ids", "fill them in"
        )
    sheet.refuse_repeats(ids, "duplicate utterance ids", cure)
    return ids


def choices(
    sheet: Sheet, cells: Sequence[str], meanings: Mapping[str, str], what: str, cure: str
) -> list[str]:
    """Translate cells, in any letter case, by `meanings`."""
    spellings = {cell: " ".join(cell.lower().split()) for cell in set(cells)}
    if unknown := {cell for cell, spelling in spellings.items() if spelling not in meanings}:
        faults = ((row, repr(cell)) for row, cell in enumerate(cells) if cell in unknown)
        sheet.refuse(faults, f"unknown {what}", cure)
    return [meanings[spellings[cell]] for cell in cells]


def labels(sheet: Sheet, cells: Sequence[str], subsets: Sequence[str]) -> list[str]:
    """Return "genuine" or "spoof" for each row, or "" for an eval row that has no label."""
    cure = "write genuine (or bonafide) or spoof"
    found = choices(sheet, cells, LABELS | NO_LABEL, "label", cure)
    if not all(found):
        faults = ((row, subset) for row, subset in enumerate(subsets) if subset != "eval" and not found[row])
        sheet.refuse(faults, "rows with no label, which only eval may have", cure)
    return found


def conditions(cells: Sequence[str]) -> list[str]:
    return ["" if cell == "-" else cell for cell in cells]


def is_number(cell: str) -> bool:
    try:
        float(_plain_number(cell))
    except ValueError:
        return False
    return True


def finite_scores(sheet: Sheet, cells: Sequence[str]) -> NDArray[np.float64]:
    """Read numbers with a decimal point or, where no other reading is possible, a decimal comma."""
    if with_comma := [(row, cell) for row, cell in enumerate(cells) if "," in cell]:
        grouped = all(_THOUSANDS.fullmatch(cell) for _, cell in with_comma)
        if grouped or any("." in cell for cell in cells):
            problem = "a comma in a score may mark decimals or thousands"
            sheet.refuse(with_comma, problem, "write all scores with a decimal point and no grouping")
    scores = np.array([float(_plain_number(cell)) if is_number(cell) else np.nan for cell in cells])
    sheet.refuse(
        ((row, repr(cells[row])) for row in np.flatnonzero(~np.isfinite(scores)).tolist()),
        "missing or non-finite scores",
        "give each line a finite number",
    )
    return scores


def _plain_number(cell: str) -> str:
    # Python would read an id such as 103_1240 as a number.
    return cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").replace("_", " ")
