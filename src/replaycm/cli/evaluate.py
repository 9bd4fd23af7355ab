"""`replaycm evaluate`: the field's standard numbers for any score file."""

import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from replaycm.corpus.reader import read_key
from replaycm.corpus.scores import align_scores, read_scores, read_verification_scores
from replaycm.metrics.costs import llr_measures, tandem_costs
from replaycm.support.errors import InputError
from replaycm.support.spreadsheet import csv_text


def main(
    scores: Path, key: Path, subset: str | None, threshold: float, verification_scores: Path | None
) -> None:
    given = read_scores(scores)
    values, labels = _matched(given, scores, key, subset)
    genuine = (labels == "genuine").to_numpy()
    if genuine.all() or not genuine.any():
        raise InputError(f"{key} has trials of one class only. An EER needs both genuine and spoof trials.")
    if unused := len(given) - len(values):
        print(f"Note: {unused:,} scores are of other trials and were left out.", file=sys.stderr)
    tandem = tandem_costs(*read_verification_scores(verification_scores)) if verification_scores else None
    row = llr_measures(values, genuine, threshold, tandem)
    row |= {"genuine_trials": int(genuine.sum()), "spoof_trials": int((~genuine).sum())}
    sys.stdout.write(csv_text(list(row), [row]))


def _matched(given: pd.Series, scores: Path, key: Path, subset: str | None) -> tuple[np.ndarray, pd.Series]:
    """Scores in the key's order, and their labels. A corpus's subsets are never pooled."""
    labels = read_key(key, subset=subset)
    for guess in () if subset else ("eval", "dev", "train"):
        with suppress(InputError):
            part = read_key(key, subset=guess)
            if len(part) == len(labels):  # the key has one subset, or none
                break
            values = align_scores(given, list(part.index), source=scores)
            print(f"Note: the scores cover {guess}, which was measured; see --subset.", file=sys.stderr)
            return values, part
    return align_scores(given, list(labels.index), source=scores), labels
