"""95% intervals for EERs and for differences between them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from replaycm.metrics.curves import Curve, batches, hull_eer

RESAMPLES = 1000
MIN_SPEAKERS = 8
NORMAL_QUANTILE = 1.959964
MAX_THRESHOLDS = 4096  # in a resample: more would move an interval by a hundredth of its width
BATCH_RESAMPLES = 32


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
        speakers = [""] if speakers is None else speakers
        names = {name: number for number, name in enumerate(sorted(set(speakers)))}
        speaker = np.fromiter(map(names.__getitem__, speakers), np.intp)
        # The speakers of each class.
        self._speaking = [] if "" in names else [np.unique(speaker[of]) for of in (genuine, ~genuine)]
        enough = min(map(len, self._speaking), default=0) >= MIN_SPEAKERS
        self.unit = "speakers" if enough else "trials"
        # Each trial's number among the units that are drawn. Trials are numbered class by class.
        self._units = speaker if enough else np.argsort(np.argsort(~genuine, kind="stable"))
        self._unit_count = len(names) if enough else len(genuine)
        self._reach = NORMAL_QUANTILE
        if enough:
            from scipy.special import stdtrit

            # Few clusters make the bootstrap's spread too small, and itself uncertain.
            self._reach = stdtrit(len(names) - 1, 0.975) * np.sqrt(len(names) / (len(names) - 1))

    def _counts(self, rng: np.random.Generator, resamples: int) -> np.ndarray:
        """How often each unit is drawn, with a row a resample."""

        def drawn(size: int) -> np.ndarray:
            picks = rng.integers(size, size=(resamples, size))
            return np.array([np.bincount(row, minlength=size) for row in picks], np.uint8)

        if self.unit == "trials":
            return np.hstack([drawn(int(np.count_nonzero(of))) for of in (self.genuine, ~self.genuine)])
        counts = drawn(self._unit_count)
        return counts[np.all([counts[:, speakers].any(axis=1) for speakers in self._speaking], axis=0)]

    def _batches(self) -> Iterator[np.ndarray]:
        """The counts of a few resamples at a time, as (units, resamples), in memory that is used again."""
        rng, waiting = np.random.default_rng(0), []
        counts: np.ndarray = np.empty(0)
        for batch in batches(RESAMPLES, len(self.genuine)):
            waiting.append(self._counts(rng, batch.stop - batch.start))
            if sum(map(len, waiting)) >= BATCH_RESAMPLES or batch.stop == RESAMPLES:
                drawn, waiting = np.vstack(waiting).T, []
                if counts.shape != drawn.shape:
                    counts = np.empty(drawn.shape, np.float32)
                counts[:] = drawn
                if counts.size:
                    yield counts

    def eers(self, systems: Sequence[np.ndarray]) -> np.ndarray:
        """A row a system: its EER, then its EER on each resample."""
        tallies = [self._tally(scores) for scores in systems]
        columns = [np.array([[Curve.of(scores, self.genuine).eer()] for scores in systems])]
        for counts in self._batches():
            columns.append(np.array([_eers(tally @ counts) for tally in tallies]))
        return np.hstack(columns)

    def _tally(self, scores: np.ndarray) -> Any:
        """A sparse matrix of each unit's trials between one threshold and the next: genuine, then spoof.

        The hull can only bend where, in score order, a genuine trial follows a spoof.
        """
        from scipy.sparse import csc_array

        order = np.argsort(scores)
        # Among equal scores the genuine come first, so that a tie is never to the system's credit.
        ranked, genuine = scores[order], self.genuine[order]
        starts = np.flatnonzero(np.r_[True, ranked[1:] != ranked[:-1]])
        any_genuine, any_spoof = (np.logical_or.reduceat(of, starts) for of in (genuine, ~genuine))
        steps = np.cumsum(np.r_[False, any_spoof[:-1] & any_genuine[1:]])
        if steps[-1] >= MAX_THRESHOLDS:
            steps = steps * MAX_THRESHOLDS // (steps[-1] + 1)
        rows = np.repeat(steps, np.diff(starts, append=len(order))) + (steps[-1] + 1) * ~genuine
        places = rows.astype(np.int32), self._units[order].astype(np.int32)
        return csc_array((np.ones(len(order), np.float32), places), (2 * steps[-1] + 2, self._unit_count))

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


def _eers(tallied: np.ndarray) -> np.ndarray:
    """From a tally's product with the counts of some resamples."""
    genuine, spoof = (np.cumsum(half.T, axis=1, dtype=np.float64) for half in np.split(tallied, 2))
    return hull_eer(genuine / genuine[:, -1:], 1 - spoof / spoof[:, -1:])
