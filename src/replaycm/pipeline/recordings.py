"""Reading the recordings that a shard lists."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from replaycm.audio import read_audio
from replaycm.errors import InputError
from replaycm.pipeline.cache import check_seal


def read_recordings(shard: dict[str, Any], sample_rate: int) -> Iterator[np.ndarray]:
    if None in shard["stamps"]:  # the demo's audio, which is itself in the cache
        for folder, paths in groupby(map(Path, shard["paths"]), lambda path: path.parent):
            check_seal(folder, (path.name for path in paths))
    for path, planned in zip(shard["paths"], shard["stamps"], strict=True):
        samples = read_audio(path, sample_rate=sample_rate)
        # Otherwise the new audio would be cached under the old file's key.
        status = Path(path).stat()
        if planned is not None and [status.st_size, status.st_mtime_ns] != planned:
            raise InputError(f"{path} changed while the workflow was running. Run it again.")
        yield samples
