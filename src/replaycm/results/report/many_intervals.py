"""An interval for an EER, quickly enough for hundreds of groups of trials of any size."""

from collections.abc import Sequence

import numpy as np

from replaycm.metrics.curves import Curve, hull_eer
from replaycm.metrics.intervals import RESAMPLES, Bootstrap, Interval

THRESHOLDS = 48


def eer_interval(scores: np.ndarray, genuine: np.ndarray, speakers: Sequence[str] | None) -> Interval:
    """The bootstrap's. The EER is exact, and its resamples have only the thresholds that matter most."""
    bootstrap, steps = Bootstrap(genuine, speakers), _steps(scores, genuine)
    eers = bootstrap.eers([steps])[0] if bootstrap.unit == "speakers" else _over_trials(steps, genuine)
    exact = Curve.of(scores, genuine).eer()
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


def _over_trials(steps: np.ndarray, genuine: np.ndarray) -> np.ndarray:
    """The EER, then each resample's. Drawing how many trials each step has costs the same for any number."""
    rng, count, rejected = np.random.default_rng(0), steps.max() + 1, []
    for members in (genuine, ~genuine):
        own = np.bincount(steps[members], minlength=count)
        counts = np.vstack([own, rng.multinomial(own.sum(), own / own.sum(), RESAMPLES)])
        rejected.append(counts.cumsum(axis=1) / own.sum())
    return hull_eer(rejected[0], 1 - rejected[1])
