"""One model of any kind, trained on one feature of `train`."""

from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from replaycm.models.base import TooLittleDataError, model_module
from replaycm.pipeline.lists import Labels
from replaycm.pipeline.shard_files import SelectedFrames


@dataclass(frozen=True)
class TrainedModel:
    kind: str
    size: int | None
    arrays: dict[str, np.ndarray]
    why_untrained: str  # empty, unless train could not support it


def run(
    features: list[Path], labels: Labels, model: str, settings: dict[str, Any], threads: int
) -> TrainedModel:
    module = model_module(model)
    typed = module.Settings(**settings)
    genuine, spoof = (
        SelectedFrames(features, compress(labels.ids, of)) for of in (labels.genuine, ~labels.genuine)
    )
    try:
        return TrainedModel(model, typed.size, module.fit(genuine, spoof, typed, threads), "")
    except TooLittleDataError as error:
        return TrainedModel(model, typed.size, {}, str(error))
