"""Both presets through the workflow: under stress, with the speakers rotated, and on other corpora."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.measuring import preset, show, utterances, workflow

FOLDS = 5
# The paper's is there for contrast: at one GMM size and under a few conditions, which saves most of its time.
PRESETS = {"extended": preset("extended"), "paper": {"gmm": {"components": 64}}}
STRESS = {"extended": True, "paper": ["padding-1000ms", "noise-30db", "opus-24k"]}
FIGURES = ["eer", "miss_rate", "false_alarm_rate", "unsure", "sure_miss_rate", "sure_false_alarm_rate"]


def _beyond(folder: Path, config: dict[str, Any]) -> pd.DataFrame:
    """The selected system's figures on eval and on each further set."""
    workflow(folder, config, "report.html")
    table = pd.read_csv(folder / "results/x/tables/beyond_the_corpus.csv", index_col="subset")
    return table.filter([*FIGURES, "changed"])


def rotated(corpus: Path, folder: Path) -> list[Path]:
    """A table for each fold, in which one fifth of the speakers is eval and the next is dev."""
    table = utterances(corpus)
    group = table.speaker.map({name: place % FOLDS for place, name in enumerate(sorted(set(table.speaker)))})
    files = [folder / f"fold{fold}.csv" for fold in range(FOLDS)]
    for fold, file in enumerate(files):
        subsets = group.map(defaultdict(lambda: "train", {fold: "eval", (fold + 1) % FOLDS: "dev"}))
        table.assign(subset=subsets).to_csv(file, index=False)
    return files


def _other_corpora(reference_data: Path, folder: Path) -> dict[str, str]:
    tests = {name: reference_data / "physical" / name / "corpus.csv" for name in ("array", "digits")}
    for name in ("commands", "wake-words"):
        tests[name] = folder / f"{name}.csv"
        files = sorted((reference_data / "live-speech" / name).iterdir())
        pd.DataFrame({"path": files, "label": "genuine"}).to_csv(tests[name], index=False)
    return {name: str(path) for name, path in tests.items()}


def run(corpus: Path, folder: Path) -> None:
    tests, folds = _other_corpora(corpus.parents[1], folder), rotated(corpus, folder)
    for name, settings in PRESETS.items():
        elsewhere = _beyond(folder, settings | {"corpus": str(corpus), "tests": tests})
        show(f"{name}, on other corpora, in percent", elsewhere.reset_index(), 1)
        by_fold = pd.concat(
            [_beyond(folder, settings | {"corpus": str(fold), "stress": STRESS[name]}) for fold in folds]
        ).groupby("subset", sort=False)
        means = by_fold.mean().assign(worst_eer=by_fold.eer.max(), worst_unsure=by_fold.unsure.max())
        show(f"{name}, under stress, in percent: the mean of {FOLDS} folds", means.reset_index(), 1)
