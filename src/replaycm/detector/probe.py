"""Noticing that a feature has changed since a detector was trained.

A detector holds the settings of a built-in feature and not its code, nor that of the libraries which a user's
feature imports. So it also holds what each feature made of one fixed signal.
"""

import numpy as np

from replaycm.audio.preparation import Preparation
from replaycm.features.base import Extractor
from replaycm.support.threads import single_threaded

SECONDS = 1.5
TOLERANCE = 2e-3  # of a dimension's RMS
STRAY_FRAMES = 0.01  # the share that may differ more, as when rounding decides a tie


def probe_signal(sample_rate: int) -> np.ndarray:
    """A gliding buzz in noise, which fades by 60 dB and returns. Stored detectors depend on it as it is."""
    time = np.arange(round(SECONDS * sample_rate)) / sample_rate
    phase = 2 * np.pi * (110 * time + 30 * time**2)
    buzz = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 16))
    # NumPy promises that RandomState's numbers never change, and makes no such promise for its Generator.
    noise = np.random.RandomState(1).standard_normal(len(time))
    fade = 10 ** (-3 * np.sin(np.pi * time / SECONDS) ** 8)
    return (fade * (0.1 * buzz + 0.02 * noise)).astype(np.float32)


def probe_features(extract: Extractor, preparation: Preparation) -> np.ndarray:
    with single_threaded():
        return extract(preparation.apply(probe_signal(preparation.sample_rate)))


def agrees(found: np.ndarray, expected: np.ndarray) -> bool:
    """Whether two (frames, dimensions) results differ only as another processor or library might round."""
    if found.shape != expected.shape:
        return False
    sizes = np.sqrt(np.square(expected, dtype=np.float64).mean(axis=0))
    # The median gives some room to a dimension that happens to be near zero.
    close = np.abs(found - expected) <= TOLERANCE * (sizes + np.median(sizes) / 2)
    return bool(close.mean(axis=0).min() >= 1 - STRAY_FRAMES)
