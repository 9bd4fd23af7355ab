"""The bytes that each kind of job leaves on the disk. They are worked out only for jobs that will run."""

from functools import cache

from replaycm.audio.preparation import Preparation
from replaycm.pipeline.config.streams import FeatureStream
from replaycm.pipeline.planning.corpora import Shard, Subset
from replaycm.pipeline.planning.experiment import Experiment
from replaycm.pipeline.planning.feature_size import feature_size
from replaycm.pipeline.shard_files import CHUNK_VALUES

VALUE_BYTES = 4
SCORE_FILE_BYTES = 21  # a line, without its id


def of_demo_audio(experiment: Experiment, shard: Shard) -> float:
    return 2 * shard.size.seconds * experiment.settings.sample_rate + 2000 * _count(shard)


def of_audio(experiment: Experiment, shard: Shard) -> float:
    """Decoded, or made from that."""
    rate = experiment.settings.sample_rate
    return _of_shard_file(shard, rate * _seconds(shard, Preparation(rate)))


def of_features(experiment: Experiment, stream: FeatureStream, shard: Shard) -> float:
    settings, size = experiment.settings, feature_size(stream.feature, stream.sample_rate)
    seconds = _seconds(shard, Preparation(settings.sample_rate, trim=settings.trim, level=settings.level))
    return _of_shard_file(shard, size.a_second * seconds + size.a_recording * _count(shard))


def of_audit(experiment: Experiment, shard: Shard) -> float:
    return _count(shard) * (200 + experiment.settings.sample_rate / 31)


def of_scores(shard: Shard, models: int) -> float:
    return _count(shard) * (20 + 8 * models)


def of_measurement(experiment: Experiment, subset: Subset) -> float:
    return len(subset.trials.ids) * (25 + 16 * len(experiment.streams))


def of_tables(experiment: Experiment) -> float:
    """The score files and inputs.csv."""
    lines = (
        len(one.trials.ids) * (len(one.trials.ids[0]) + SCORE_FILE_BYTES)
        for one in experiment.scored_sets.values()
    )
    streams, tables = len(experiment.streams), [corpus.source.utterances for corpus in experiment.corpora]
    rows = sum(len(table) * (25 + len(",".join(table.iloc[0]))) for table in tables)
    return sum(lines) * (2 * streams + 3 * (streams > 1)) + rows


def of_report() -> float:
    return 1e6


def _of_shard_file(shard: Shard, values: float) -> float:
    return VALUE_BYTES * (values + CHUNK_VALUES / 2) + 50 * _count(shard)


def _count(shard: Shard) -> int:
    if shard.originals:
        return len(shard.originals.ids)
    return _count(shard.source) if shard.source else len(shard.recordings.ids)


@cache
def _seconds(shard: Shard, preparation: Preparation) -> float:
    if shard.source:
        return _seconds(shard.source, preparation) * _count(shard) / _count(shard.source)
    return shard.gauge.seconds(shard.recordings, preparation) if shard.gauge else shard.size.seconds
