"""A detector whose score can be worked out, and speech for it."""

from types import SimpleNamespace

import numpy as np
import pytest

from replaycm import Detector
from replaycm.audio.preparation import Preparation
from replaycm.audio.traits import traits_of
from replaycm.corpus.demo.roles import utterance_id
from replaycm.corpus.demo.synthesis import synthesise
from replaycm.detector.familiarity import Familiarity
from replaycm.detector.file import StoredDetector, StoredStream, to_bytes
from replaycm.features.definitions import resolve
from replaycm.features.user_sources import with_sources
from replaycm.fusion.cohorts import Cohorts
from replaycm.fusion.systems import Calibration, System

MEAN = "def extract(samples, rate): return [samples.mean(dtype=float)]"
GAIN = 1e5  # so that the offset which sets a score is too small to be unfamiliar


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """Its score is `GAIN` times the mean sample. `take(n, score)` is the n-th 1.5 s of speech, scoring so."""
    folder = tmp_path_factory.mktemp("toy")
    (folder / "mean.py").write_text(MEAN)
    speech = [synthesise(utterance_id("train", n), seed=0, seconds=1.5, sample_rate=16000) for n in range(40)]
    speech = [np.resize(samples, 24000) for samples in speech]

    def take(number, score):
        samples = speech[number % len(speech)].astype(float)
        return (samples - samples.mean() + score / GAIN).astype(np.float32)

    def call(scores):
        """A window of 3 s for each score."""
        return np.concatenate(
            [take(2 * n + half, score) for n, score in enumerate(scores) for half in (0, 1)]
        )

    known = [*(take(n, 5) for n in range(40)), *call([5] * 20).reshape(20, -1)]
    feature = with_sources("a", resolve("a", {"type": "python", "file": str(folder / "mean.py")}, 16000))
    model = {"weights": np.array([GAIN]), "centre": np.zeros(1)}
    random = np.random.default_rng(0)
    stored = StoredDetector(
        system=System("raw-a"),
        streams={"a": StoredStream(feature, "linear", model, Cohorts(np.array([1.0]), np.array([-1.0]), 30))},
        preparation=Preparation(),
        channel=None,
        calibration=Calibration(1.0, 0.0),
        threshold=0.0,
        dev_spoof_scores=random.normal(-5, 1.5, 200),
        dev_genuine_scores=random.normal(5, 1.5, 200),
        familiarity=Familiarity.fit([traits_of(samples, 16000) for samples in known], range(len(known))),
        corpus="made here",
        synthetic=False,
        dev_figures={},
    )
    (path := folder / "toy.h5").write_bytes(to_bytes(stored))
    return SimpleNamespace(path=path, detector=Detector.load(path, trust_code=True), take=take, call=call)
