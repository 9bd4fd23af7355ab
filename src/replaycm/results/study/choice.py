"""The combination that dev chooses.

One fold's dev is another's eval, so a choice by the mean of all folds would have seen every eval label. Each
fold therefore chooses by its own dev, and is judged on its own eval.
"""

from collections import Counter
from dataclasses import dataclass

import pandas as pd

from replaycm.results.study.finished import FinishedStudy

# These change dev's trials themselves, so the lowest EER would only show which dev is the easiest.
DATA_SETTINGS = ("corpus", "demo", "labels", "phase", "simulate_replay", "split")


@dataclass(frozen=True)
class Choice:
    system: str
    by_fold: list[int]  # each fold's combination
    combination: int  # the one chosen most often
    is_tied: bool  # all have the same dev EER, so it is merely the first
    held_out: pd.Series  # the EER of each fold's own choice, for each seed


def is_choosable(setting: str) -> bool:
    return setting.partition(".")[0] not in DATA_SETTINGS and not setting.endswith(".seed")


def choices(study: FinishedStudy, system: str) -> list[Choice]:
    """One for each value of the other settings, where there is something to choose from."""
    rivals: dict[str, list[int]] = {}
    for combination, values in enumerate(study.combinations):
        if study.summary.get((combination, system, "dev"), {}).get("runs") == study.repeats:
            data = [value for name, value in values.items() if not is_choosable(name)]
            rivals.setdefault(repr(data), []).append(combination)
    return [_choice(study, system, among) for among in rivals.values() if len(among) > 1]


def _choice(study: FinishedStudy, system: str, among: list[int]) -> Choice:
    rows = study.figures[(study.figures["system"] == system) & study.figures["combination"].isin(among)]
    dev = rows[rows["subset"] == "dev"].pivot_table("eer", "fold", "combination").round(9)
    by_fold = dev.idxmin(axis="columns")
    votes, means = Counter(by_fold), dev.mean()
    is_judged = (rows["subset"] == study.held_out) & (rows["combination"] == rows["fold"].map(by_fold))
    return Choice(
        system,
        by_fold.tolist(),
        min(votes, key=lambda combination: (-votes[combination], means[combination], combination)),
        bool((dev.nunique(axis="columns") == 1).all()),
        rows["eer"][is_judged].dropna(),
    )
