"""The score file of any one system and subset, on request."""

from dataclasses import replace

from replaycm.fusion.fitting import Dev, fit
from replaycm.fusion.streams import FittedStream
from replaycm.pipeline.cache import Bundle
from replaycm.pipeline.lists import Labels, Speakers
from replaycm.results.measurement import Measurement


def run(
    streams: list[FittedStream], labels: Labels, speakers: Speakers, measurement: Measurement, system: str
) -> Bundle:
    scored = measurement.scored
    dev = Dev(
        {name: stream.dev for name, stream in zip(scored.streams, streams, strict=True)},
        labels.genuine,
        speakers.names,
    )
    fitted = fit(system, dev)  # past six streams, fusion has not fitted every system
    if scored.trials.subset == "dev":
        scored = replace(scored, cross_fitted={system: dev.scores(fitted)[dev.originals]})
    return Bundle({f"scores/{system}/{scored.trials.subset}.txt": scored.score_file(fitted)})
