"""Fitting a mixture by expectation-maximisation.

Frames are read in fixed chunks whose statistics are summed in a fixed order, so the result depends neither
on the number of threads nor on where the frames are kept. Callers keep BLAS to one thread.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from replaycm.models.gmm import kernels, sampling, schedule
from replaycm.models.gmm.mixture import Mixture, Scaling, pack, row_width
from replaycm.models.gmm.sampling import Frames, Part

VARIANCE_FLOOR = 1e-3  # of the data's variance
EMPTY = 0.5  # frames' worth of posterior below which a component is revived
STEADY = 20  # and below which its update is too noisy to overshoot


class Fit(NamedTuple):
    mixture: Mixture
    iterations: int
    likelihoods: list[float]  # mean log-likelihood a frame, before each update that read all frames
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
    plan = schedule.plan(iterations, len(frames), components)
    scaling, seeds = _survey(frames, components, rng)
    dimensions, jacobian = seeds.shape[1], np.log(scaling.scale).sum()
    likelihoods: list[float] = []
    done, converged = 0, False
    with ThreadPoolExecutor(threads) as pool:

        def statistics(
            share: float, packed: np.ndarray, add: Callable[..., float]
        ) -> tuple[np.ndarray, float]:
            def of_part(part: Part) -> tuple[np.ndarray, float]:
                sums = np.zeros((components, row_width(dimensions)), np.float32)
                return sums, sum(
                    add(*block, sums) for _, *block in scaling.densities(part.of(frames), packed)
                )

            totals, score = np.zeros((components, row_width(dimensions))), 0.0
            for sums, more in _in_order(pool, threads, of_part, sampling.sample(len(frames), share, rng)):
                totals += sums
                score += more
            return totals[:, : 1 + 2 * dimensions], score

        means = (seeds - scaling.centre) / scaling.scale
        for share in plan.k_means:
            # With equal variances the x² terms are the same for every component, so the product omits them.
            nearest = pack(np.ones(components), means, np.ones_like(means))[: 1 + dimensions]
            totals, _ = statistics(share, nearest, kernels.assign)
            weights, means, variances = _maximise(totals, variance_floor, rng)
        # A cluster of a few frames says little about its spread, so EM starts from the pooled one.
        variances = np.broadcast_to(weights @ variances, means.shape)

        for step in plan.steps:
            packed = pack(weights, means, variances) * np.float32(step.sharpness)
            totals, score = statistics(step.share, packed, kernels.accumulate)
            old_means, old_variances = means, variances
            weights, means, variances = _maximise(totals, variance_floor, rng)
            if step.overshoot:
                further = step.overshoot * (totals[:, :1] > STEADY)
                means += further * (means - old_means)
                variances = np.maximum(variances * (variances / old_variances) ** further, variance_floor)
            done += 1
            if step.share == 1:  # a sample's likelihood is too noisy to compare
                likelihoods.append(float(score / len(frames) - jacobian))
                if converged := len(likelihoods) > 1 and abs(likelihoods[-1] - likelihoods[-2]) < tolerance:
                    break

    mixture = Mixture(weights, means * scaling.scale + scaling.centre, variances * scaling.scale**2)
    return Fit(mixture, done, likelihoods, converged)


def _in_order(
    pool: ThreadPoolExecutor, threads: int, work: Callable[[Part], Any], parts: Iterator[Part]
) -> Iterator[Any]:
    """`map`, with a bounded number of results waiting."""
    while batch := list(islice(parts, 16 * threads)):
        yield from (pool.map if threads > 1 else map)(work, batch)


def _survey(frames: Frames, count: int, rng: np.random.Generator) -> tuple[Scaling, np.ndarray]:
    """In one pass: each column's mean and deviation, and `count` random frames."""
    chosen = np.sort(rng.choice(len(frames), count, replace=False))
    origin = frames[0:1][0].astype(np.float64)  # keeps the sum of squares from cancelling
    sums, squares, seeds = np.zeros_like(origin), np.zeros_like(origin), []
    for part in sampling.everything(len(frames)):
        chunk, rows = part.of(frames), chosen - part.start
        seeds.append(chunk[rows[(rows >= 0) & (rows < len(chunk))]])
        shifted = chunk - origin
        sums += shifted.sum(axis=0)
        squares += np.einsum("ij,ij->j", shifted, shifted)
    mean = sums / len(frames)
    deviation = np.sqrt(np.maximum(squares / len(frames) - mean**2, 0))
    return Scaling(origin + mean, np.where(deviation > 0, deviation, 1.0)), np.concatenate(seeds)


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
