"""Read score files: a countermeasure's, by utterance, and a speaker verification system's."""

import json
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from replaycm.corpus import fields, vocabulary
from replaycm.corpus.lookup import NO_MATCH, are_distinct, fingerprints, places_of
from replaycm.corpus.matching import match_names
from replaycm.corpus.text import Sheet, read_text, with_header, without_header
from replaycm.corpus.utterances import VerificationFiles
from replaycm.corpus.vocabulary import PHASE_WORDS
from replaycm.support.errors import InputError, refuse

Scores = NDArray[np.float64]

_NAME_COLUMNS = ("utterance", "filename", "file", "id", *vocabulary.PATH_COLUMNS, *vocabulary.ID_COLUMNS)
_SCORE_COLUMNS = ("score", "cm-score")
_FORM = "`utterance score` or `utterance attack label score`"
_TRIAL_TYPES = ("target", "nontarget", "spoof")
_TYPE_WORDS = {name: name for name in _TRIAL_TYPES} | {"non-target": "nontarget"}
_VERIFICATION_FORM = "`source trial-type score`, the type being target, nontarget or spoof"


def read_scores(path: Path) -> pd.Series:
    """Return scores by utterance id, in the file's order.

    All are finite, but for NaN where `replaycm score` reported an error. `align_scores` refuses those.
    """
    path = Path(path)
    text = read_text(path)
    sheet = (
        _json_lines(path, text)
        or with_header(path, text, (*_NAME_COLUMNS, *_SCORE_COLUMNS))
        or without_header(path, text, _ends_in_number, _FORM)
    )
    names, cells = sheet.column(*_NAME_COLUMNS), sheet.column(*_SCORE_COLUMNS)
    if names is None or cells is None:
        # Four columns that end in two numbers are some other form, with no telling which is the score.
        width = len(sheet.columns)
        if width != 2 and (width != 4 or fields.is_number(sheet.columns[2][0])):
            raise InputError(
                f"{path}: cannot tell the id and the score among its {width} column(s); write each line as "
                f"{_FORM}, or name the columns utterance and score in a header"
            )
        names, cells = sheet.columns[0], sheet.columns[-1]
    failed = {row for row, decision in enumerate(sheet.column("decision") or []) if decision == "error"}
    scores = fields.finite_scores(sheet, cells, excused=failed)
    ids = pd.Index(fields.unique_ids(sheet, names), name="utterance", dtype=object)
    return pd.Series(scores, index=ids, name="score")


def align_scores(scores: pd.Series, utterances: Sequence[str], *, source: Path) -> Scores:
    """Return the score of each of `utterances`, in their order. Scores of other utterances are ignored."""
    names = list(utterances)
    return matched_scores(
        scores, names, np.array(match_names(scores.index.tolist(), names), int), source=source
    )


def matched_scores(
    scores: pd.Series, names: Sequence[str], rows: NDArray[np.int_], *, source: Path
) -> Scores:
    """The scores in `rows`, as `match_names` found them for `names`. Refuses if any is missing."""
    values = np.append(scores.to_numpy(np.float64), np.nan)[rows]  # NO_MATCH picks the last
    if lacking := np.flatnonzero(~np.isfinite(values)).tolist():
        cure = "score every trial"
        if len(scores) and (rows == NO_MATCH).all():
            cure = f"its ids look like {scores.index[0]}, so check that it is for this corpus and subset"
        refuse(
            [names[i] + " (its row has an error)" * int(rows[i] != NO_MATCH) for i in lacking],
            f"{source}: missing scores for {len(lacking):,} of {len(names):,} utterances",
            cure,
        )
    return values


