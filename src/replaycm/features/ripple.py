"""How deep the spectrum's fine structure is, and how much of it persists: one vector an utterance.

Each room adds a fixed ripple to the log spectrum, while the voice's own averages out, and a replay has been
through two rooms. The ripple is averaged over all frames, and over rising, falling, loud and quiet ones,
which mix direct and reverberant sound differently. A band gives 17 values: the 15 products of those five
averages, the frames' own depth, and the skewness of the first average.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from replaycm.features.base import FeatureSettings
from replaycm.features.signal.long_frames import band_means, frame_length, log_spectrogram
from replaycm.support.errors import InputError

LEAST_WEIGHT = 1e-3  # keeps each average defined for a single frame
KNEE = 0.2  # depths are compressed like a logarithm above this, and keep their sign


@dataclass(frozen=True, kw_only=True)
class Settings(FeatureSettings):
    frame_ms: Annotated[float, Ge(8), Le(2048)] = 128.0
    smoothing_hz: Annotated[float, Ge(1), Le(4000)] = 500.0
    splits_hz: tuple[Annotated[float, Ge(1)], ...] = (300.0, 1000.0, 2000.0, 4000.0)

    default_model: ClassVar[str] = "linear"

    def edges(self, sample_rate: int) -> np.ndarray:
        """The bands' first bins, and the end. Splits at or above half the sample rate are dropped."""
        hertz = np.array(
            [0, *(split for split in self.splits_hz if split < sample_rate / 2), sample_rate / 2]
        )
        return np.round(hertz / sample_rate * frame_length(self.frame_ms, sample_rate)).astype(int)

    @property
    def reach(self) -> int:
        """Bins on each side of the moving average that gives the envelope."""
        return round(self.smoothing_hz * self.frame_ms / 2000)

    def check(self, sample_rate: int) -> None:
        spacing = 1000 / self.frame_ms
        if np.diff(self.edges(sample_rate)).min() < 1:
            raise InputError(f"splits_hz: give rising frequencies, at least {spacing:g} Hz apart.")
        if not self.reach:
            raise InputError(f"smoothing_hz: this is less than one bin. Use at least {2 * spacing:g}.")


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    from scipy.ndimage import uniform_filter1d

    def envelope_of(spectra: np.ndarray) -> np.ndarray:
        return uniform_filter1d(spectra, 2 * settings.reach + 1, mode="mirror")

    blocks = list(log_spectrogram(samples, frame_length(settings.frame_ms, sample_rate)))
    frames = sum(map(len, blocks))
    mean_spectrum = np.array([block.sum(axis=0) for block in blocks], np.float64).sum(axis=0) / frames
    mean_envelope = envelope_of(mean_spectrum)
    sums, weights = np.zeros((2, 4, len(mean_spectrum)))
    squares, previous = np.zeros_like(mean_spectrum), envelope_of(blocks[0][:1])
    for block in blocks:
        envelope = envelope_of(block)
        fine = block - envelope
        change, level = (
            np.diff(envelope, axis=0, prepend=previous),
            envelope - mean_envelope.astype(np.float32),
        )
        for state, amount in enumerate((change, -change, level, -level)):
            weight = np.maximum(amount, 0) + LEAST_WEIGHT
            sums[state] += np.einsum("ij,ij->j", weight, fine)
            weights[state] += weight.sum(axis=0)
        squares += np.einsum("ij,ij->j", fine, fine)
        previous = envelope[-1:]

    averages, edges = [mean_spectrum - mean_envelope, *(sums / weights)], settings.edges(sample_rate)
    depths = band_means(
        [*(a * b for a, b in combinations_with_replacement(averages, 2)), squares / frames], edges
    )
    skewness = band_means(averages[0] ** 3, edges) / (depths[0] + 1e-3) ** 1.5
    return np.append(np.arcsinh(depths / KNEE), skewness)[None]
