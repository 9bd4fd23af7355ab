"""The last steps of a frame feature: the DCT, deltas and per-utterance normalisation."""

import numpy as np

from replaycm.features.base import Normalization


def dct_matrix(points: int, coefficients: int) -> np.ndarray:
    """The first coefficients of the orthonormal DCT-II, as a (points, coefficients) matrix."""
    matrix = np.cos(np.pi / points * np.outer(np.arange(points) + 0.5, np.arange(coefficients)))
    matrix[:, 0] /= np.sqrt(2)
    return matrix * np.sqrt(2 / points)


def delta(frames: np.ndarray, reach: int) -> np.ndarray:
    """The least-squares gradient over ±`reach` frames, with the edge frames repeated."""
    count = len(frames)
    padded = np.concatenate([frames[:1]] * reach + [frames] + [frames[-1:]] * reach)
    total = padded[reach + 1 : reach + 1 + count] - padded[reach - 1 : reach - 1 + count]
    for lag in range(2, reach + 1):
        total += lag * (padded[reach + lag : reach + lag + count] - padded[reach - lag : reach - lag + count])
    total *= 3 / (reach * (reach + 1) * (2 * reach + 1))
    return total


def finish(static: np.ndarray, *, deltas: int, reach: int, normalize: Normalization) -> np.ndarray:
    """Append `deltas` orders of deltas, then normalise. May overwrite `static`."""
    parts = [static]
    for _ in range(deltas):
        parts.append(delta(parts[-1], reach))
    return normalized(np.concatenate(parts, axis=1) if deltas else static, normalize)


def normalized(frames: np.ndarray, method: Normalization) -> np.ndarray:
    """Subtract each column's mean (`cms`) and divide by its deviation (`cmvn`), in place."""
    if method == "none":
        return frames
    frames -= frames[0].copy()  # so that a float32 sum of a constant column is exact
    frames -= np.full(len(frames), 1 / len(frames), frames.dtype) @ frames
    if method == "cmvn":
        squares = np.einsum("ij,ij->j", frames, frames, dtype=np.float64)
        deviation = np.sqrt(squares / max(1, len(frames) - 1))
        # A constant column holds only rounding errors, which must not be blown up to unit variance.
        frames /= np.where(deviation > 1e-4, deviation, np.inf).astype(frames.dtype)
    return frames
