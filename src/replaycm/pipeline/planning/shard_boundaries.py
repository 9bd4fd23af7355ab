"""Cutting sorted ids into shards, so that adding or removing one disturbs about one shard."""

import hashlib
from collections.abc import Sequence

import numpy as np

USUAL_SIZE = 1200
MOST_CACHED_SHARDS = 200  # of one subset: each takes ten jobs or so, and Snakemake slows as they wait


def cached_size(count: int) -> int:
    """Doubled, and not raised step by step, since each change recomputes every shard."""
    size = USUAL_SIZE
    while count > size * MOST_CACHED_SHARDS:
        size *= 2
    return size


def cut(ids: Sequence[str], size: int) -> list[slice]:
    """Shards of about `size`, and at most twice that.

    A cut falls at each id whose hash is the lowest within `size` / 2 places on either side. That depends on
    its neighbours alone, so a change cannot ripple down the list.
    """
    digests = b"".join(hashlib.blake2b(name.encode(), digest_size=8).digest() for name in ids)
    return _cut(np.frombuffer(digests, "<u8"), size)


def _cut(hashes: np.ndarray, size: int) -> list[slice]:
    reach = max(1, size // 2)
    # The lowest hash of a window is also the lowest of its own block of `reach` ids, so only those are tried.
    candidates = (
        first + int(hashes[first : first + reach].argmin()) for first in range(0, len(hashes), reach)
    )
    cuts = [
        place
        for place in candidates
        if reach <= place <= len(hashes) - reach
        and hashes[place - reach : place + reach + 1].argmin() == reach
    ]
    waiting, shards = list(zip([0, *cuts], [*cuts, len(hashes)], strict=True)), []
    while waiting:
        start, stop = waiting.pop()
        if stop - start > 2 * size:
            middle = start + reach + int(hashes[start + reach : stop - reach].argmin())
            waiting += [(start, middle), (middle, stop)]
        elif stop > start:
            shards.append(slice(start, stop))
    return sorted(shards, key=lambda shard: shard.start)
