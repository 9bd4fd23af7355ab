"""`report.html`, with its figures as PDF and its tables as CSV and LaTeX."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from replaycm.audio.cues import Audit
from replaycm.fusion.streams import FittedStream
from replaycm.fusion.systems import FittedSystems
from replaycm.pipeline.cache import Bundle
from replaycm.pipeline.stages.screen import Screened
from replaycm.pipeline.stages.tables import finished_experiment
from replaycm.results.corpus_table import CorpusTable
from replaycm.results.measurement import Measurement
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.page import Report


def run(
    corpus: CorpusTable,
    screened: list[Screened],
    streams: list[FittedStream],
    fusion: FittedSystems,
    measurements: list[Measurement],
    audits: Iterator[Audit],
    demo_folders: list[Path],  # the spectrograms are drawn from the corpus's own files
    settings: dict[str, Any],
) -> Bundle:
    experiment = finished_experiment(corpus, screened, streams, fusion, measurements)
    report = Report(ReportInputs(experiment, settings, audits))
    files = {
        name: content.encode() if isinstance(content, str) else content
        for name, content in report.files().items()
    }
    return Bundle(files, report.summary())
