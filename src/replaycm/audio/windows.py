"""Cutting a stream of chunks into windows, in the memory of one window."""

from collections.abc import Iterable, Iterator

import numpy as np


def windows_of(chunks: Iterable[np.ndarray], length: int) -> Iterator[np.ndarray]:
    """Arrays of `length` samples, each as soon as it is full, and then any rest.

    They are copies, so the caller may fill one buffer again and again, as audio callbacks do.
    """
    window, filled = np.empty(length, np.float32), 0
    for chunk in chunks:
        while len(chunk):
            taken = min(length - filled, len(chunk))
            window[filled : filled + taken] = chunk[:taken]
            chunk, filled = chunk[taken:], filled + taken
            if filled == length:
                yield window
                window, filled = np.empty(length, np.float32), 0
    if filled:
        yield window[:filled]
