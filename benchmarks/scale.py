"""A generated corpus of the size of ASVspoof 2017, and one of a tenth of it, through all four streams."""

import shutil
from pathlib import Path

import pandas as pd

from benchmarks.measuring import ONE_SIZE, preset, show, stages, timed, warm_up, workflow


def run(corpus: Path, folder: Path) -> None:
    warm_up(folder)
    full = preset("asvspoof2017-size")["demo"]
    tenth = full | {subset: full[subset] // 10 for subset in ("train", "dev", "eval")}
    for name, demo in (("tenth", tenth), ("full", full)):
        # The audio is made first, and then read through a table as any corpus would be.
        source, config = folder / f"{name}-audio", {"corpus": f"../{name}-audio/table.csv", "gmm": ONE_SIZE}
        workflow(source, {"demo": demo}, flags=["--until", "corpus"])
        _write_table(source)
        seconds = timed(workflow, folder / name, config)
        show(f"{name}: {seconds:.0f} s from a cold cache to the default target", stages(folder / name), 1)
        print(f"\nA rerun with nothing to do: {timed(workflow, folder / name, config, repeats=3):.2f} s")
        for used in (source, folder / name):
            shutil.rmtree(used)


def _write_table(folder: Path) -> None:
    from replaycm.pipeline.cache import load

    (bundle,) = folder.glob("results/cache/corpus/*.h5")
    pd.DataFrame(load(bundle).meta["columns"]).to_csv(folder / "table.csv", index=False)
