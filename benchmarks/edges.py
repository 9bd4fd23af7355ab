"""Inputs and settings far from the usual ones, on one core."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr

import replaycm
from benchmarks import peers
from benchmarks.measuring import show, timed, utterances

LENGTHS = {"0.2 s": 3200, "4 s": 64000, "4 s, prime": 64007, "10 min": 9_600_000, "10 min, prime": 9_600_037}
FRAMES = 40_000


def run(corpus: Path, folder: Path) -> None:
    speech = np.concatenate([replaycm.read_audio(path) for path in utterances(corpus).path[:300]])
    rows = []
    for label, length in LENGTHS.items():
        samples, row = np.resize(speech[8000:], length), [label]
        for name, peer in peers.FEATURES.items():
            repeats = 5 if length < 10**6 else 1
            ours, theirs = (
                timed(work, samples, repeats=repeats) for work in (partial(replaycm.extract, name), peer)
            )
            row.append(f"{1e3 * ours:.2f} ({theirs / ours:.1f}x)")
        rows.append(row)
    show(
        "Features: ms, and times faster than librosa",
        pd.DataFrame(rows, columns=["recording", *peers.FEATURES]),
    )

    rows = []
    for rate in (16000, 44100):
        for suffix in ("wav", "flac"):
            soundfile.write(
                path := folder / f"{rate}.{suffix}", soxr.resample(speech[:64000], 16000, rate), rate
            )
            rows.append([f"{rate} Hz {suffix}", 1e3 * timed(replaycm.read_audio, path, repeats=9)])
    show("Reading 4 s", pd.DataFrame(rows, columns=["file", "ms"]))

    frames = replaycm.extract("mfcc", speech, normalize="cmvn")
    train, held_out, rows = frames[:FRAMES], np.array_split(frames[FRAMES : FRAMES + 20_000], 50), []
    replaycm.GMM(2).fit(train[:100]).score(train[:100])
    for components in (16, 2048):
        models = [replaycm.GMM(components, max_iter=10, tol=0, random_state=0), peers.gmm(components, 10)]
        fits = [timed(model.fit, train) for model in models]
        scoring = [
            timed(lambda m=model: [m.score_samples(part) for part in held_out], repeats=3) for model in models
        ]
        gain = np.subtract(*(model.score(np.concatenate(held_out)) for model in models))
        rows.append(
            [str(components), fits[0], fits[1] / fits[0], 50 * scoring[0], scoring[1] / scoring[0], gain]
        )
    columns = ["components", "fit, s", "times faster", "scoring, µs a frame", "times faster", "held-out gain"]
    show(f"GMMs on {FRAMES:,} frames", pd.DataFrame(rows, columns=columns))
