"""A study of 60 runs beside one of them, each from a cold cache."""

from pathlib import Path

import pandas as pd

from benchmarks.measuring import show, stages, timed_cold, warm_up, workflow

STUDY = {"vary": {"features.mfs.width": [2, 3, 5, 9]}, "seeds": 3, "folds": 5}
ONE_RUN = {"folds": 5, "fold": 0}


def run(corpus: Path, folder: Path) -> None:
    warm_up(folder)
    rows = []
    for name, config in (("one run", ONE_RUN), ("the study", STUDY)):
        shared = {"corpus": str(corpus), "gmm": {"components": 64}}
        seconds = timed_cold(workflow, folder / name, shared | config)
        used = stages(folder / name).set_index("stage")
        rows.append([name, seconds, used["core-seconds"].sum(), used.jobs.sum(), used.jobs["features"]])
    show("The study's stages", used.reset_index(), 1)
    columns = ["", "seconds", "core-seconds in jobs", "jobs", "feature jobs"]
    show("Each to its report, at 64 components", pd.DataFrame(rows, columns=columns), 0)
