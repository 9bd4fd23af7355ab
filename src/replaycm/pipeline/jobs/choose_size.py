"""One stream's GMM pair with the lowest dev EER; of equals, the smallest."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from replaycm.metrics.curves import Curve
from replaycm.pipeline.cache import Job, save


class Choice(NamedTuple):
    components: int | None  # None for a linear model
    dev_scores: np.ndarray
    eers: list[tuple[int | None, float]]
    left_out: list[int]


def choose(job: Job) -> Choice:
    shards = job.records("dev")
    scores = np.concatenate([shard.arrays["scores"] for shard in shards]).T
    eers = Curve.of(scores, np.array(job.read_list("genuine"))).eer()
    sizes, best = shards[0].meta["components"], int(eers.round(12).argmin())
    return Choice(
        sizes[best], scores[best], list(zip(sizes, eers.tolist(), strict=True)), shards[0].meta["left_out"]
    )


def run(job: Job, output: Path) -> None:
    components = choose(job).components
    save(output, *next(model for model in job.records("models") if model.meta["components"] == components))
