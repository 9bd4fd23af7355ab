"""`replaycm evaluate`: the field's standard numbers for any score file."""

import sys
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from replaycm.corpus.answer_keys import PART_WORDS, Key
from replaycm.corpus.lookup import NO_MATCH
from replaycm.corpus.matching import match_names
from replaycm.corpus.reader import read_key
from replaycm.corpus.scores import matched_scores, read_scores, read_verification_scores
from replaycm.corpus.utterances import VerificationFiles
from replaycm.corpus.vocabulary import PHASE_WORDS, plain_labels, spelling
from replaycm.metrics.costs import llr_measures, tandem_costs
from replaycm.support.errors import InputError, refuse
from replaycm.support.spreadsheet import csv_text

PREFERENCE = ("eval", "dev", "train", "progress", "hidden", "")


def main(
    scores: Path,
    key: Path,
    subset: str | None = None,
    threshold: float = 0.0,
    verification_scores: Path | None = None,
    verification_key: Path | None = None,
    labels: str | None = None,
) -> None:
    if verification_key and not verification_scores:
        raise InputError("--verification-key gives the types of trials; give --verification-scores too.")
    values, genuine, subset = _trials(scores, key, subset, _label_mapping(labels))
    tandem = None
    if verification_scores:
        files = _verification_files(verification_scores, verification_key, subset)
        tandem = tandem_costs(*read_verification_scores(files))
    row = llr_measures(values, genuine, threshold, tandem)
    if row["eer_nearest"] > 50:
        negated = llr_measures(-values, genuine, -threshold)["eer"]
        _note(
            "the scores rank the classes backwards: genuine trials should score higher, and here spoofs do. "
            f"Negated, they have an EER of {negated:.2f}%. Check the scores' sign and the key's labels."
        )
    counts = {"genuine_trials": int(genuine.sum()), "spoof_trials": int((~genuine).sum())}
    whole = {**row, **counts, "subset": subset or "all"}
    sys.stdout.write(csv_text(list(whole), [whole]))


def _trials(
    scores: Path, source: Path, asked: str | None, labels: dict[str, str]
) -> tuple[np.ndarray, np.ndarray, str]:
    """The scores of one subset's labelled trials, which of them are genuine, and that subset."""
    given, key = read_scores(scores), read_key(source, labels)
    rows = _rows(given, key, source)
    labelled = np.fromiter(map(bool, key.labels), bool, len(rows))
    present, scored = (
        set(compress(key.subsets, trials.tolist())) for trials in (labelled, labelled & (rows != NO_MATCH))
    )
    subset = _subset(source, asked, present, scored)
    chosen = labelled & (np.array(key.subsets, dtype=object) == subset)
    values = matched_scores(given, list(compress(key.ids, chosen.tolist())), rows[chosen], source=scores)
    genuine = (np.array(key.labels, dtype=object) == "genuine")[chosen]
    if genuine.all() or not genuine.any():
        raise InputError(
            f"{source} has {subset + ' ' if subset else ''}trials of one class only. An EER needs both "
            "genuine and spoof trials."
        )
    if asked is None and len(present) > 1:
        _note(f"the scores cover {subset or 'trials with no subset'}, which was measured; see --subset.")
    if unused := len(given) - len(values):
        _note(f"{unused:,} scores are of other trials, or of unlabelled ones, and were left out.")
    return values, genuine, subset


def _rows(given: pd.Series, key: Key, source: Path) -> np.ndarray:
    """Each trial's row among the scores, which may go by the key's ids or by its paths."""
    scored = given.index.tolist()
    rows = match_names(scored, key.ids)
    for names in key.other_names:
        if len(rows) - rows.count(NO_MATCH) < min(len(rows), len(scored)):
            rows = min(rows, match_names(scored, names), key=lambda found: found.count(NO_MATCH))
    if key.title:
        taken = set(rows)
        spare = [name for row, name in enumerate(scored) if row not in taken]
        refuse(
            [
                f"line {line}: {' '.join(cells)[:100]}"
                for line, cells in key.title
                if set(match_names(spare, cells[:2])) != {NO_MATCH}
            ],
            f"{source}: these trials have scores, but an unknown label or a place above the header",
            "write genuine or spoof, or say what the label means with --labels",
        )
    return np.array(rows)


def _subset(source: Path, asked: str | None, present: set[str], scored: set[str]) -> str:
    """Subsets are never pooled. One score is enough to choose a subset, so that a gap in it is refused."""
    if not present:
        raise InputError(
            f"{source} has no labelled trials. Give a key that has, or say with --labels which folders or "
            "labels are genuine and which spoof."
        )
    known = [subset for subset in PREFERENCE if subset in present]
    if asked is None:
        return next((subset for subset in known if subset in scored), known[0])
    if known == [""]:
        raise InputError(
            f"{source} does not say which trials are in {asked}. Leave out --subset to measure them all, or "
            "give a key with a subset column, such as an experiment's inputs.csv."
        )
    if PART_WORDS.get(spelling(asked)) not in known:
        raise InputError(
            f"{source} has no labelled {asked} trials. Give --subset {' or '.join(filter(None, known))}."
        )
    return PART_WORDS[spelling(asked)]


def _label_mapping(text: str | None) -> dict[str, str]:
    pairs = [pair.rpartition("=") for pair in text.split(",")] if text else []
    if not all(word.strip() for word, _, _ in pairs) or len({word for word, _, _ in pairs}) < len(pairs):
        raise InputError(f"--labels {text}: give each label once with its class, as in 1=genuine,0=spoof.")
    return plain_labels({word: meaning for word, _, meaning in pairs})


def _verification_files(scores: Path, key: Path | None, subset: str) -> VerificationFiles:
    official_key = scores.absolute().parent.parent / "trial_metadata.txt"  # as ASVspoof 2021 has it
    if key is None and scores.name == "score.txt" and official_key.is_file():
        key = official_key
    return VerificationFiles(str(scores), str(key) if key else None, PHASE_WORDS.get(subset, "eval"))


def _note(text: str) -> None:
    print(f"Note: {text}", file=sys.stderr)
