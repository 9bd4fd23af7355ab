"""A detector of the paper's four streams, through the command and through Python."""

from functools import partial
from pathlib import Path

import pandas as pd

import replaycm
from benchmarks.measuring import ONE_SIZE, score, show, timed, utterances, workflow


def run(corpus: Path, folder: Path) -> None:
    workflow(folder, {"corpus": str(corpus), "gmm": ONE_SIZE}, "detector.h5")
    path, files = folder / "results/x/detector.h5", utterances(corpus).path.tolist()
    detector = replaycm.Detector.load(path)
    seconds = sum(len(replaycm.read_audio(file)) for file in files) / detector.sample_rate
    command = partial(score, path, folder=folder)
    rows = [
        ["one file from a cold start, s", timed(command, files[0], repeats=5)],
        ["the command on one core, times real time", seconds / timed(command, *files, "--cores", 1)],
        ["the command on all cores, times real time", seconds / timed(command, *files)],
        [
            "Python, times real time",
            seconds / timed(lambda: [detector.score(replaycm.read_audio(file)) for file in files]),
        ],
    ]
    title = f"Scoring with {detector.system.name}, {path.stat().st_size / 1e6:.1f} MB"
    show(title, pd.DataFrame(rows, columns=["what", "figure"]))
