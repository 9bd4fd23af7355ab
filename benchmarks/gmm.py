"""A GMM's fit and scoring beside scikit-learn's, with its default and its cheapest start, on one core."""

from pathlib import Path

import numpy as np
import pandas as pd

import replaycm
from benchmarks import peers
from benchmarks.measuring import ONE_SIZE, show, timed, utterances

FRAMES = 150_000
HELD_OUT_RECORDINGS = 100
STARTS = {"kmeans": ("default", 20), "random_from_data": ("cheapest", 8.5)}  # with release 0.1.0's lead


def run(corpus: Path, folder: Path) -> None:
    table = utterances(corpus).sample(frac=1, random_state=0)
    train, held_out = (
        [replaycm.extract("mfcc", replaycm.read_audio(path)) for path in table.path[table.subset == subset]]
        for subset in ("train", "eval")
    )
    train = np.concatenate(train)[:FRAMES]
    held_out = [frames / train.std(axis=0) for frames in held_out[:HELD_OUT_RECORDINGS]]
    train /= train.std(axis=0)

    def measured(model: replaycm.GMM) -> list[float]:
        fit = timed(model.fit, train)
        scoring = timed(lambda: [model.score_samples(frames) for frames in held_out], repeats=7)
        return [fit, 1e6 * scoring / sum(map(len, held_out)), model.score(np.concatenate(held_out))]

    for model in (replaycm.GMM(2), peers.gmm(2, 1)):
        model.fit(train[:100]).score(train[:100])
    ours = measured(
        replaycm.GMM(ONE_SIZE["components"], max_iter=ONE_SIZE["iterations"], tol=0, random_state=0)
    )
    rows = [["replaycm", *ours, "", ""]]
    for start, (name, lead) in STARTS.items():
        theirs = measured(peers.gmm(**ONE_SIZE, start=start))
        target = f"{lead} or more, with a likelihood at most 0.05 lower"
        rows.append([f"scikit-learn, {name} start ({start})", *theirs, f"{theirs[0] / ours[0]:.1f}", target])
    columns = ["fit, s", "scoring, µs a frame", "held-out log-likelihood", "our fit, times faster", "target"]
    show(
        f"GMMs on {len(train):,} frames, at 512 components and 10 iterations",
        pd.DataFrame(rows, columns=["library", *columns]),
    )
    print("\nEach of scikit-learn's iterations reads all frames, and our early ones read samples.")
