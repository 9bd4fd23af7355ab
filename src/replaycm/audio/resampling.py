"""Changing the sample rate, in the one way that files and callers' samples share."""

from collections.abc import Iterable, Iterator

import numpy as np


def resampled(chunks: Iterable[np.ndarray], rate: int, new_rate: int) -> Iterator[np.ndarray]:
    """Mono float32 chunks at `new_rate`. The samples do not depend on where the chunks are cut."""
    if rate == new_rate:
        yield from chunks
        return
    import soxr

    # Stored detectors were trained on this resampler's output, at this quality.
    stream = soxr.ResampleStream(rate, new_rate, 1, quality="HQ")
    yield from map(stream.resample_chunk, chunks)
    yield stream.resample_chunk(np.zeros(0, np.float32), last=True)
