"""The whole experiment from a cold cache, Snakemake included, beside the peers' script."""

from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.measuring import CHECKOUT, ONE_SIZE, TURNS, call, show, stages, timed_cold, warm_up, workflow


def run(corpus: Path, folder: Path) -> None:
    warm_up(folder)
    cold, config = folder / "cold", {"corpus": str(corpus), "gmm": ONE_SIZE}
    ours = median(timed_cold(workflow, cold, config, "eer.csv") for _ in range(TURNS))
    show("Stages, to eer.csv at 512 components and 10 iterations", stages(cold), 1)
    eers = pd.read_csv(cold / "results/x/eer.csv").query("subset == 'eval'").set_index("system").eer

    lines = call("-m", "benchmarks.peer_experiment", corpus, folder=CHECKOUT).splitlines()
    peer = {name: float(value) for name, value in map(str.split, lines[-5:])}
    theirs = peer.pop("seconds")
    both = [[name, eers[f"raw-{name}"], eer] for name, eer in peer.items()]
    show("Eval EER of the raw scores, %", pd.DataFrame(both, columns=["stream", "replaycm", "peer"]), 1)
    show(
        "That experiment, against librosa plus scikit-learn with its default start",
        pd.DataFrame(
            [[ours, theirs, theirs / ours, "20 or more"]],
            columns=["replaycm, s", "peer, s", "times faster", "target"],
        ),
        1,
    )
