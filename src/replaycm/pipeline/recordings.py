"""Reading the recordings that a shard lists."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from replaycm.audio import read_audio
from replaycm.errors import InputError


def read_recordings(shard: dict[str, Any], sample_rate: int) -> Iterator[np.ndarray]:
    for path, planned in zip(shard["paths"], shard["stamps"], strict=True):
        try:
            samples = read_audio(path, sample_rate=sample_rate)
        except InputError as error:
            if planned is None:  # the demo's audio, which is itself in the cache
                raise InputError(
                    f"{error}. Delete the cache folder {Path(path).parent} and run again."
                ) from None
            raise
        # Otherwise the new audio would be cached under the old file's key.
        status = Path(path).stat()
        if planned is not None and [status.st_size, status.st_mtime_ns] != planned:
            raise InputError(f"{path} changed while the workflow was running. Run it again.")
        yield samples
