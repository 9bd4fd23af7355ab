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
    features: list[Path],
    labels: Labels,
    dev_features: list[Path],
    dev_labels: Labels | None,
    model: str,
    settings: dict[str, Any],
    threads: int,
    checkpoint: Path,
) -> TrainedModel:
    """Dev is given only for a model that stops on it."""
    module = model_module(model)
    typed = module.Settings(**settings)
    stopping = {"dev": _classes(dev_features, dev_labels), "checkpoint": checkpoint} if dev_labels else {}
    try:
        arrays = module.fit(*_classes(features, labels), typed, threads, **stopping)
    except TooLittleDataError as error:
        return TrainedModel(model, typed.size, {}, str(error))
    return TrainedModel(model, typed.size, arrays, "")


def _classes(features: list[Path], labels: Labels) -> tuple[SelectedFrames, ...]:
    return tuple(
        SelectedFrames(features, compress(labels.ids, of)) for of in (labels.genuine, ~labels.genuine)
    )
