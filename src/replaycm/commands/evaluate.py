"""`replaycm evaluate`: the field's standard numbers for any score file."""

import sys
from pathlib import Path

from replaycm.corpus.reader import read_key
from replaycm.corpus.scores import align_scores, read_scores, read_verification_scores
from replaycm.errors import InputError
from replaycm.metrics import act_dcf, cllr, measures, tandem_costs
from replaycm.spreadsheet import csv_text


def main(
    scores: Path, key: Path, subset: str | None, threshold: float, verification_scores: Path | None
) -> None:
    given, labels = read_scores(scores), read_key(key, subset=subset)
    values = align_scores(given, list(labels.index), source=scores)
    genuine = (labels == "genuine").to_numpy()
    if genuine.all() or not genuine.any():
        raise InputError(f"{key} has trials of one class only. An EER needs both genuine and spoof trials.")
    if unused := len(given) - len(values):
        print(f"Note: {unused:,} scores are not in the key and were left out.", file=sys.stderr)
    tandem = tandem_costs(*read_verification_scores(verification_scores)) if verification_scores else None
    row = {
        name: value.item() for name, value in measures(values, values > threshold, genuine, tandem).items()
    }
    row |= {"act_dcf": act_dcf(values, genuine), "cllr": cllr(values, genuine)}
    row |= {"genuine_trials": int(genuine.sum()), "spoof_trials": int((~genuine).sum())}
    sys.stdout.write(csv_text(list(row), [row]))
