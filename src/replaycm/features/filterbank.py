"""Log energies of triangular filters: the one implementation behind the slope and cepstrum types."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Gt, Le

from replaycm.audio.framing import frames_of, power_of, to_samples
from replaycm.features.base import FeatureSettings, Normalization
from replaycm.features.signal.postprocess import finish
from replaycm.support.errors import InputError

ENERGY_FLOOR = 1e-10
DELTA_REACH = 2
MAX_FFT = 65536
BLOCK_POINTS = 2**17  # frames are transformed a block at a time, so that they stay in the processor's cache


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

    def projection(self) -> np.ndarray:
        """The fixed (filters, dimensions) matrix that follows the log."""
        return np.eye(self.filters)

    def check(self, sample_rate: int) -> None:
        top = self.high_hz or sample_rate / 2
        frame = to_samples(self.frame_ms, sample_rate)
        if top > sample_rate / 2:
            raise InputError(
                f"high_hz: {top:g} is above half the sample rate. Use at most {sample_rate / 2:g}."
            )
        if self.low_hz >= top:
            raise InputError(f"low_hz: {self.low_hz:g} leaves no band. Use less than {top:g}.")
        if self.fft and self.fft.bit_count() != 1:
            raise InputError(f"fft: {self.fft} is not a power of two. Use {2 ** self.fft.bit_length()}.")
        if self.fft_points(sample_rate) < frame:
            raise InputError(f"fft: {self.fft} points cannot hold a frame of {frame} samples. Raise it.")
        if not self.weights(sample_rate).any(axis=0).all():
            raise InputError(
                f"filters: some of the {self.filters} filters fall between the bins of a "
                f"{self.fft_points(sample_rate)}-point FFT. Use fewer filters or raise fft."
            )


@lru_cache(maxsize=32)
def _analysis(settings: Settings, sample_rate: int) -> Callable[[np.ndarray], np.ndarray]:
    """The function from samples to static features, with all that depends on the settings worked out."""
    hop, points = to_samples(settings.hop_ms, sample_rate), settings.fft_points(sample_rate)
    # NumPy's FFT keeps to single precision only if it divides by the length, which the window makes up for.
    window = points * np.hamming(to_samples(settings.frame_ms, sample_rate) + 1)[:-1].astype(np.float32)
    bank, projection = (
        settings.weights(sample_rate).astype(np.float32),
        settings.projection().astype(np.float32),
    )
    step = max(1, BLOCK_POINTS // points)

    def static(samples: np.ndarray) -> np.ndarray:
        emphasised = samples.copy()
        emphasised[1:] -= np.float32(settings.preemphasis) * samples[:-1]
        frames = frames_of(emphasised, len(window), hop)
        energies = np.empty((len(frames), settings.filters), np.float32)
        padded = np.zeros((min(step, len(frames)), points), np.float32)
        for first in range(0, len(frames), step):
            block = frames[first : first + step]
            np.multiply(block, window, out=padded[: len(block), : len(window)])
            spectra = np.fft.rfft(padded[: len(block)], norm="forward")
            energies[first : first + step] = power_of(spectra) @ bank
        return np.log(energies + ENERGY_FLOOR) @ projection

    return static


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    static = _analysis(settings, sample_rate)(samples)
    return finish(static, deltas=settings.deltas, reach=DELTA_REACH, normalize=settings.normalize)
