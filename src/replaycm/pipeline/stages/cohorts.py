"""One stream's cohorts, which are its dev scores, and dev normalised against them."""

from replaycm.fusion.cohorts import Cohorts, held_out_eers
from replaycm.fusion.streams import FittedStream
from replaycm.fusion.systems import StreamScores
from replaycm.metrics.size_choice import SizeChoice
from replaycm.pipeline.lists import Labels
from replaycm.pipeline.stages.choose_model import ChosenModel
from replaycm.pipeline.stages.scores import RawScores


def run(
    model: ChosenModel | None, imported: RawScores | None, labels: Labels, sizes: list[int], seed: int
) -> FittedStream:
    """The stream has a `model` of ours, or else another system's `imported` scores."""
    if model:
        raw, model_size = model.dev_scores, model.choice
    else:
        assert imported
        raw, model_size = imported.scores[:, 0], SizeChoice()
    size, tried = sizes[0], []
    if len(sizes) > 1:
        eers = held_out_eers(raw, labels.genuine, sizes, seed)
        size, tried = sizes[eers.round(12).argmin()], list(zip(sizes, eers.tolist(), strict=True))
    cohorts = Cohorts.of(raw, labels.genuine, size)
    dev = StreamScores(raw, cohorts.normalise(raw, labels.genuine))
    return FittedStream(cohorts, dev, model_size, SizeChoice(size, tried))
