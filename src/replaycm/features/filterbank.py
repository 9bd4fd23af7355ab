"""Log energies of triangular filters: the one implementation behind the slope and cepstrum types."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Gt, Le

from replaycm.errors import InputError
from replaycm.features.base import FeatureSettings, Normalization
from replaycm.features.framing import frames_of, to_samples
from replaycm.features.postprocess import finish

ENERGY_FLOOR = 1e-10
DELTA_REACH = 2
MAX_FFT = 65536
BLOCK_POINTS = 65536  # frames are transformed a block at a time, so that they stay in the processor's cache
FILTERS_A_GROUP = 24


@dataclass(frozen=True, kw_only=True)
class Settings(FeatureSettings):
    scale: Literal["mel", "linear", "inverted-mel"] = "mel"
    filters: Annotated[int, Ge(2), Le(512)] = 40
    low_hz: Annotated[float, Ge(0)] = 0.0
    high_hz: Annotated[float, Gt(0)] | None = None
    frame_ms: Annotated[float, Ge(1), Le(1024)] = 25.0
    hop_ms: Annotated[float, Ge(1), Le(1024)] = 10.0
    fft: Annotated[int, Ge(16), Le(MAX_FFT)] | None = None
    preemphasis: Annotated[float, Ge(0), Le(1)] = 0.97
    deltas: Annotated[int, Ge(0), Le(2)] = 0
    normalize: Normalization = "cms"

    def edges(self, sample_rate: int) -> np.ndarray:
        """In hertz: filter i rises from edge i, peaks at edge i + 1 and ends at edge i + 2."""
        band = np.array([self.low_hz, self.high_hz or sample_rate / 2])
        if self.scale == "linear":
            return np.linspace(band[0], band[1], self.filters + 2)
        low, high = np.log1p(band / 700)  # HTK's mel, up to a factor that cancels
        edges = 700 * np.expm1(np.linspace(low, high, self.filters + 2))
        return edges if self.scale == "mel" else band.sum() - edges[::-1]

    def fft_points(self, sample_rate: int) -> int:
        """By default, the first power of two that holds a frame and has a bin for each filter's peak."""
        needed = max(
            to_samples(self.frame_ms, sample_rate), sample_rate / np.diff(self.edges(sample_rate)).min()
        )
        return self.fft or min(MAX_FFT, max(16, 2 ** int(np.ceil(np.log2(needed)))))

    def weights(self, sample_rate: int) -> np.ndarray:
        """The (FFT bins, filters) matrix of triangles of height 1."""
        edges = self.edges(sample_rate)
        hertz = np.fft.rfftfreq(self.fft_points(sample_rate), 1 / sample_rate)[:, None]
        rising = (hertz - edges[:-2]) / (edges[1:-1] - edges[:-2])
        falling = (edges[2:] - hertz) / (edges[2:] - edges[1:-1])
        return np.maximum(0, np.minimum(rising, falling))

    def projection(self) -> np.ndarray | None:
        """The fixed (filters, dimensions) matrix that follows the log, if any."""
        return None

    def check(self, sample_rate: int) -> None:
        top = self.high_hz or sample_rate / 2
        frame = to_samples(self.frame_ms, sample_rate)
        if top > sample_rate / 2:
            raise InputError(
                f"high_hz: {top:g} is above half the sample rate. Use at most {sample_rate / 2:g}."
            )
        if self.low_hz >= top:
            raise InputError(f"low_hz: {self.low_hz:g} leaves no band. Use less than {top:g}.")
        if self.fft_points(sample_rate) < frame:
            raise InputError(f"fft: {self.fft} points cannot hold a frame of {frame} samples. Raise it.")
        if not self.weights(sample_rate).any(axis=0).all():
            raise InputError(
                f"filters: some of the {self.filters} filters fall between the bins of a "
                f"{self.fft_points(sample_rate)}-point FFT. Use fewer filters or raise fft."
            )


class _Analysis:
    """Everything that depends on the settings alone."""

    def __init__(self, settings: Settings, sample_rate: int) -> None:
        self.length = to_samples(settings.frame_ms, sample_rate)
        self.hop = to_samples(settings.hop_ms, sample_rate)
        self.points = settings.fft_points(sample_rate)
        self.window = np.hamming(self.length + 1)[:-1].astype(np.float32)
        projection = settings.projection()
        self.projection = None if projection is None else projection.astype(np.float32)
        # The bank is nearly all zeros: each group of filters is multiplied with the bins that it covers.
        weights = settings.weights(sample_rate).astype(np.float32)
        self.groups = []
        for first in range(0, settings.filters, FILTERS_A_GROUP):
            filters = slice(first, first + FILTERS_A_GROUP)
            covered = np.flatnonzero(weights[:, filters].any(axis=1))
            bins = slice(covered[0], covered[-1] + 1)
            self.groups.append((bins, filters, weights[bins, filters].copy()))


_analysis = lru_cache(maxsize=32)(_Analysis)


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    from scipy.fft import rfft

    analysis = _analysis(settings, sample_rate)
    emphasised = samples.copy()
    emphasised[1:] -= np.float32(settings.preemphasis) * samples[:-1]
    frames = frames_of(emphasised, analysis.length, analysis.hop)

    energy = np.empty((len(frames), settings.filters), np.float32)
    step = max(4, BLOCK_POINTS // analysis.points)
    padded = np.zeros((step, analysis.points), np.float32)
    for start in range(0, len(frames), step):
        block = frames[start : start + step]
        np.multiply(block, analysis.window, out=padded[: len(block), : analysis.length])
        power = np.abs(rfft(padded[: len(block)]))
        power *= power
        for bins, filters, weights in analysis.groups:
            np.matmul(power[:, bins], weights, out=energy[start : start + step, filters])

    energy += np.float32(ENERGY_FLOOR)
    static = np.log(energy, out=energy)
    if analysis.projection is not None:
        static = static @ analysis.projection
    return finish(static, deltas=settings.deltas, reach=DELTA_REACH, normalize=settings.normalize)
