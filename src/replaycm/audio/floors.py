"""A faint noise that never changes, to cover what lies below it."""

from functools import cache

import numpy as np

PERIOD = 2**17  # stored detectors depend on it


def over_floor(samples: np.ndarray, rms: float, seed: int) -> np.ndarray:
    noise = _noise(rms, seed)
    return samples + (noise[: len(samples)] if len(samples) <= PERIOD else np.resize(noise, len(samples)))


@cache
def _noise(rms: float, seed: int) -> np.ndarray:
    # NumPy promises that RandomState's numbers never change, and makes no such promise for its Generator.
    return (rms * np.random.RandomState(seed).standard_normal(PERIOD)).astype(np.float32)
