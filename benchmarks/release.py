"""The default experiment from a cold cache to its report, beside release 0.1.0 from git's history."""

import io
import subprocess
import tarfile
from collections.abc import Iterable
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import replaycm
from benchmarks.measuring import CHECKOUT, CORES, TURNS, call, show, stages, timed_cold, utterances
from replaycm.models.gmm import Model
from replaycm.pipeline.cache import load
from replaycm.pipeline.keys.recipe import Recipe
from replaycm.pipeline.stages.train import TrainedModel
from replaycm.support import records

COMMIT = "d0d7161"
WARM_UP = {"demo": {"train": 8, "dev": 8, "eval": 8, "seconds": 5}, "gmm": {"components": 2}}

Trained = Iterable[tuple[str, dict[str, np.ndarray]]]  # a stream, and a candidate's arrays


def run(corpus: Path, folder: Path) -> None:
    if not find_spec("miniaudio"):
        print(f"\nNo comparison with commit {COMMIT}, which needs miniaudio: pip install '.[benchmarks]'")
        return
    archive = subprocess.run(["git", "archive", COMMIT], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        print(f"\nNo comparison with commit {COMMIT}: this checkout's history lacks it. Use a full clone.")
        return
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tree:
        tree.extractall(folder / COMMIT, filter="data")

    checkouts = {"then": folder / COMMIT, "now": CHECKOUT}
    for side, checkout in checkouts.items():
        _to_the_report(folder / f"{side}-warm-up", checkout, WARM_UP)  # compiles kernels and bytecode
    seconds = pd.DataFrame(
        {
            side: timed_cold(_to_the_report, folder / side, checkout, {"corpus": str(corpus)})
            for side, checkout in checkouts.items()
        }
        for _ in range(TURNS)
    ).median()
    show("Stages of the default experiment", stages(folder / "now"), 1)

    table = utterances(corpus)
    dev = {
        label: rows.path.map(replaycm.read_audio)
        for label, rows in table[table.subset == "dev"].groupby("label")
    }
    gains = _likelihoods(_trained_now(folder / "now"), dev) - _likelihoods(
        _trained_then(folder / "then"), dev
    )
    show(
        f"Log-likelihood of a dev frame, less that under {COMMIT}'s GMM, by components",
        gains.unstack("components").rename(columns=str).reset_index(),
        3,
    )
    rows = [
        [
            f"times faster: {seconds['now']:.1f} s against {seconds['then']:.1f} s",
            seconds["then"] / seconds["now"],
            "2 or more",
        ],
        ["gain in held-out log-likelihood, the worst GMM", gains.min(skipna=False), "-0.05 or more"],
        ["the same, their mean", gains.mean(skipna=False), "-0.05 or more"],
    ]
    show(
        f"The default experiment to its report, against commit {COMMIT}",
        pd.DataFrame(rows, columns=["figure", "measured", "target"]),
        3,
    )


def _to_the_report(folder: Path, checkout: Path, config: dict) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "x.yaml").write_text(yaml.safe_dump(config))
    call(
        "-m",
        "snakemake",
        "--configfile",
        "x.yaml",
        "-s",
        checkout / "Snakefile",
        "--cores",
        CORES,
        folder=folder,
    )


def _trained_then(folder: Path) -> Trained:
    for path in folder.glob("results/cache/gmms/*/*.h5"):
        with records.open_hdf5(path) as file:
            yield path.parent.name, records.read(file).arrays


def _trained_now(folder: Path) -> Trained:
    with chdir(folder):
        return [
            (Recipe.read(path.stem).stream, load(TrainedModel, path).arrays)
            for path in folder.glob("results/cache/train/*.h5")
        ]


def _likelihoods(trained: Trained, dev: dict[str, pd.Series]) -> pd.Series:
    """Each mixture's mean log-likelihood on its own class."""
    found, frames = {}, {}
    for stream, arrays in trained:
        for label, recordings in dev.items() if arrays else ():  # a size may be too large for train
            if (stream, label) not in frames:
                frames[stream, label] = np.concatenate([replaycm.extract(stream, one) for one in recordings])
            mixture = getattr(Model(arrays), label)
            found[stream, label, len(mixture.weights)] = mixture.log_likelihoods(frames[stream, label]).mean()
    return pd.Series(found).rename_axis(["stream", "class", "components"])
