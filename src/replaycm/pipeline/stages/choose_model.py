"""Of a stream's candidate models, the one with the lowest dev EER; of equals, the smallest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from replaycm.metrics.curves import Curve
from replaycm.metrics.size_choice import SizeChoice
from replaycm.pipeline.lists import Labels
from replaycm.pipeline.stages.scores import RawScores, gathered
from replaycm.pipeline.stages.train import TrainedModel
from replaycm.support.errors import InputError


@dataclass(frozen=True)
class ChosenModel(TrainedModel):
    choice: SizeChoice
    dev_scores: np.ndarray


def run(models: list[TrainedModel], dev_scores: Iterator[RawScores], labels: Labels) -> ChosenModel:
    trained = [model for model in models if model.arrays]
    if not trained:
        raise InputError(models[0].why_untrained)
    scores = gathered(dev_scores, labels.ids).T
    eers = Curve.of(scores, labels.genuine).eer()
    best = int(eers.round(12).argmin())
    choice = SizeChoice(
        trained[best].size,
        [(model.size, eer) for model, eer in zip(trained, eers.tolist(), strict=True) if model.size],
        [model.size for model in models if model.size and not model.arrays],
    )
    return ChosenModel(**vars(trained[best]), choice=choice, dev_scores=scores[best])
