"""CQCC beside librosa's variable-Q transform, on a short and a long recording, on one core."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import replaycm
from benchmarks import peers
from benchmarks.measuring import show, timed, utterances

# Samples, turns and the target. A prime length is the worst for an FFT, and the more like a real recording's.
CASES = {
    "4 s": (64_000, 9, 35),
    "4 s, prime": (64_007, 9, 35),
    "10 min": (9_600_000, 2, 5),
    "10 min, prime": (9_600_037, 2, 5),
}


def run(corpus: Path, folder: Path) -> None:
    speech = np.concatenate([replaycm.read_audio(path) for path in utterances(corpus).path[:200]])
    sides, rows = (partial(replaycm.extract, "cqcc"), peers.cqcc), []
    for label, (length, turns, target) in CASES.items():
        samples = np.resize(speech[8000:], length)
        # In turns, and the best of each: the first turn warms both up.
        ours, theirs = np.min([[timed(work, samples) for work in sides] for _ in range(turns)], axis=0)
        rows.append([label, 1e3 * ours, 1e3 * theirs, theirs / ours, target])
    show(
        "CQCC",
        pd.DataFrame(rows, columns=["recording", "replaycm, ms", "librosa, ms", "times faster", "target"]),
        1,
    )
