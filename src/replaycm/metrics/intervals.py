"""95% intervals for EERs and for differences between them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from replaycm.metrics.curves import Curve, batches

RESAMPLES = 1000
MIN_SPEAKERS = 8
NORMAL_QUANTILE = 1.959964


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


class Bootstrap:
    """Seeded resamples of one set of trials. Every system meets the same ones, so differences are paired.

    Whole speakers are drawn if all are known and at least 8 have each class; else trials, within each class.
    """

    def __init__(self, genuine: np.ndarray, speakers: Sequence[str] | None = None) -> None:
        self.genuine = genuine
        names, self._speaker = np.unique(
            np.asarray([""] if speakers is None else speakers), return_inverse=True
        )
        enough = "" not in names and all(
            len(set(self._speaker[of])) >= MIN_SPEAKERS for of in (genuine, ~genuine)
        )
        self.unit = "speakers" if enough else "trials"
        self._reach = NORMAL_QUANTILE
        if enough:
            from scipy.special import stdtrit

            # Few clusters make the bootstrap's spread too small, and itself uncertain.
            self._reach = stdtrit(len(names) - 1, 0.975) * np.sqrt(len(names) / (len(names) - 1))

    def _counts(self, rng: np.random.Generator, resamples: int) -> np.ndarray:
        def drawn(size: int) -> np.ndarray:
            picks = rng.integers(size, size=(resamples, size)) + size * np.arange(resamples)[:, None]
            return np.bincount(picks.ravel(), minlength=resamples * size).reshape(resamples, size)

        if self.unit == "speakers":
            counts = drawn(self._speaker.max() + 1)[:, self._speaker]
            return counts[counts[:, self.genuine].any(axis=1) & counts[:, ~self.genuine].any(axis=1)]
        counts = np.empty((resamples, len(self.genuine)), np.int64)
        for members in (self.genuine, ~self.genuine):
            counts[:, members] = drawn(members.sum())
        return counts

    def eers(self, systems: Sequence[np.ndarray]) -> np.ndarray:
        """A row a system: its EER, then its EER on each resample."""
        rng = np.random.default_rng(0)
        steps = [_steps(scores, self.genuine) for scores in systems]
        columns = [Curve.of(np.array(systems), self.genuine).eer()[:, None]]
        for batch in batches(RESAMPLES, len(self.genuine)):
            counts = self._counts(rng, batch.stop - batch.start)
            curves = (
                Curve.of(rank, genuine, np.add.reduceat(counts[:, order], starts, axis=1))
                for order, starts, rank, genuine in steps
            )
            columns.append(np.array([curve.eer() for curve in curves]))
        return np.hstack(columns)

    def interval(self, eers: np.ndarray) -> Interval:
        """For one row of `eers`. The hull flatters a sample, so the bootstrap's own bias is taken out."""
        angles = np.arcsin(np.sqrt(eers))  # on this scale the spread of a rate hardly depends on the rate
        bias, half = angles[0] - angles[1:].mean(), self._reach * angles[1:].std()
        # In simulation the bootstrap sees about half of the true bias, so the upper end takes it twice.
        ends = angles[0] + np.array([bias - half, 2 * bias + half])
        low, high = np.sin(np.clip(ends, 0, np.pi / 2)) ** 2
        # Resampling cannot show errors that the sample lacks: the rule of three bounds those.
        unseen = 3 * (1 / self.genuine.sum() + 1 / (~self.genuine).sum()) / 4
        high = min(0.5, max(high, eers[0] + unseen))  # no hull lies above the chance line
        return Interval(float(eers[0]), float(min(low, eers[0])), float(high))

    def difference(self, first: np.ndarray, second: np.ndarray) -> Interval:
        """First minus second, for two rows of `eers`."""
        differences = first - second
        estimate, half = float(differences[0]), float(self._reach * differences[1:].std())
        return Interval(estimate, estimate - half, estimate + half)


def _steps(scores: np.ndarray, genuine: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Merge each run of one class in score order: the hull can only bend where a run ends."""
    order = np.lexsort((~genuine, scores))  # genuine first, so that a tie is never to the system's credit
    ranked = genuine[order]
    starts = np.flatnonzero(np.r_[True, ranked[1:] != ranked[:-1]])
    return order, starts, np.arange(len(starts)), ranked[starts]
