"""Cutting a signal into overlapping frames, and the power of their spectra."""

import numpy as np
from numpy.lib.stride_tricks import as_strided


def to_samples(milliseconds: float, sample_rate: int) -> int:
    return max(1, round(milliseconds * sample_rate / 1000))


def frames_of(samples: np.ndarray, length: int, hop: int) -> np.ndarray:
    """A (frames, length) view of whole frames. A signal shorter than one frame is padded with zeros."""
    if len(samples) < length:
        samples = np.pad(samples, (0, length - len(samples)))
    step = samples.strides[0]
    return as_strided(
        samples, (1 + (len(samples) - length) // hop, length), (hop * step, step), writeable=False
    )


def power_of(spectra: np.ndarray) -> np.ndarray:
    """Overwrites the spectra, since squaring their parts in one unbroken pass is quicker."""
    parts = spectra.view(spectra.real.dtype)
    parts *= parts
    return spectra.real + spectra.imag
