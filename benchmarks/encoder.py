"""The example of docs/encoders.md beside `imprint`, with the speakers rotated.

Each fold has other shards, so the workflow would run the encoder five times. This runs it once.
"""

import re
import subprocess
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.folds import FOLDS, rotated
from benchmarks.measuring import CHECKOUT, show, utterances
from replaycm import eer, read_audio
from replaycm.features.base import Extractor
from replaycm.features.user_sources import with_sources
from replaycm.fusion.fitting import Dev, fit
from replaycm.fusion.systems import StreamScores, system_name
from replaycm.models.base import as_vector, model_module
from replaycm.pipeline.experiment import Experiment


class _Vectors(list):
    @property
    def lengths(self) -> np.ndarray:
        return np.ones(len(self), int)


def _example(corpus: Path) -> Experiment:
    """Writes the page's file and fetches its weights, in the current folder."""
    blocks = dict(
        re.findall(r"^```(\w+)\n(.*?)^```", (CHECKOUT / "docs/encoders.md").read_text(), re.M | re.S)
    )
    Path("encoder.py").write_text(blocks["python"])
    subprocess.run(blocks["sh"].splitlines()[0].split(), check=True, capture_output=True)
    return Experiment(yaml.safe_load(blocks["yaml"]) | {"corpus": str(corpus)})


def _vectors(experiment: Experiment, paths: list[str]) -> dict[str, np.ndarray]:
    """By stream, (utterances, 1, values), pooled as the models would."""
    recordings, vectors = [experiment.preparation.apply(read_audio(path)) for path in paths], {}
    seconds = sum(map(len, recordings)) / experiment.settings.sample_rate
    for name, stream in experiment.feature_streams.items():
        is_encoder, start = stream.feature["type"] == "python", time.process_time()
        extract = Extractor(
            with_sources(name, stream.feature) if is_encoder else stream.feature, stream.sample_rate
        )
        vectors[name] = np.array([[as_vector(extract(one), pooled=is_encoder)] for one in recordings])
        print(
            f"{name}: {time.process_time() - start:.0f} core-seconds for {seconds:.0f} s of audio", flush=True
        )
    return vectors


def _eval_eers(vectors: dict[str, np.ndarray], table: pd.DataFrame, kind: str) -> dict[str, float]:
    """Of each stream with this model, and of their logistic fusion."""
    genuine, module = (table.label == "genuine").to_numpy(), model_module(kind)
    train, dev, test = ((table.subset == name).to_numpy() for name in ("train", "dev", "eval"))
    scores = {}
    for name, own in vectors.items():
        classes = _Vectors(own[train & genuine]), _Vectors(own[train & ~genuine])
        model = module.Model(module.fit(*classes, module.Settings(), 1))
        scores[name] = np.array([model.score(vector) for vector in own])

    def streams(trials: np.ndarray) -> dict[str, StreamScores]:
        return {name: StreamScores(raw[trials], raw[trials]) for name, raw in scores.items()}

    fusion = fit(
        system_name("logistic", scores), Dev(streams(dev), genuine[dev], table.speaker[dev].tolist())
    )
    scores["fused"] = fusion.apply(streams(np.ones_like(test))).scores
    return {name: 100 * eer(raw[test & genuine], raw[test & ~genuine]) for name, raw in scores.items()}


def run(corpus: Path, folder: Path) -> None:
    with chdir(folder):
        vectors = _vectors(_example(corpus), utterances(corpus).path.tolist())
    tables = [pd.read_csv(file) for file in rotated(corpus, folder)]
    for kind in ("logistic", "mlp"):
        eers = pd.DataFrame([_eval_eers(vectors, table, kind) for table in tables]).T
        eers = eers.assign(mean=eers.mean(axis=1)).reset_index(names="system").rename(columns=str)
        show(f"Eval EER with {kind} in each of {FOLDS} folds, in percent", eers, 1)
