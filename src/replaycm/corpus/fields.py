"""What the cells of a table, protocol or score file mean: ids, labels, subsets and numbers."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from replaycm.audio.listing import AUDIO_EXTENSIONS
from replaycm.corpus.text import Sheet
from replaycm.corpus.vocabulary import AMBIGUOUS_LABELS, LABEL_WORDS, spelling

NO_LABEL = dict.fromkeys(["", "-", "?", "na", "n/a"], "")
LABELS_CURE = (
    "write genuine or spoof, or say what each label means, as with the setting "
    "`labels: {1: genuine, 0: spoof}` or with `evaluate --labels 1=genuine,0=spoof`"
)

_DASHES = frozenset("-\N{EN DASH}\N{EM DASH}")
_ROWS_SAMPLED = 10_000
_WHITE_SPACE = re.compile(r"\s")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+")


def utterance_ids(names: Sequence[str]) -> list[str]:
    """Drop any audio extension, and percent-encode white space, which would break a score file."""
    ids, joined = list(names), "".join(names)
    if "." in joined:
        ids = [name.rpartition(".")[0] if name.lower().endswith(AUDIO_EXTENSIONS) else name for name in ids]
    if joined and joined.split(maxsplit=1) != [joined]:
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
    spellings = {cell: spelling(cell) for cell in set(cells)}
    if unknown := {cell for cell, word in spellings.items() if word not in meanings}:
        faults = ((row, repr(cell)) for row, cell in enumerate(cells) if cell in unknown)
        sheet.refuse(faults, f"unknown {what}", cure)
    translated = {cell: meanings[word] for cell, word in spellings.items()}
    if all(cell == meaning for cell, meaning in translated.items()):
        return list(cells)
    return list(map(translated.__getitem__, cells))


def labels(sheet: Sheet, cells: Sequence[str], meanings: Mapping[str, str] = LABEL_WORDS) -> list[str]:
    """Return "genuine" or "spoof" for each row, or "" for one that has no label."""
    what = "label"
    if {spelling(cell) for cell in set(cells)}.intersection(AMBIGUOUS_LABELS) - meanings.keys():
        what = "label (numbers and truth values are ambiguous, since corpora use them both ways round)"
    return choices(sheet, cells, {**NO_LABEL, **meanings}, what, LABELS_CURE)


def require_labels(sheet: Sheet, found: Sequence[str], subsets: Sequence[str]) -> None:
    if not all(found):
        faults = (
            (row, subset or "no label")
            for row, subset in enumerate(subsets)
            if subset != "eval" and not found[row]
        )
        sheet.refuse(faults, "rows with no label, which only eval may have", "write genuine or spoof")


def share_of_words(cells: Sequence[str], words: Container[str]) -> float:
    """How much of a column is made of `words`, judged by rows from all over it."""
    sample = cells[:: 1 + len(cells) // _ROWS_SAMPLED]
    return sum(count for cell, count in Counter(sample).items() if spelling(cell) in words) / len(sample)


def reads_as_subsets(cells: Sequence[str], meanings: Mapping[str, str]) -> bool:
    """True despite a few slips, which are then refused; not for a column of places, where one is "train"."""
    share = share_of_words(cells, meanings)
    return share == 1 or (share > 0.5 and len({meanings.get(spelling(cell)) for cell in set(cells)}) > 2)


def conditions(cells: Sequence[str], absent: Container[str] = _DASHES) -> list[str]:
    return ["" if cell in absent else cell for cell in cells]


def is_number(cell: str) -> bool:
    try:
        float(_plain_number(cell))
    except ValueError:
        return False
    return True


def finite_scores(sheet: Sheet, cells: Sequence[str], excused: Container[int] = ()) -> NDArray[np.float64]:
    """Read numbers with a decimal point or, where no other reading is possible, a decimal comma.

    The `excused` rows may lack one, and then give NaN.
    """
    joined = "".join(cells)
    if "," in joined:
        with_comma = [(row, cell) for row, cell in enumerate(cells) if "," in cell]
        grouped = all(_THOUSANDS.fullmatch(cell) for _, cell in with_comma)
        if grouped or "." in joined:
            problem = "a comma in a score may mark decimals or thousands"
            sheet.refuse(with_comma, problem, "write all scores with a decimal point and no grouping")
    try:
        scores = np.fromiter(map(_number_or_nan if "_" in joined else float, cells), np.float64, len(cells))
    except ValueError:
        scores = np.fromiter(map(_number_or_nan, cells), np.float64, len(cells))
    faulty = np.flatnonzero(~np.isfinite(scores)).tolist()
    sheet.refuse(
        ((row, repr(cells[row])) for row in faulty if row not in excused),
        "missing or non-finite scores",
        "give each line a finite number",
    )
    return scores


def _number_or_nan(cell: str) -> float:
    try:
        return float(_plain_number(cell))
    except ValueError:
        return np.nan


def _plain_number(cell: str) -> str:
    # Python would read an id such as 103_1240 as a number.
    return cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").replace("_", " ")
