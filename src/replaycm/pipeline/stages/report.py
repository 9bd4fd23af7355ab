"""`report.html`, with its figures as PDF and its tables as CSV and LaTeX."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from replaycm.audio.cues import Audit
from replaycm.audio.preparation import Preparation
from replaycm.audio.reading import read_audio
from replaycm.detector.familiarity import Familiarity
from replaycm.fusion.streams import FittedStream
from replaycm.fusion.systems import FittedSystems
from replaycm.pipeline.cache import Bundle
from replaycm.pipeline.stages.screen import Screened
from replaycm.pipeline.stages.tables import finished_experiment
from replaycm.results.corpus_table import CorpusTable
from replaycm.results.measurement import Measurement
from replaycm.results.model_cost import ModelCost
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.page import Report


def run(
    corpus: CorpusTable,
    screened: list[Screened],
    streams: list[FittedStream],
    fusion: FittedSystems,
    measurements: list[Measurement],
    model_costs: list[ModelCost],  # of the streams that are not score files
    audits: Iterator[Audit],
    familiarity: Familiarity | None,
    test_audits: Iterator[Audit],  # one test set's shards after another's
    demo_folders: list[Path],  # the spectrograms are drawn from the corpus's own files
    settings: dict[str, Any],
    preparation: Preparation,
    channel: int | None,
) -> Bundle:
    experiment = finished_experiment(corpus, screened, streams, fusion, measurements)
    tests = [subset for subset in experiment.measurements if subset != "dev"]
    unsure = {
        subset: _unsure(familiarity, test_audits, experiment.trials(subset).ids)
        for subset in tests
        if familiarity
    }

    def read(path: str) -> np.ndarray:
        return preparation.apply(read_audio(path, sample_rate=preparation.sample_rate, channel=channel))

    modelled = [name for name in experiment.streams if settings["features"][name]["type"] != "scores"]
    costs = dict(zip(modelled, model_costs, strict=True))
    report = Report(ReportInputs(experiment, settings, audits, unsure, read, costs))
    files = {
        name: content.encode() if isinstance(content, str) else content
        for name, content in report.files().items()
    }
    return Bundle(files, report.summary())


def _unsure(familiarity: Familiarity, audits: Iterator[Audit], ids: list[str]) -> np.ndarray:
    """For each of these utterances. Takes only as many shards as it needs."""
    doubted: dict[str, bool] = {}
    while len(doubted) < len(ids):
        audit = next(audits)
        doubted.update(zip(audit.ids, familiarity.is_doubted(audit.traits).tolist(), strict=True))
    return np.array([doubted[name] for name in ids])
