"""Fitting every system on dev: single streams, DLFS over every subset, and score fusion beside it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from replaycm.fusion.logistic import balanced_logistic, calibrate, is_ordinary
from replaycm.fusion.selection import select
from replaycm.fusion.systems import SINGLE_KINDS, FittedSystems, StreamScores, System, split_name, system_name
from replaycm.metrics.costs import cllr
from replaycm.metrics.curves import Curve, batches

EXHAUSTIVE_STREAMS = 6  # past this many, logistic fusion is fitted only along a greedy path
FOLDS = 5


@dataclass
class Dev:
    """The dev trials: each stream's scores, the true classes, and the speakers ("" where unknown).

    `speakers` has one entry a recording. With augmentation, the other arrays go on with a round of copies
    after another, each in the recordings' order.
    """

    streams: Mapping[str, StreamScores]
    genuine: np.ndarray
    speakers: Sequence[str]
    cross_fitted: dict[str, np.ndarray] = field(default_factory=dict)  # by logistic system

    @property
    def originals(self) -> slice:
        return slice(len(self.speakers))

    def scores(self, system: System) -> np.ndarray:
        if system.name in self.cross_fitted:
            return self.cross_fitted[system.name]
        return system.apply(self.streams).scores

    @cached_property
    def ordinary(self) -> dict[str, np.ndarray]:
        return {name: is_ordinary(raw, self.genuine) for name, (raw, _) in self.streams.items()}

    @cached_property
    def standardisation(self) -> dict[str, tuple[float, float]]:
        """Each stream's mean and deviation. A constant stream gets no weight."""
        scores = {name: raw[self.ordinary[name]] for name, (raw, _) in self.streams.items()}
        return {name: (raw.mean(), raw.std() if np.ptp(raw) > 0 else np.inf) for name, raw in scores.items()}

    @cached_property
    def folds(self) -> list[np.ndarray]:
        """Which trials each fold holds out. A copy is held out with its source."""
        folds = _folds(self.genuine[self.originals], self.speakers)
        return [np.resize(held_out, len(self.genuine)) for held_out in folds if held_out.any()]


def _folds(genuine: np.ndarray, speakers: Sequence[str]) -> list[np.ndarray]:
    """Whole speakers, if that always leaves both classes to fit on."""
    names, speaker = np.unique(speakers, return_inverse=True)
    if "" not in names and len(names) > 1:
        folds = [speaker % FOLDS == fold for fold in range(min(FOLDS, len(names)))]
        if all(0 < genuine[~held_out].mean() < 1 for held_out in folds):
            return folds
    place_in_class = np.where(genuine, np.cumsum(genuine), np.cumsum(~genuine))
    return [place_in_class % FOLDS == fold for fold in range(FOLDS)]


def fit(name: str, dev: Dev) -> System:
    """The named system, without its threshold."""
    kind, streams = split_name(name)
    if kind not in ("mean", "logistic"):
        return System(name)
    means, deviations = np.array([dev.standardisation[stream] for stream in streams]).T
    weights, bias = np.full(len(streams), 1 / len(streams)), 0.0
    if kind == "logistic":
        standardised = (np.column_stack([dev.streams[stream].raw for stream in streams]) - means) / deviations
        ordinary = np.all([dev.ordinary[stream] for stream in streams], axis=0)

        def regress(trials: np.ndarray) -> tuple[np.ndarray, float]:
            kept = trials & ordinary
            if len(set(dev.genuine[kept])) < 2:  # in a tiny dev, a class may have only wild trials
                kept = trials
            return balanced_logistic(standardised[kept], dev.genuine[kept])

        held_out_scores = dev.cross_fitted[name] = np.empty(len(standardised))
        for held_out in dev.folds:
            weights, bias = regress(~held_out)
            held_out_scores[held_out] = standardised[held_out] @ weights + bias
        weights, bias = regress(np.ones_like(ordinary))
    return System(name, tuple((weights / deviations).tolist()), float(bias - weights @ (means / deviations)))


def _subsets(streams: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for size in range(2, len(streams) + 1):
        yield from combinations(streams, size)


def _greedy_path(streams: Sequence[str], dev: Dev) -> Iterator[System]:
    """Start from the stream with the lowest EER; add the one that lowers the cross-fitted Cllr most."""
    path = [min(streams, key=lambda name: float(Curve.of(dev.streams[name].raw, dev.genuine).eer()))]
    ordinary = np.all(list(dev.ordinary.values()), axis=0)
    while len(path) < len(streams):
        steps = [fit(system_name("logistic", [*path, name]), dev) for name in streams if name not in path]
        best = min(steps, key=lambda system: cllr(dev.scores(system)[ordinary], dev.genuine[ordinary]))
        for step in steps:
            if step is not best:
                del dev.cross_fitted[step.name]
        path = best.streams
        yield best


def _eers_and_thresholds(
    systems: Sequence[System], dev: Dev, trials: slice, miss_rate: float | None = None
) -> tuple[dict[str, float], dict[str, float]]:
    eers: dict[str, float] = {}
    thresholds: dict[str, float] = {}
    for batch in batches(len(systems), len(dev.genuine)):
        scores = np.array([dev.scores(system)[trials] for system in systems[batch]])
        curve = Curve.of(scores, dev.genuine[trials])
        names = [system.name for system in systems[batch]]
        eers.update(zip(names, curve.eer().tolist(), strict=True))
        places = curve.eer_threshold()
        if miss_rate:  # this estimate is unbiased for the share of new scores that fall below it
            places = np.quantile(scores[:, dev.genuine[trials]], miss_rate, axis=1, method="weibull")
        thresholds.update(zip(names, places.tolist(), strict=True))
    return eers, thresholds


def fit_all(dev: Dev, named: str | None = None, miss_rate: float | None = None) -> FittedSystems:
    """Every system, the selected one, and its calibration. Dev selects, unless a system is `named`.

    Thresholds are where dev's two error rates are equal, or else where it has this `miss_rate`.
    """
    streams = sorted(dev.streams)
    names = [system_name(kind, [stream]) for kind in SINGLE_KINDS for stream in streams]
    exhaustive = len(streams) <= EXHAUSTIVE_STREAMS
    for kind in ("dlfs", "mean", "logistic") if exhaustive else ("dlfs", "mean"):
        names += [system_name(kind, subset) for subset in _subsets(streams)]
    systems = [fit(name, dev) for name in names] + ([] if exhaustive else list(_greedy_path(streams, dev)))
    candidates = [system.name for system in systems]
    if named and named not in candidates:  # off the greedy path
        systems.append(fit(named, dev))

    eers, thresholds = _eers_and_thresholds(systems, dev, slice(None), miss_rate)
    # Copies are no independent trials, so only the recordings count towards the standard error.
    selected, reason = select({name: eers[name] for name in candidates}, dev.genuine[dev.originals])
    if len(dev.speakers) < len(dev.genuine):
        eers, _ = _eers_and_thresholds(systems, dev, dev.originals)
        reason += " Dev's augmented copies count in this."
    if named:
        devs_choice = "the same" if named == selected else selected
        selected, reason = named, f"The setting select names it. Dev would have chosen {devs_choice}."
    by_name = {
        system.name: replace(system, threshold=thresholds[system.name]) if system.weights else system
        for system in systems
    }
    calibration = calibrate(dev.scores(by_name[selected]), dev.genuine)
    return FittedSystems(
        by_name, eers, thresholds, dev.cross_fitted, selected, bool(named), reason, calibration
    )
