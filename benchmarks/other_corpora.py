"""The extended preset and the paper's streams, trained on one corpus and tested on the other sets."""

from pathlib import Path

import pandas as pd

from benchmarks.measuring import preset, show, workflow

# The paper's is there for contrast, at one GMM size, which saves most of its time.
PRESETS = {"extended": preset("extended"), "paper": {"gmm": {"components": 64}}}
FIGURES = ["eer", "miss_rate", "false_alarm_rate", "unsure", "sure_miss_rate", "sure_false_alarm_rate"]
STRESS = ["reverb-400ms", "telephone", "padding-1000ms", "noise-30db"]


def _tests(reference_data: Path, folder: Path) -> dict[str, str]:
    tests = {name: reference_data / "physical" / name / "corpus.csv" for name in ("array", "digits")}
    for name in ("commands", "wake-words"):
        tests[name] = folder / f"{name}.csv"
        files = sorted((reference_data / "live-speech" / name).iterdir())
        pd.DataFrame({"path": files, "label": "genuine"}).to_csv(tests[name], index=False)
    return {name: str(path) for name, path in tests.items()}


def run(corpus: Path, folder: Path) -> None:
    data = {"corpus": str(corpus), "tests": _tests(corpus.parents[1], folder), "stress": STRESS}
    for name, settings in PRESETS.items():
        workflow(folder, settings | data, "report.html")
        table = pd.read_csv(folder / "results/x/tables/beyond_the_corpus.csv")
        show(f"{name}, in percent", table[["subset", *FIGURES]], 1)
