"""Every system fitted on dev, the selected one, and its calibration."""

from replaycm.fusion.fitting import Dev, fit_all
from replaycm.fusion.streams import FittedStream
from replaycm.fusion.systems import FittedSystems
from replaycm.pipeline.lists import Labels, Speakers


def run(
    streams: list[FittedStream],
    labels: Labels,
    speakers: Speakers,
    names: list[str],
    select: str | None,
    miss_rate: float | None,
) -> FittedSystems:
    scores = {name: stream.dev for name, stream in zip(names, streams, strict=True)}
    return fit_all(Dev(scores, labels.genuine, speakers.names), select, miss_rate)
