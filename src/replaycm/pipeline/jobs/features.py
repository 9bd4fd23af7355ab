"""One stream's features for one shard."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from replaycm.features.base import Extractor
from replaycm.pipeline.cache import Job
from replaycm.pipeline.recordings import signals
from replaycm.pipeline.shards import write_shard
from replaycm.support.errors import InputError


def run(job: Job, output: Path) -> None:
    shard, sample_rate = job.read_list("shard"), job.params["sample_rate"]
    extract = Extractor(job.params["feature"], sample_rate)

    def utterances() -> Iterator[np.ndarray]:
        width = None
        for path, samples in zip(shard["paths"], signals(job), strict=True):
            try:
                frames = extract(samples)
            except InputError as error:
                raise InputError(f"{error} The recording was {path}.") from None
            if not np.isfinite(frames).all():
                raise InputError(f"{path} gives features that are not finite. Scale its samples to ±1.")
            width = width or frames.shape[1]
            if frames.shape[1] != width:
                raise InputError(
                    f"features.{job.params['stream']} gives {frames.shape[1]} dimensions for {path} and "
                    f"{width} for others. Return (frames, dimensions), with the same dimensions every time."
                )
            yield frames

    write_shard(output, shard["ids"], utterances())
