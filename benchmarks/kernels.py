"""Each feature beside its peer and beside its limit, the bare FFTs, on one core."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import fft

import replaycm
from benchmarks import peers
from benchmarks.measuring import show, timed, utterances

RECORDINGS = 100
POINTS = {"mfcc": 512, "mfs": 1024, "lfs": 512}


def _each(work: Callable, items: list) -> None:
    for item in items:
        work(item)


def _bare_ffts(name: str, recordings: list[np.ndarray]) -> float:
    """scipy.fft's time for the transforms that the feature's definition calls for, on ready arrays."""
    rng, total = np.random.default_rng(0), 0.0
    for samples in recordings:
        frames = len(replaycm.extract(name, samples))
        if name == "cqcc":
            total += timed(fft.rfft, samples.astype(np.float64))
            total += timed(fft.ifft, rng.random((863, frames), np.float32).astype(np.complex64))
        else:
            total += timed(fft.rfft, rng.random((frames, POINTS[name]), np.float32))
    return total


def run(corpus: Path, folder: Path) -> None:
    table = utterances(corpus).sample(frac=1, random_state=0)
    recordings = [replaycm.read_audio(path) for path in table.path[table.subset == "eval"][:RECORDINGS]]
    rows = []
    for name, peer in peers.FEATURES.items():
        times = []
        for work in (partial(replaycm.extract, name), peer):
            work(recordings[0])
            times.append(timed(_each, work, recordings, repeats=2 if name == "cqcc" else 7))
        rows.append(
            [
                f"{name}, ms a file",
                *(1e3 * np.array([*times, _bare_ffts(name, recordings)]) / len(recordings)),
            ]
        )

    result = pd.DataFrame(rows, columns=["kernel", "replaycm", "peer", "limit"])
    result.insert(3, "times faster", result.peer / result.replaycm)
    result["share of the limit, %"] = (100 * result.limit / result.replaycm).round().astype(int)
    show(f"Kernels ({np.mean([len(samples) for samples in recordings]) / 16000:.1f} s a file)", result)
