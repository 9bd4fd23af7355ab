"""The whole experiment from a cold cache, Snakemake included, beside the peers' script."""

import shutil
from pathlib import Path

import pandas as pd

from benchmarks.measuring import CHECKOUT, ONE_SIZE, call, preset, show, stages, timed, warm_up, workflow


def run(corpus: Path, folder: Path) -> None:
    warm_up(folder)

    def cold(config: dict, *targets: str) -> float:
        shutil.rmtree(folder / "cold", ignore_errors=True)
        return timed(workflow, folder / "cold", config, *targets)

    real = {"corpus": str(corpus)}
    times = sorted(cold(real | {"gmm": ONE_SIZE}, "eer.csv") for _ in range(3))
    show("Stages, to eer.csv at 512 components and 10 iterations", stages(folder / "cold"), 1)
    eers = pd.read_csv(folder / "cold/results/x/eer.csv").query("subset == 'eval'").set_index("system").eer
    rest = timed(workflow, folder / "cold", real | {"gmm": ONE_SIZE})
    lines = call("-m", "benchmarks.peer_experiment", corpus, folder=CHECKOUT).splitlines()
    peer = {name: float(value) for name, value in map(str.split, lines[-5:])}
    seconds = peer.pop("seconds")
    print(f"\nreplaycm: {', '.join(f'{time:.1f}' for time in times)} s; peer: {seconds:.1f} s")
    print(f"Times faster, by the median: {seconds / times[1]:.1f}")
    both = [[name, eers[f"raw-{name}"], eer] for name, eer in peer.items()]
    show("Eval EER of the raw scores, %", pd.DataFrame(both, columns=["stream", "replaycm", "peer"]), 1)
    rows = [
        ["the report and the detector, added to that run", rest],
        ["default settings, with four GMM sizes", cold(real)],
        ["the extended preset", cold(real | preset("extended"))],
        ["the demo", cold({})],
    ]
    show("Runs to the default target", pd.DataFrame(rows, columns=["run", "seconds"]), 1)
