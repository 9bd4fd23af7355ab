"""The demo and the extended preset, from a cold cache to the default target."""

from pathlib import Path

import pandas as pd

from benchmarks.measuring import preset, show, timed_cold, warm_up, workflow


def run(corpus: Path, folder: Path) -> None:
    warm_up(folder)
    runs, rows = {"the demo": {}, "the extended preset": {"corpus": str(corpus)} | preset("extended")}, []
    for name, config in runs.items():
        rows.append([name, timed_cold(workflow, folder / "cold", config)])
    show("Runs to the default target", pd.DataFrame(rows, columns=["run", "seconds"]), 1)
