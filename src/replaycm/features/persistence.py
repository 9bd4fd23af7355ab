"""How much of the spectrum's ripple persists from onsets to decays: one vector an utterance.

In one room, an onset is mostly direct sound and a decay is mostly reverberation, so their ripples differ. A
replay brings the ripple of its first room and its loudspeaker to both. So the ripple is averaged over rising
and over falling sound, and the two averages' powers and their product are given in bands of frequency, and in
bands of delay. Each band of frequency also gives the frames' own depth, and the mean ripple's skewness.

Unlike `ripple`, it keeps clear of the band's two ends, and gives little weight to harmonics and to noise.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le, MinLen

from replaycm.features.base import FeatureSettings
from replaycm.features.signal.long_frames import COMMON_BAND, band_means, floored_spectrogram, frame_length
from replaycm.support.errors import InputError

LAG = 2  # a rise or a fall is measured over this many hops, which is half a frame
NOISE_RATIO = 4.0  # a cell at this many times the power of its band's quietest gets half its weight
LEAST = 1e-3  # keeps the weights defined in a single frame, and in digital silence
BAND_KNEE, DELAY_KNEE = 0.2, 0.05  # powers are compressed like a logarithm above these, and keep their sign


@dataclass(frozen=True, kw_only=True)
class Settings(FeatureSettings):
    frame_ms: Annotated[float, Ge(8), Le(2048)] = 128.0
    smoothing_hz: Annotated[float, Ge(1), Le(4000)] = 500.0
    edges_hz: Annotated[tuple[Annotated[float, Ge(0)], ...], MinLen(2)] = (
        110.0,
        300.0,
        1000.0,
        2000.0,
        4000.0,
        6800.0,
    )
    delay_splits_ms: tuple[Annotated[float, Ge(0)], ...] = (4.0, 12.0, 30.0)

    default_model: ClassVar[str] = "logistic"

    def edges(self, sample_rate: int) -> np.ndarray:
        """The bands' first bins, and the end. At a low sample rate, the top bands shrink or are dropped."""
        hertz = np.minimum(self.edges_hz, COMMON_BAND * sample_rate)
        hertz = hertz[: hertz.argmax() + 1]
        return np.round(hertz / sample_rate * frame_length(self.frame_ms, sample_rate)).astype(int)

    def delay_edges(self, sample_rate: int) -> np.ndarray:
        """Indices into the ripple's cosine transform, whose end is a delay of half a frame."""
        shares = np.array([0, *self.delay_splits_ms, self.frame_ms / 2]) / (self.frame_ms / 2)
        return np.round(shares * np.ptp(self.edges(sample_rate))).astype(int)

    @property
    def reach(self) -> int:
        """Bins on each side of the moving average that gives the envelope."""
        return round(self.smoothing_hz * self.frame_ms / 2000)

    def check(self, sample_rate: int) -> None:
        spacing, edges = 1000 / self.frame_ms, self.edges(sample_rate)
        if len(edges) < 2 or min(*np.diff(edges), *np.diff(self.edges_hz)) < 1:
            raise InputError(
                f"edges_hz: give rising frequencies, at least {spacing:g} Hz apart, "
                f"that start below {COMMON_BAND * sample_rate:g} Hz."
            )
        if np.diff(self.delay_edges(sample_rate)).min() < 1:
            raise InputError(f"delay_splits_ms: give rising delays, between 0 and {self.frame_ms / 2:g} ms.")
        if not self.reach:
            raise InputError(f"smoothing_hz: this is less than one bin. Use at least {2 * spacing:g}.")


def _averages(blocks: list[np.ndarray], reach: int) -> np.ndarray:
    """For each bin: the ripple in all, in rising and in falling sound, and its mean square in a frame."""
    from scipy.ndimage import uniform_filter1d

    def smoothed(spectra: np.ndarray) -> np.ndarray:
        return uniform_filter1d(spectra, 2 * reach + 1, mode="mirror")

    envelopes = np.vstack([smoothed(block) for block in blocks])
    quietest, first = envelopes.min(axis=0), 0
    sums, totals = np.zeros((2, 4, len(quietest)))
    for block in blocks:
        frames = np.arange(first, first + len(block))
        first += len(block)
        envelope = envelopes[frames[0] : first]
        fine, change = block - envelope, envelope - envelopes[np.maximum(frames - LAG, 0)]
        squares = fine * fine
        # Strong harmonics hide the room's ripple, and steady noise has none of it.
        trust = 1 / ((smoothed(squares) + LEAST) * (1 + NOISE_RATIO * np.exp(quietest - envelope)))
        rise = np.maximum(change, np.zeros_like(quietest))  # against an array, which NumPy vectorises
        rising, falling = trust * (rise + LEAST), trust * (rise - change + LEAST)
        for row, (weight, values) in enumerate(
            [(trust, fine), (rising, fine), (falling, fine), (trust, squares)]
        ):
            sums[row] += np.einsum("ij,ij->j", weight, values)
            totals[row] += weight.sum(axis=0)
    return sums / totals


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    spectrogram = floored_spectrogram(samples, frame_length(settings.frame_ms, sample_rate))
    return of_spectrogram(spectrogram, sample_rate, settings)


def of_spectrogram(spectrogram: Iterable[np.ndarray], sample_rate: int, settings: Settings) -> np.ndarray:
    from scipy.fft import dct

    edges, delays = settings.edges(sample_rate), settings.delay_edges(sample_rate)
    blocks = [np.log(block[:, edges[0] : edges[-1]]) for block in spectrogram]
    mean, rising, falling, depth = _averages(blocks, settings.reach)

    *by_band, square, cube = band_means(
        [rising**2, rising * falling, falling**2, depth, mean**2, mean**2 * mean], edges - edges[0]
    )
    rising, falling = dct([rising, falling], norm="ortho")
    by_delay = band_means([rising**2, rising * falling, falling**2], delays) * np.diff(delays) / delays[-1]
    return np.concatenate(
        [
            np.arcsinh(np.ravel(by_band) / BAND_KNEE),
            np.arcsinh(np.ravel(by_delay) / DELAY_KNEE),
            cube / (square + LEAST) ** 1.5,
        ]
    )[None]
