"""Fitting a mixture by expectation-maximisation.

Frames are read in fixed chunks whose statistics are summed in a fixed order, so the result depends neither
on the number of threads nor on where the frames are kept. Callers keep BLAS to one thread.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Protocol

import numpy as np

from replaycm.models.gmm import kernels
from replaycm.models.gmm.mixture import Mixture, Scaling, pack, row_width

CHUNK_FRAMES = 8192
START_FRAMES = 40_000
START_PASSES = 6
VARIANCE_FLOOR = 1e-3  # of the data's variance
EMPTY = 0.5  # frames' worth of posterior below which a component is revived


class Frames(Protocol):
    """An array of frames, or anything that reads a slice of them from disk."""

    def __len__(self) -> int: ...
    def __getitem__(self, rows: slice, /) -> np.ndarray: ...


class Fit(NamedTuple):
    mixture: Mixture
    likelihoods: list[float]  # mean log-likelihood a frame, before each iteration's update
    converged: bool


def fit(
    frames: Frames,
    *,
    components: int,
    iterations: int,
    rng: np.random.Generator,
    tolerance: float = 0.0,
    variance_floor: float = VARIANCE_FLOOR,
    threads: int = 1,
) -> Fit:
    """Needs at least as many frames as components."""
    scaling, sample = _survey(frames, max(START_FRAMES, 16 * components), rng)
    jacobian = np.log(scaling.scale).sum()
    likelihoods: list[float] = []
    converged = False
    with ThreadPoolExecutor(threads) as pool:

        def statistics(
            source: Frames, packed: np.ndarray, add: Callable[..., float]
        ) -> tuple[np.ndarray, float]:
            def of_chunk(start: int) -> tuple[np.ndarray, float]:
                chunk = source[start : start + CHUNK_FRAMES]
                sums = np.zeros((components, row_width(chunk.shape[1])), np.float32)
                return sums, sum(add(*block, sums) for _, *block in scaling.densities(chunk, packed))

            totals, score = np.zeros((components, row_width(sample.shape[1]))), 0.0
            for sums, part in _in_order(pool, threads, of_chunk, range(0, len(source), CHUNK_FRAMES)):
                totals += sums
                score += part
            return totals[:, : 1 + 2 * sample.shape[1]], score / len(source)

        means = (sample[rng.choice(len(sample), components, replace=False)] - scaling.centre) / scaling.scale
        for _ in range(START_PASSES):
            # With equal variances the x² terms are the same for every component, so the product omits them.
            nearest = pack(np.ones(components), means, np.ones_like(means))[: 1 + means.shape[1]]
            weights, means, variances = _maximise(
                statistics(sample, nearest, kernels.assign)[0], variance_floor, rng
            )
        # A cluster of a few frames says little about its spread, so EM starts from the pooled one.
        variances = np.broadcast_to(weights @ variances, means.shape)

        while len(likelihoods) < iterations and not converged:
            totals, likelihood = statistics(frames, pack(weights, means, variances), kernels.accumulate)
            weights, means, variances = _maximise(totals, variance_floor, rng)
            likelihoods.append(float(likelihood - jacobian))
            converged = len(likelihoods) > 1 and abs(likelihoods[-1] - likelihoods[-2]) < tolerance

    mixture = Mixture(weights, means * scaling.scale + scaling.centre, variances * scaling.scale**2)
    return Fit(mixture, likelihoods, converged)


def _in_order(
    pool: ThreadPoolExecutor, threads: int, work: Callable[[int], Any], starts: range
) -> Iterator[Any]:
    """`map`, with a bounded number of results waiting."""
    for first in range(0, len(starts), 16 * threads):
        yield from (pool.map if threads > 1 else map)(work, starts[first : first + 16 * threads])


def _survey(frames: Frames, sample_size: int, rng: np.random.Generator) -> tuple[Scaling, np.ndarray]:
    """In one pass: each column's mean and deviation, and a random sample of the frames."""
    chosen = np.sort(rng.choice(len(frames), min(sample_size, len(frames)), replace=False))
    origin = frames[0:1][0].astype(np.float64)  # keeps the sum of squares from cancelling
    sums, squares, sample = np.zeros_like(origin), np.zeros_like(origin), []
    for start in range(0, len(frames), CHUNK_FRAMES):
        chunk = frames[start : start + CHUNK_FRAMES]
        sample.append(chunk[chosen[slice(*np.searchsorted(chosen, [start, start + CHUNK_FRAMES]))] - start])
        shifted = chunk - origin
        sums += shifted.sum(axis=0)
        squares += np.einsum("ij,ij->j", shifted, shifted)
    mean = sums / len(frames)
    deviation = np.sqrt(np.maximum(squares / len(frames) - mean**2, 0))
    return Scaling(origin + mean, np.where(deviation > 0, deviation, 1.0)), np.concatenate(sample)


def _maximise(
    totals: np.ndarray, variance_floor: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weights, means and variances from the sums of [1, x, x²]."""
    counts = totals[:, 0].copy()
    means, squares = np.hsplit(totals[:, 1:] / np.maximum(counts, 1e-10)[:, None], 2)
    variances = np.maximum(squares - means**2, variance_floor)
    for empty in np.flatnonzero(counts < EMPTY):
        # Split the component that leaves most unexplained; the heaviest may be one repeated frame.
        donor = np.argmax(counts * (variances.mean(axis=1) - 0.999 * variance_floor))
        nudge = 0.05 * np.sqrt(variances[donor]) * rng.standard_normal(means.shape[1])
        means[empty], means[donor] = means[donor] + nudge, means[donor] - nudge
        variances[empty] = variances[donor]
        counts[empty] = counts[donor] = counts[donor] / 2
    return counts / counts.sum(), means, variances
