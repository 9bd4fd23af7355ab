"""Read other systems' score files, and match their scores to utterances."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from replaycm.corpus import fields
from replaycm.corpus.text import read_text, with_header, without_header
from replaycm.support.errors import InputError, refuse

Scores = NDArray[np.float64]

_SCORE_COLUMNS = ("score", "cm-score")
_FORM = "`utterance score` or `utterance attack label score`"
_TRIAL_TYPES = ("target", "nontarget", "spoof")
_VERIFICATION_FORM = "`source trial-type score`, the type being target, nontarget or spoof"


def read_scores(path: Path) -> pd.Series:
    """Return finite scores by utterance id, in the file's order."""
    path = Path(path)
    text = read_text(path)
    known = (*fields.ID_COLUMNS, *_SCORE_COLUMNS)
    sheet = with_header(path, text, known) or without_header(path, text, _ends_in_number, _FORM)
    names, cells = sheet.column(*fields.ID_COLUMNS), sheet.column(*_SCORE_COLUMNS)
    if names is None or cells is None:
        # Four columns that end in two numbers are some other form, with no telling which is the score.
        width = len(sheet.columns)
        if width != 2 and (width != 4 or fields.is_number(sheet.columns[2][0])):
            raise InputError(
                f"{path}: cannot tell the id and the score among its {width} column(s); write each line as "
                f"{_FORM}, or name the columns utterance and score in a header"
            )
        names, cells = sheet.columns[0], sheet.columns[-1]
    scores = fields.finite_scores(sheet, cells)
    return pd.Series(scores, index=pd.Index(fields.unique_ids(sheet, names), name="utterance"), name="score")


def align_scores(scores: pd.Series, utterances: Sequence[str], *, source: Path) -> Scores:
    """Return the score of each of `utterances`, in their order. Scores of other utterances are ignored."""
    by_id = dict(zip(fields.utterance_ids(scores.index.tolist()), scores.tolist(), strict=True))
    ids = fields.utterance_ids(list(utterances))
    if not by_id.keys() >= set(ids):
        by_id = _by_file_name(by_id) | by_id
    if missing := [name for name in ids if name not in by_id]:
        cure = "score every trial"
        if len(missing) == len(ids) and by_id:
            cure = f"its ids look like {scores.index[0]}, so check that it is for this corpus and subset"
        refuse(missing, f"{source}: missing scores for {len(missing):,} of {len(ids):,} utterances", cure)
    return np.array([by_id[name] for name in ids], dtype=np.float64)


def read_verification_scores(path: Path) -> tuple[Scores, Scores, Scores]:
    """Return a speaker verification system's scores for target, non-target and spoof trials."""
    path = Path(path)
    sheet = without_header(path, read_text(path), _ends_in_number, _VERIFICATION_FORM)
    if len(sheet.columns) < 2:
        raise InputError(f"{path} has one column; write each line as {_VERIFICATION_FORM}")
    meanings = {name: name for name in _TRIAL_TYPES} | {"non-target": "nontarget"}
    cure = f"write each line as {_VERIFICATION_FORM}"
    types = np.array(fields.choices(sheet, sheet.columns[-2], meanings, "trial type", cure))
    if absent := [name for name in _TRIAL_TYPES if name not in types]:
        raise InputError(f"{path} has no {' or '.join(absent)} trials; t-DCF needs scores of all three types")
    scores = fields.finite_scores(sheet, sheet.columns[-1])
    target, nontarget, spoof = (scores[types == name] for name in _TRIAL_TYPES)
    return target, nontarget, spoof


def _by_file_name(by_id: dict[str, float]) -> dict[str, float]:
    """Many systems list a recording by its path, which stands for the file's name if no other shares it."""
    names = [path.replace("\\", "/").rpartition("/")[2] for path in by_id]
    counts = Counter(names)
    return {name: score for name, score in zip(names, by_id.values(), strict=True) if counts[name] == 1}


def _ends_in_number(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and fields.is_number(filled[-1])
