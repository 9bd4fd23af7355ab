"""Each kernel beside its peer and beside its limit, the bare FFTs or matrix product, on one core."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import fft

import replaycm
from benchmarks import peers
from benchmarks.measuring import ONE_SIZE, show, timed, utterances

RECORDINGS = 100
FRAMES = 150_000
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


def _bare_product(frames: int, dimensions: int) -> float:
    rng = np.random.default_rng(0)
    rows, packed = (
        rng.random((512, 2 * dimensions + 1), np.float32),
        rng.random((2 * dimensions + 1, 512), np.float32),
    )
    return frames / 512 * timed(np.matmul, rows, packed, np.empty((512, 512), np.float32), repeats=200)


def run(corpus: Path, folder: Path) -> None:
    table = utterances(corpus).sample(frac=1, random_state=0)
    audio = {
        subset: [replaycm.read_audio(path) for path in rows.path] for subset, rows in table.groupby("subset")
    }
    recordings, rows = audio["eval"][:RECORDINGS], []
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

    train = np.concatenate([replaycm.extract("mfcc", samples) for samples in audio["train"]])[:FRAMES]
    held_out = [replaycm.extract("mfcc", samples) / train.std(axis=0) for samples in recordings]
    train /= train.std(axis=0)
    frames, iterations = sum(map(len, held_out)), ONE_SIZE["iterations"]
    replaycm.GMM(2).fit(train[:100]).score(train[:100])
    models = [replaycm.GMM(512, max_iter=iterations, tol=0, random_state=0), peers.gmm(512, iterations)]
    fits = [timed(model.fit, train) for model in models]
    rows.append([f"GMM fit on {len(train):,} frames, s", *fits, iterations * _bare_product(*train.shape)])
    scoring = [timed(_each, model.score_samples, held_out, repeats=7) for model in models]
    rows.append(
        ["GMM scoring, µs a frame", *(1e6 * np.array([*scoring, _bare_product(frames, 60)]) / frames)]
    )

    result = pd.DataFrame(rows, columns=["kernel", "replaycm", "peer", "limit"])
    result.insert(3, "times faster", result.peer / result.replaycm)
    result["share of the limit, %"] = (100 * result.limit / result.replaycm).round().astype(int)
    show(f"Kernels ({np.mean([len(samples) for samples in recordings]) / 16000:.1f} s a file)", result)
    ours, theirs = (model.score(np.concatenate(held_out)) for model in models)
    print(f"\nHeld-out log-likelihood a frame: replaycm {ours:.3f}, scikit-learn {theirs:.3f}")
