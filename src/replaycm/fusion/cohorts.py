"""Cohort normalisation (section 5.2 of the paper)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from replaycm.metrics.curves import Curve, batches

DEVIATION_FLOOR = 1e-3  # of the pool's
POOL_SHARE = 0.3


def equation_3(scores: np.ndarray) -> np.ndarray:
    """The label: True for genuine."""
    return scores > 0


def equation_4(scores: np.ndarray, pool: np.ndarray, size: int, *, in_pool: bool = False) -> np.ndarray:
    """N = (S - mean) / deviation of the `size` scores nearest to S in the sorted pool.

    With `in_pool`, each S is itself a member of the pool and is left out of its cohort.
    """
    width = min(size + in_pool, len(pool))
    members = width - in_pool
    floor = DEVIATION_FLOOR * (pool.std() if pool[-1] > pool[0] else 1)
    # The window moves up once S is nearer to the next score than to its own first; a tie keeps the lower.
    first = np.searchsorted((pool[: len(pool) - width] + pool[width:]) / 2, scores, side="left")
    normalised = np.empty(len(scores))
    for batch in batches(len(scores), width):
        offsets = pool[first[batch, None] + np.arange(width)] - scores[batch, None]  # its own offset is zero
        mean = offsets.sum(axis=1) / members
        variance = (((offsets - mean[:, None]) ** 2).sum(axis=1) - in_pool * mean**2) / members
        normalised[batch] = -mean / np.sqrt(np.maximum(variance, floor**2))
    return normalised


@dataclass(frozen=True)
class Cohorts:
    """One stream's sorted dev scores of each true class, and the cohort size C."""

    genuine: np.ndarray
    spoof: np.ndarray
    size: int

    @classmethod
    def of(cls, dev_scores: np.ndarray, genuine: np.ndarray, size: int) -> Self:
        return cls(np.sort(dev_scores[genuine]), np.sort(dev_scores[~genuine]), size)

    def normalise(self, scores: np.ndarray, dev_genuine: np.ndarray | None = None) -> np.ndarray:
        """Against the class opposite to each score's label. For the pools' own trials, pass their classes."""
        labels = equation_3(scores)
        mislabelled = np.zeros_like(labels) if dev_genuine is None else labels != dev_genuine
        normalised = np.empty(len(scores))
        for label, pool in ((True, self.spoof), (False, self.genuine)):
            for in_pool in (False, True):
                trials = (labels == label) & (mislabelled == in_pool)
                if trials.any():
                    normalised[trials] = equation_4(scores[trials], pool, self.size, in_pool=in_pool)
        return normalised


def held_out_eers(dev_scores: np.ndarray, genuine: np.ndarray, sizes: Sequence[int], seed: int) -> np.ndarray:
    """The EER of 70% of dev for each cohort size, with the other 30% as the pool."""
    from sklearn.model_selection import train_test_split

    pool, trials = train_test_split(
        np.arange(len(genuine)), train_size=POOL_SHARE, stratify=genuine, random_state=seed
    )
    scores = [
        Cohorts.of(dev_scores[pool], genuine[pool], size).normalise(dev_scores[trials]) for size in sizes
    ]
    return Curve.of(np.array(scores), genuine[trials]).eer()
