"""One utterance-level stream's linear model, trained on `train`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from replaycm.models import linear
from replaycm.pipeline.cache import Job, save
from replaycm.pipeline.shards import SelectedFrames
from replaycm.support.errors import InputError

BLOCK_UTTERANCES = 1024
MAX_DIMENSIONS = 4200  # a few covariance matrices of this size fill a job's memory


def run(job: Job, output: Path) -> None:
    genuine = np.array(job.read_list("genuine"))

    def blocks(members: np.ndarray) -> Iterator[np.ndarray]:
        vectors = SelectedFrames(job.inputs["train"], members)
        if (dimensions := vectors[:1].size) > MAX_DIMENSIONS:
            raise InputError(
                f"features.{job.params['stream']} has {dimensions} dimensions, and a linear model takes "
                f"at most {MAX_DIMENSIONS}. Use fewer."
            )
        return (
            vectors[first : first + BLOCK_UTTERANCES] for first in range(0, len(vectors), BLOCK_UTTERANCES)
        )

    model = linear.fit(blocks(genuine), blocks(~genuine), shrinkage=job.params["shrinkage"])
    save(output, {"classifier": "linear"}, model)
