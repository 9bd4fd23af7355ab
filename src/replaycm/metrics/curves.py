"""Error rates at every threshold, and the EER, all as fractions. A higher score means genuine."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from replaycm.support.errors import InputError

BATCH_SCORES = 2**18


def batches(rows: int, trials: int) -> Iterator[slice]:
    """Groups of systems or resamples whose curves are worked out together, in bounded memory."""
    step = max(1, BATCH_SCORES // trials)
    return (slice(first, min(first + step, rows)) for first in range(0, rows, step))


def _at(values: np.ndarray, index: np.ndarray) -> np.ndarray:
    return np.take_along_axis(values, index[..., None], axis=-1)[..., 0]


def hull_eer(misses: np.ndarray, alarms: np.ndarray) -> np.ndarray:
    """Where the ROC convex hull crosses the diagonal, for error rates in the order of their thresholds.

    Only that edge of the hull is needed: a chord across the diagonal is pushed outwards, to the point
    farthest beyond it, until there is none. Such a point lies between the chord's ends.
    """
    left_miss, left_alarm = np.zeros(misses.shape[:-1]), np.ones(misses.shape[:-1])
    right_miss, right_alarm = left_alarm, left_miss
    first, last = np.zeros(left_miss.shape, int), np.full(left_miss.shape, misses.shape[-1] - 1)
    while True:
        a, b = left_alarm - right_alarm, right_miss - left_miss
        chord, span = a * left_miss + b * left_alarm, slice(first.min(), last.max() + 1)
        distances = a[..., None] * misses[..., span] + b[..., None] * alarms[..., span]
        farthest = span.start + np.argmin(distances, axis=-1)
        miss, alarm = _at(misses, farthest), _at(alarms, farthest)
        beyond = a * miss + b * alarm < chord - 1e-14
        if not beyond.any():
            return chord / (a + b)
        left, right = beyond & (miss < alarm), beyond & (miss >= alarm)
        left_miss, left_alarm = np.where(left, miss, left_miss), np.where(left, alarm, left_alarm)
        right_miss, right_alarm = np.where(right, miss, right_miss), np.where(right, alarm, right_alarm)
        first, last = np.where(left, farthest, first), np.where(right, farthest, last)


@dataclass(frozen=True)
class Curve:
    """Error rates along the last axis: point i rejects the i lowest scores. Other axes hold other curves."""

    scores: np.ndarray
    miss: np.ndarray
    false_alarm: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, genuine: np.ndarray) -> Self:
        """`scores` is (trials,) or (systems, trials)."""
        order = np.argsort(scores)
        ranked = np.take_along_axis(scores, order, axis=-1)
        miss, accepted = np.zeros((2, *order.shape[:-1], order.shape[-1] + 1))
        np.cumsum(genuine[order], axis=-1, dtype=np.float64, out=miss[..., 1:])
        np.subtract(np.arange(miss.shape[-1], dtype=np.float64), miss, out=accepted)
        # No threshold parts tied scores, so the points between them repeat the first one.
        distinct = ranked[..., 1:] != ranked[..., :-1]
        for rejected in (miss, accepted):
            rejected[..., 1:-1] *= distinct
            rejected /= rejected[..., -1:].copy()
        return cls(ranked, miss, np.subtract(1, accepted, out=accepted))

    def eer(self) -> np.ndarray:
        return hull_eer(self.miss, self.false_alarm)

    def nearest_point(self) -> np.ndarray:
        return np.argmin(np.abs(self.miss - self.false_alarm), axis=-1)

    def nearest_eer(self) -> np.ndarray:
        """The mean of the two error rates where they are closest, as ASVspoof has used since 2019."""
        point = self.nearest_point()
        return (_at(self.miss, point) + _at(self.false_alarm, point)) / 2

    def eer_threshold(self) -> np.ndarray:
        """Midway between the highest score rejected and the lowest accepted, at the nearest point."""
        point = np.clip(self.nearest_point(), 1, self.scores.shape[-1] - 1)
        return (_at(self.scores, point - 1) + _at(self.scores, point)) / 2

    def min_cost(self, miss_weight: float, false_alarm_weight: float) -> np.ndarray:
        return np.min(miss_weight * self.miss + false_alarm_weight * self.false_alarm, axis=-1)


def pooled(genuine_scores: ArrayLike, spoof_scores: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """All scores, and which of them are genuine."""
    genuine, spoof = (
        np.asarray(scores, dtype=np.float64).ravel() for scores in (genuine_scores, spoof_scores)
    )
    scores = np.concatenate([genuine, spoof])
    if not len(genuine) or not len(spoof) or np.isnan(scores).any():
        raise InputError("An error rate needs at least one genuine and one spoof score, and no NaN.")
    return scores, np.arange(len(scores)) < len(genuine)


def eer(genuine_scores: ArrayLike, spoof_scores: ArrayLike) -> float:
    """The equal error rate on the ROC convex hull, as Bosaris computes it. A fraction."""
    return float(Curve.of(*pooled(genuine_scores, spoof_scores)).eer())