def read_verification_scores(files: VerificationFiles) -> tuple[Scores, Scores, Scores]:
    """Return a speaker verification system's scores for target, non-target and spoof trials."""
    path = Path(files.scores)
    if files.key:
        types, scores = _joined_with_key(path, Path(files.key), files.phase or "eval")
    else:
        sheet = without_header(path, read_text(path), _ends_in_number, _VERIFICATION_FORM)
        if len(sheet.columns) < 2:
            raise InputError(f"{path} has one column; write each line as {_VERIFICATION_FORM}")
        cure = f"write each line as {_VERIFICATION_FORM}, or give the key that has the types"
        types = fields.choices(sheet, sheet.columns[-2], _TYPE_WORDS, "trial type", cure)
        scores = fields.finite_scores(sheet, sheet.columns[-1])
    if absent := [name for name in _TRIAL_TYPES if name not in types]:
        raise InputError(
            f"{files.key or path} has no {' or '.join(absent)} trials"
            f"{f' in the {files.phase} phase' if files.key and files.phase else ''}; "
            "t-DCF needs scores of all three types"
        )
    kinds = np.array(types, dtype=object)
    target, nontarget, spoof = (scores[kinds == name] for name in _TRIAL_TYPES)
    return target, nontarget, spoof


def _joined_with_key(path: Path, key: Path, phase: str) -> tuple[list[str], Scores]:
    """The trial types and scores of one phase."""
    scored, scores = _scored_trials(path)
    form = "a line of an ASVspoof 2021 key: `speaker trial ... type trim phase`"
    sheet = without_header(
        key, read_text(key), lambda cells: bool(_TYPE_WORDS.keys() & cells), form, wanted=(0, 1, -3, -1)
    )
    if len(sheet.columns) < 5:
        raise InputError(f"{key} has {len(sheet.columns)} columns; write each line as {form}")
    cure = f"write each line as {form}"
    phases = fields.choices(sheet, sheet.columns[-1], PHASE_WORDS, "phase", cure)
    wanted = np.array(phases, dtype=object) == phase
    types = fields.choices(sheet, sheet.columns[-3], _TYPE_WORDS, "trial type", cure)
    rows, (speakers, recordings) = places_of(_verification_trials(sheet), scored), sheet.columns[:2]
    lacking = np.flatnonzero(wanted & (rows == NO_MATCH)).tolist()
    missing = [f"{speakers[row]} {recordings[row]}" for row in lacking]
    refuse(missing, f"{path} lacks {len(missing):,} trials of {key}", "use scores and a key of one release")
    return list(compress(types, wanted.tolist())), scores[rows[wanted]]


def _scored_trials(path: Path) -> tuple[np.ndarray, Scores]:
    form = "`speaker trial score`"
    sheet = without_header(path, read_text(path), _ends_in_number, form)
    if len(sheet.columns) != 3:
        raise InputError(f"{path} has {len(sheet.columns)} columns; write each line as {form}")
    scores = fields.finite_scores(sheet, sheet.columns.pop())
    return _verification_trials(sheet), scores


def _verification_trials(sheet: Sheet) -> np.ndarray:
    """The fingerprint of each trial's speaker and recording."""
    if not are_distinct(trials := fingerprints(*sheet.columns[:2])):
        names = list(map(" ".join, zip(*sheet.columns[:2], strict=True)))
        sheet.refuse_repeats(names, "duplicate trials", "keep one line for each")
    return trials


def _json_lines(path: Path, text: str) -> Sheet | None:
    """Read what `replaycm score --format jsonl` prints; None for any other file."""
    if not text.lstrip().startswith('{"'):
        return None
    rows = {}
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            try:
                row = json.loads(line)
                name = next(row[column] for column in _NAME_COLUMNS if column in row)
                rows[number] = (str(name), str(row["score"]), str(row.get("decision")))
            except (ValueError, TypeError, KeyError, StopIteration):
                raise InputError(
                    f"{path}, line {number}: not a JSON object with a path and a score; mend or remove it"
                ) from None
    return Sheet(path, list(rows), list(zip(*rows.values(), strict=True)), ["path", "score", "decision"])


def _ends_in_number(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and fields.is_number(filled[-1])
