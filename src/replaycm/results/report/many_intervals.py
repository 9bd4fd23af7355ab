"""An interval for an EER, quickly enough for hundreds of groups of trials of any size.

Trials are counted between a few thresholds and the counts are resampled, at the same cost for any number.
"""

from collections.abc import Sequence

import numpy as np

from replaycm.metrics.curves import Curve, hull_eer
from replaycm.metrics.intervals import RESAMPLES, Bootstrap, Interval

THRESHOLDS = 48
MAX_GROUPS = 256  # more speakers are drawn several at a time


def eer_interval(scores: np.ndarray, genuine: np.ndarray, speakers: Sequence[str] | None) -> Interval:
    """The bootstrap's. The EER is exact, and its resamples have only the thresholds that matter most."""
    bootstrap, steps = Bootstrap(genuine, speakers), _steps(scores, genuine)
    if speakers and bootstrap.unit == "speakers":
        counts = _over_speakers(steps, genuine, speakers)
    else:
        counts = _over_trials(steps, genuine)
    misses, rejections = (own.cumsum(axis=1) / own.sum(axis=1, keepdims=True) for own in counts)
    eers, exact = hull_eer(misses, 1 - rejections), Curve.of(scores, genuine).eer()
    return bootstrap.interval(np.r_[exact, np.maximum(0, eers[1:] + (exact - eers[0]))])


def _steps(scores: np.ndarray, genuine: np.ndarray) -> np.ndarray:
    """How many thresholds each trial passes. They lie closest together where the two errors are equal."""
    lives, spoofs = np.sort(scores[genuine]), np.sort(scores[~genuine])
    # The hull can only bend at the first genuine score above a spoof's.
    rejected_spoofs, misses = np.unique(np.searchsorted(spoofs, lives), return_index=True)
    if len(misses) > THRESHOLDS:
        miss, alarm = misses / len(lives), 1 - rejected_spoofs / len(spoofs)
        even = np.linspace(-1, 1, THRESHOLDS)
        places = np.searchsorted((miss - alarm) / (miss + alarm), even * np.abs(even))
        misses = misses[np.unique(places.clip(max=len(misses) - 1))]
    return np.searchsorted(lives[misses], scores, side="right")


def _over_trials(steps: np.ndarray, genuine: np.ndarray) -> list[np.ndarray]:
    """For each class, how many trials each step has: as they are, then in each resample."""
    rng = np.random.default_rng(0)
    counts = (np.bincount(steps[of], minlength=steps.max() + 1) for of in (genuine, ~genuine))
    return [np.vstack([own, rng.multinomial(own.sum(), own / own.sum(), RESAMPLES)]) for own in counts]


def _over_speakers(steps: np.ndarray, genuine: np.ndarray, speakers: Sequence[str]) -> list[np.ndarray]:
    """As `_over_trials`. A resample that lacks a class is dropped."""
    places = {name: place % MAX_GROUPS for place, name in enumerate(dict.fromkeys(speakers))}
    groups, width = min(len(places), MAX_GROUPS), steps.max() + 1
    cells = width * np.fromiter(map(places.__getitem__, speakers), np.intp) + steps
    drawn = np.random.default_rng(0).multinomial(groups, np.full(groups, 1 / groups), RESAMPLES)
    weights = np.vstack([np.ones(groups), drawn])
    counts = [
        weights @ np.bincount(cells[of], minlength=groups * width).reshape(groups, width)
        for of in (genuine, ~genuine)
    ]
    has_both = counts[0].any(axis=1) & counts[1].any(axis=1)
    return [own[has_both] for own in counts]
