"""One feature for one shard."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from replaycm.audio.preparation import Preparation
from replaycm.features.base import Extractor
from replaycm.features.user_sources import with_sources
from replaycm.pipeline.audio_shards import AudioShard
from replaycm.pipeline.shard_files import write_shard
from replaycm.pipeline.stages.resampling_gap import ResamplingGap, with_gap
from replaycm.support.errors import InputError


def run(
    audio: Path, gap: ResamplingGap | None, feature: dict[str, Any], preparation: Preparation, output: Path
) -> None:
    extract = Extractor(
        with_sources("", feature) if feature["type"] == "python" else feature, preparation.sample_rate
    )
    prepare = with_gap(preparation, gap).apply

    def utterances() -> Iterator[tuple[str, np.ndarray]]:
        width = None
        for name, samples in AudioShard(audio):
            try:
                frames = extract(prepare(samples))
            except InputError as error:
                raise InputError(f"{error} The utterance was {name}.") from None
            if not np.isfinite(frames).all():
                raise InputError(f"{name} gives features that are not finite. Scale its samples to ±1.")
            width = width or frames.shape[1]
            if frames.shape[1] != width:
                raise InputError(
                    f"The feature gives {frames.shape[1]} dimensions for {name} and {width} for others. "
                    "Return (frames, dimensions), with the same dimensions every time."
                )
            yield name, frames

    write_shard(output, utterances())
