"""One shard's raw scores S (equation 2)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from replaycm.models.base import load_classifier
from replaycm.pipeline.shard_files import ShardFile
from replaycm.pipeline.stages.train import TrainedModel


@dataclass(frozen=True)
class RawScores:
    ids: list[str]
    scores: np.ndarray  # a row an utterance, and a column for each model that could be trained


def run(features: Path, models: list[TrainedModel]) -> RawScores:
    scorers = [load_classifier(model.kind, model.arrays) for model in models if model.arrays]
    shard = ShardFile(features)
    # Each utterance on its own: float32 products change bits with a frame's place in the matrix.
    return RawScores(shard.ids, np.array([[scorer.score(frames) for scorer in scorers] for frames in shard]))


def gathered(shards: Iterator[RawScores], ids: Sequence[str]) -> np.ndarray:
    """The scores of these utterances, in their order. Takes only as many shards as it needs."""
    found: list[str] = []
    parts = []
    while len(found) < len(ids):
        shard = next(shards)
        found += shard.ids
        parts.append(shard.scores)
    if found == ids:
        return np.concatenate(parts)
    row_of = dict(zip(found, range(len(found)), strict=True))
    return np.concatenate(parts)[[row_of[name] for name in ids]]
