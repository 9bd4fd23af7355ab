"""Paired differences in EER between two sides, each one experiment or a combination's seeds and folds."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from replaycm.corpus.folds import eval_to_train
from replaycm.metrics.curves import Curve
from replaycm.metrics.intervals import Bootstrap
from replaycm.metrics.repeats import fold_margin, seed_margin
from replaycm.results.finished import BACKWARDS_EER
from replaycm.results.published import SELECTED, Published
from replaycm.results.study.runs import RunKey
from replaycm.support.errors import InputError


@dataclass(frozen=True)
class ScoredRun:
    """By subset: the labelled trials, and their scores with a column a system."""

    key: RunKey
    selected: str
    trials: dict[str, pd.DataFrame]
    scores: dict[str, pd.DataFrame]

    @classmethod
    def of(cls, key: RunKey, published: Published, is_wanted: Callable[[str, str], bool]) -> Self:
        """`is_wanted` takes a system and a subset."""
        scores = {
            subset: pd.DataFrame(
                {
                    system: published.scores(system, subset, trials.index).to_numpy()
                    for system in (SELECTED, *sorted(published.systems(subset)))
                    if is_wanted(system, subset)
                },
                trials.index,
            )
            for subset, trials in published.trials.items()
        }
        return cls(key, published.selected, published.trials, scores)


class Difference(NamedTuple):
    """In percent. The EERs are means over the runs, and `change` is the second minus the first."""

    first: float
    second: float
    change: float
    low: float
    high: float
    has_training_noise: bool  # whether the interval includes it
    backwards: tuple[bool, bool]  # whether some run of each side ranks the classes backwards


class _Fold(NamedTuple):
    sides: tuple[list[ScoredRun], list[ScoredRun]]
    trials: pd.DataFrame  # those that both sides have


class Pairing:
    """Two sides on one subset. Both need the same folds."""

    def __init__(self, first: Sequence[ScoredRun], second: Sequence[ScoredRun], subset: str) -> None:
        self.subset = subset
        self._folds = [
            _Fold((one, other), _shared_trials(one[0].trials[subset], other[0].trials[subset], subset))
            for one, other in zip(_by_fold(first), _by_fold(second), strict=True)
        ]
        self.seeds = [[run.key.seed for run in runs] for runs in self._folds[0].sides]
        self.folds = len(self._folds)
        # A further test set is the same in every fold, whereas eval and dev rotate.
        self._has_one_set = all(fold.trials.index.equals(self._folds[0].trials.index) for fold in self._folds)
        counted = self._folds[:1] if self._has_one_set else self._folds
        self.trials = sum(len(fold.trials) for fold in counted)
        self.unpaired = [
            sum(len(fold.sides[side][0].trials[subset]) for fold in counted) - self.trials for side in (0, 1)
        ]
        self.is_measurable = all(fold.trials["label"].nunique() == 2 for fold in self._folds)
        self._bootstraps = [
            Bootstrap((fold.trials["label"] == "genuine").to_numpy(), fold.trials["speaker"].tolist())
            for fold in self._folds
            if self.is_measurable
        ]

    @property
    def unit(self) -> str:
        return "speakers" if all(one.unit == "speakers" for one in self._bootstraps) else "trials"

    def differences(self) -> dict[str, Difference]:
        """For each system that every run has."""
        runs = [run for fold in self._folds for side in fold.sides for run in side]
        systems = [
            name
            for name in runs[0].scores[self.subset]
            if all(name in run.scores[self.subset] for run in runs)
        ]
        if not systems:
            return {}
        eers, nearest = map(
            np.stack, zip(*(self._eers(fold, systems) for fold in range(self.folds)), strict=True)
        )
        return {
            name: self._difference(eers[:, place], nearest[:, place]) for place, name in enumerate(systems)
        }

    def _eers(self, place: int, systems: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Of one fold: (systems, runs, the EER and then its resamples), and the nearest-point EERs."""
        (first, second), trials = self._folds[place]
        bootstrap = self._bootstraps[place]
        tables = (
            run.scores[self.subset].loc[trials.index, systems].to_numpy().T for run in (*first, *second)
        )
        scores = np.stack(list(tables), axis=1)
        eers = bootstrap.eers(list(scores.reshape(-1, len(trials))))
        nearest = np.array([Curve.of(own, bootstrap.genuine).nearest_eer() for own in scores])
        return 100 * eers.reshape(*scores.shape[:2], -1), 100 * nearest

    def _difference(self, eers: np.ndarray, nearest: np.ndarray) -> Difference:
        """`eers` is (folds, runs, the EER and then its resamples)."""
        first, second = np.split(eers, [len(self.seeds[0])], axis=1)
        means = first.mean(axis=1), second.mean(axis=1)
        by_fold = (means[1] - means[0])[:, 0]
        if self.folds == 1:
            are_paired = self.seeds[0] == self.seeds[1]
            training = seed_margin(first[0, :, 0], second[0, :, 0], are_paired=are_paired)
        else:
            training = fold_margin(by_fold, eval_to_train(self.folds))
        if self._has_one_set:
            margin = np.hypot(training, _margin(self._bootstraps[0], *(one.mean(axis=0) for one in means)))
        else:  # the folds' spread holds the trials' too, but a few folds may agree by luck
            sampling = np.linalg.norm(list(map(_margin, self._bootstraps, *means))) / self.folds
            margin = max(training, sampling)
        change = float(by_fold.mean())
        # A single run borrows the other side's spread, unless seeds do nothing there.
        is_whole = self.folds > 1 or min(map(len, self.seeds)) > 1 or training > 1e-9
        is_first, is_second = (
            one.max() > BACKWARDS_EER for one in np.split(nearest, [len(self.seeds[0])], axis=1)
        )
        return Difference(
            first[..., 0].mean(),
            second[..., 0].mean(),
            change,
            change - margin,
            change + margin,
            is_whole,
            (is_first, is_second),
        )


def _margin(bootstrap: Bootstrap, first: np.ndarray, second: np.ndarray) -> float:
    interval = bootstrap.difference(first, second)
    return interval.high - interval.estimate


def _by_fold(runs: Sequence[ScoredRun]) -> list[list[ScoredRun]]:
    folds = defaultdict(list)
    for run in runs:
        folds[run.key.fold].append(run)
    return [folds[fold] for fold in sorted(folds)]


def _shared_trials(first: pd.DataFrame, second: pd.DataFrame, subset: str) -> pd.DataFrame:
    ids = first.index.intersection(second.index)
    first, second = first.loc[ids], second.loc[ids]
    if len(disputed := ids[first["label"] != second["label"]]):
        raise InputError(
            f"The labels differ for {len(disputed):,} of the {subset} trials: {disputed[0]} is "
            f"{first['label'][disputed[0]]} in the first and {second['label'][disputed[0]]} in the second. "
            "Run both with the same labels."
        )
    return first.assign(speaker=first["speaker"].where(first["speaker"] != "", second["speaker"]))
