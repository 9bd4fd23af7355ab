"""Cutting the silence before and after the speech."""

import numpy as np

from replaycm.audio.framing import frames_of, to_samples

FRAME_MS, HOP_MS = 25, 10
RANGE_DB = 25


def speech_span(samples: np.ndarray, sample_rate: int) -> tuple[int, int]:
    """Start and stop, in samples, of the first to the last frame within 25 dB of the loudest."""
    length, hop = to_samples(FRAME_MS, sample_rate), to_samples(HOP_MS, sample_rate)
    frames = frames_of(samples.astype(np.float64), length, hop)
    energy = np.vecdot(frames, frames)
    loud = np.flatnonzero(energy >= energy.max() * 10 ** (-RANGE_DB / 10))
    return int(loud[0]) * hop, min(int(loud[-1]) * hop + length, len(samples))


def trim(samples: np.ndarray, sample_rate: int) -> np.ndarray:
    return samples[slice(*speech_span(samples, sample_rate))]
