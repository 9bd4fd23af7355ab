"""Filling the gap that resampling leaves at the very top of the band.

A detector that was trained on recordings stored at its own rate has no common band edge, and may never have
seen that gap: from 7.6 to 8 kHz, at 16 kHz. What was there is lost, but the band just below is much like it.
"""

import numpy as np

from replaycm.audio.cues import mean_spectrum
from replaycm.audio.filtering import band_passed

# In cycles a sample. Stored detectors depend on these values.
GAP_START = 0.47625  # about where soxr halves the amplitude
DONOR_BAND, SHIFT = (0.445, 0.47), 1 / 32
DONOR_GAIN = 0.8  # spectra fall with frequency

FULL_BAND_DB, LEAST_GAP_DB, MARGIN_DB = 10, 20, 3


def gap_depth(spectra: np.ndarray) -> np.ndarray:
    """How many dB the last 1% of a `mean_spectrum` lies below the band under the gap."""
    bins = spectra.shape[-1]
    below, top = spectra[..., round(0.88 * bins) : round(0.93 * bins)], spectra[..., round(0.99 * bins) :]
    return np.median(below, axis=-1) - np.median(top, axis=-1)


def max_gap_depth(dev_spectra: np.ndarray) -> float | None:
    """The depth past which to fill, from the `mean_spectrum` of every dev recording, none of which is filled.

    None, for never, if the corpus has such a gap itself.
    """
    depths = gap_depth(dev_spectra)
    return None if np.median(depths) > FULL_BAND_DB else max(LEAST_GAP_DB, float(depths.max()) + MARGIN_DB)


def gap_filled(samples: np.ndarray, sample_rate: int, max_depth: float) -> np.ndarray:
    """The samples, with a copy of the band below moved up into the gap if that is deeper than `max_depth`."""
    if gap_depth(mean_spectrum(samples, sample_rate)) <= max_depth:
        return samples
    carrier = np.resize(2 * np.cos(2 * np.pi * SHIFT * np.arange(round(1 / SHIFT))), len(samples))
    return samples + DONOR_GAIN * band_passed(band_passed(samples, *DONOR_BAND) * carrier, GAP_START, 0.5)
