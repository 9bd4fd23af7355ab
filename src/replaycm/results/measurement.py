"""Every system's error rates on one set of trials."""

from dataclasses import dataclass, field
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np

from replaycm.fusion.systems import COMBINED_KINDS, SINGLE_KINDS, FittedSystems
from replaycm.metrics.costs import TandemCosts, error_rates, measures
from replaycm.metrics.curves import batches
from replaycm.metrics.intervals import Bootstrap
from replaycm.results.trials import ScoredTrials

PAPER_SYSTEMS = ("dlfs-lfs+mfs", "dlfs-lfs+mfcc+mfs", "dlfs-cqcc+lfs+mfcc+mfs")


class Comparison(NamedTuple):
    """A paired difference in points of EER, with its 95% interval."""

    system: str
    against: str
    eer_difference: float
    low: float
    high: float


@dataclass
class Measurement:
    """Trials without labels get no figures, and those of one class get no EER."""

    scored: ScoredTrials
    figures: dict[str, dict[str, float]] = field(default_factory=dict)  # by system, columns of eer.csv
    # For each DLFS system, the hits, misses and false alarms of the trials that each stream decided.
    by_optimal_feature: dict[str, list[list[int]]] = field(default_factory=dict)
    comparisons: list[Comparison] = field(default_factory=list)
    interval_unit: str = ""


def measure(fitted: FittedSystems, scored: ScoredTrials, tandem: TandemCosts | None) -> Measurement:
    measurement = Measurement(scored)
    if scored.trials.labelled.any():
        _add_figures(measurement, fitted, tandem)
    if scored.trials.has_both_classes:
        _add_intervals(measurement, fitted)
    return measurement


def _add_figures(measurement: Measurement, fitted: FittedSystems, tandem: TandemCosts | None) -> None:
    genuine, systems = measurement.scored.trials.genuine, list(fitted.systems.values())
    for batch in batches(len(systems), len(genuine)):
        outputs = [measurement.scored.labelled_output(system) for system in systems[batch]]
        scores = np.array([output.scores for output in outputs])
        thresholds = np.array([[fitted.dev_thresholds[system.name]] for system in systems[batch]])
        columns = measures(scores, np.array([output.genuine for output in outputs]), genuine, tandem)
        columns |= error_rates(scores > thresholds, genuine)
        for place, (system, output) in enumerate(zip(systems[batch], outputs, strict=True)):
            measurement.figures[system.name] = {
                name: values[place].item() for name, values in columns.items()
            }
            if output.optimal is not None:
                outcome = (output.genuine != genuine) * np.where(genuine, 1, 2)  # hit, miss or false alarm
                counts = np.bincount(3 * output.optimal + outcome, minlength=3 * len(system.streams))
                measurement.by_optimal_feature[system.name] = counts.reshape(-1, 3).tolist()


def systems_with_intervals(fitted: FittedSystems) -> list[str]:
    """None is picked by a test set's figures."""
    names = [fitted.selected, *fitted.ranked_on_dev(*SINGLE_KINDS), *fitted.of_all_streams()]
    names += [name for kind in COMBINED_KINDS for name in fitted.ranked_on_dev(kind)[:1]]
    names += [*fitted.ranked_on_dev("dlfs")[:3], *(name for name in PAPER_SYSTEMS if name in fitted.systems)]
    return list(dict.fromkeys(names))


def _compared_pairs(fitted: FittedSystems) -> list[tuple[str, str]]:
    """DLFS, then the selected system, against the best on dev of each other kind."""
    groups = (("dlfs",), SINGLE_KINDS, ("mean",), ("logistic",))
    best = [name for kinds in groups for name in fitted.ranked_on_dev(*kinds)[:1]]
    leaders = dict.fromkeys([best[0], fitted.selected])
    return [pair for pair in combinations(leaders | dict.fromkeys(best), 2) if pair[0] in leaders]


def _add_intervals(measurement: Measurement, fitted: FittedSystems) -> None:
    scored, names = measurement.scored, systems_with_intervals(fitted)
    trials = scored.trials
    bootstrap = Bootstrap(trials.genuine, list(compress(trials.speakers, trials.labelled.tolist())))
    measurement.interval_unit = bootstrap.unit
    resampled = bootstrap.eers([scored.labelled_output(fitted.systems[name]).scores for name in names])
    eers = dict(zip(names, resampled, strict=True))
    for name in names:
        _, low, high = bootstrap.interval(eers[name])
        measurement.figures[name].update(eer_low=100 * low, eer_high=100 * high)
    for first, second in _compared_pairs(fitted):
        points = (100 * value for value in bootstrap.difference(eers[first], eers[second]))
        measurement.comparisons.append(Comparison(first, second, *points))
