"""The size of one stream's model, and the arithmetic that it takes to score dev."""

from pathlib import Path

import numpy as np

from replaycm.models.base import load_classifier
from replaycm.pipeline.shard_files import ShardFile
from replaycm.pipeline.stages.train import TrainedModel
from replaycm.results.model_cost import ModelCost


def run(model: TrainedModel, features: list[Path]) -> ModelCost:
    frame_counts = (count for path in features for count in np.diff(ShardFile(path).offsets).tolist())
    return ModelCost.of(model.kind, load_classifier(model.kind, model.arrays), frame_counts)
