"""Reading the recordings that a shard lists."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from replaycm.audio.reading import read_audio
from replaycm.audio.trimming import trim
from replaycm.pipeline.cache import Job, check_seal
from replaycm.support.errors import InputError

Stamp = (
    list[int] | None
)  # size and modification time; None for the demo's audio, which is itself in the cache


def recordings_of(shard: dict[str, Any]) -> list[tuple[str, Stamp]]:
    if None in shard["stamps"]:
        for folder, paths in groupby(map(Path, shard["paths"]), lambda path: path.parent):
            check_seal(folder, (path.name for path in paths))
    return list(zip(shard["paths"], shard["stamps"], strict=True))


def read_recording(path: str, planned: Stamp, sample_rate: int) -> np.ndarray:
    samples = read_audio(path, sample_rate=sample_rate)
    # Otherwise the new audio would be cached under the old file's key.
    status = Path(path).stat()
    if planned is not None and [status.st_size, status.st_mtime_ns] != planned:
        raise InputError(f"{path} changed while the workflow was running. Run it again.")
    return samples


def signals(job: Job) -> Iterator[np.ndarray]:
    """The job's shard as the features see it: trimmed, if that is set."""
    sample_rate = job.params["sample_rate"]
    for path, planned in recordings_of(job.read_list("shard")):
        samples = read_recording(path, planned, sample_rate)
        yield trim(samples, sample_rate) if job.params["trim"] else samples
