"""`eer.csv`, the paper's tables, the score files, `inputs.csv`, and the summary that ends a run."""

from replaycm.fusion.streams import FittedStream
from replaycm.fusion.systems import FittedSystems
from replaycm.pipeline.cache import Bundle
from replaycm.pipeline.stages.screen import Screened
from replaycm.results.corpus_table import CorpusTable
from replaycm.results.finished import FinishedExperiment
from replaycm.results.measurement import Measurement
from replaycm.results.summary import closing_summary
from replaycm.results.table_files import inputs_file, score_files, table_files


def finished_experiment(
    corpus: CorpusTable,
    screened: list[Screened],
    streams: list[FittedStream],
    fusion: FittedSystems,
    measurements: list[Measurement],
) -> FinishedExperiment:
    return FinishedExperiment(
        corpus,
        [notice for one in screened for notice in one.notices],
        dict(zip(fusion.streams, streams, strict=True)),
        fusion,
        {measurement.scored.trials.subset: measurement for measurement in measurements},
    )


def run(
    corpora: list[CorpusTable],
    screened: list[Screened],
    streams: list[FittedStream],
    fusion: FittedSystems,
    measurements: list[Measurement],
) -> Bundle:
    """`corpora` has the experiment's own first."""
    experiment = finished_experiment(corpora[0], screened, streams, fusion, measurements)
    files = table_files(experiment) | score_files(experiment) | {"inputs.csv": inputs_file(corpora)}
    return Bundle(files, closing_summary(experiment), experiment.notices())
