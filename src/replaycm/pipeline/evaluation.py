"""The rows of `eer.csv` and of the paper's Tables 2 to 5."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

import numpy as np

from replaycm.fusion.systems import COMBINED_KINDS, SINGLE_KINDS
from replaycm.metrics.costs import measures
from replaycm.metrics.curves import batches
from replaycm.metrics.intervals import Bootstrap
from replaycm.results.outcome import Outcome

Row = dict[str, Any]
PAPER_SYSTEMS = ("dlfs-lfs+mfs", "dlfs-lfs+mfcc+mfs", "dlfs-cqcc+lfs+mfcc+mfs")


class Evaluation:
    """Every system measured on every subset that has labels."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
        self.rows: dict[tuple[str, str], Row] = {
            (system, subset): {"system": system, "subset": subset, "selected": system == outcome.selected}
            for system in outcome.systems
            for subset in outcome.measurable
        }
        self.interval_units: dict[str, str] = {}
        self.comparisons: list[Row] = []
        # For each DLFS system and subset: hits, misses and false alarms, a row a stream.
        self._by_optimal_feature: dict[tuple[str, str], np.ndarray] = {}
        for subset in outcome.measurable:
            self._measure(subset)
            self._add_intervals(subset)

    def _measure(self, subset: str) -> None:
        genuine, names = self.outcome.trials[subset].genuine, list(self.outcome.systems)
        tandem = self.outcome.corpus["tandem_costs"].get(subset)
        for batch in batches(len(names), len(genuine)):
            outputs = [self.outcome.labelled_output(name, subset) for name in names[batch]]
            scores, accepted = (
                np.array([out.scores for out in outputs]),
                np.array([out.genuine for out in outputs]),
            )
            columns = {
                name: values.tolist() for name, values in measures(scores, accepted, genuine, tandem).items()
            }
            for place, (name, output) in enumerate(zip(names[batch], outputs, strict=True)):
                self.rows[name, subset].update({column: values[place] for column, values in columns.items()})
                if output.optimal is not None:
                    cells = 3 * output.optimal + (output.genuine != genuine) * np.where(genuine, 1, 2)
                    counts = np.bincount(cells, minlength=3 * len(self.outcome.systems[name].streams))
                    self._by_optimal_feature[name, subset] = counts.reshape(-1, 3)

    def shown(self) -> list[str]:
        """The systems that get intervals, all picked without a look at eval."""
        outcome = self.outcome
        names = [outcome.selected, *outcome.ranked_on_dev(*SINGLE_KINDS), *outcome.of_all_streams()]
        names += [name for kind in COMBINED_KINDS for name in outcome.ranked_on_dev(kind)[:1]]
        names += [
            *outcome.ranked_on_dev("dlfs")[:3],
            *(name for name in PAPER_SYSTEMS if name in outcome.systems),
        ]
        return list(dict.fromkeys(names))

    def _pairs(self) -> list[tuple[str, str]]:
        """DLFS, then the selected system, against the best on dev of each other kind."""
        groups = (("dlfs",), SINGLE_KINDS, ("mean",), ("logistic",))
        best = [name for kinds in groups for name in self.outcome.ranked_on_dev(*kinds)[:1]]
        leaders = dict.fromkeys([best[0], self.outcome.selected])
        return [pair for pair in combinations(leaders | dict.fromkeys(best), 2) if pair[0] in leaders]

    def _add_intervals(self, subset: str) -> None:
        trials, shown = self.outcome.trials[subset], self.shown()
        bootstrap = Bootstrap(trials.genuine, trials.speakers)
        self.interval_units[subset] = bootstrap.unit
        resampled = bootstrap.eers([self.outcome.labelled_output(name, subset).scores for name in shown])
        eers = dict(zip(shown, resampled, strict=True))
        for name in shown:
            _, low, high = bootstrap.interval(eers[name])
            self.rows[name, subset].update(eer_low=100 * low, eer_high=100 * high)
        for first, second in self._pairs():
            percent = (100 * value for value in bootstrap.difference(eers[first], eers[second]))
            figures = dict(zip(("eer_difference", "low", "high"), percent, strict=True))
            self.comparisons.append({"system": first, "against": second, "subset": subset, **figures})

    def _figures(self, system: str) -> Row:
        subsets = self.outcome.measurable
        return {
            f"{subset}_{name}": self.rows[system, subset][name]
            for subset in subsets
            for name in ("eer", "accuracy")
        }

    def table_2(self) -> list[Row]:
        """The baselines, after cohort normalisation."""
        return [
            {
                "system": f"cohort-{name}",
                "stream": name,
                "components": stream["components"],
                "cohort_size": stream["cohort_size"],
                **self._figures(f"cohort-{name}"),
            }
            for name, stream in self.outcome.streams.items()
        ]

    def table_3(self) -> list[Row]:
        """The DLFS systems, best on dev first."""
        return [{"system": name, **self._figures(name)} for name in self.outcome.ranked_on_dev("dlfs")]

    def table_4(self) -> list[Row]:
        """How often each feature was the optimal one."""
        return [{**row, "trials": sum(counts)} for row, counts in self._feature_counts()]

    def table_5(self) -> list[Row]:
        """Hits, misses and false alarms by optimal feature."""
        names = ("hits", "misses", "false_alarms")
        return [row | dict(zip(names, counts, strict=True)) for row, counts in self._feature_counts()]

    def _feature_counts(self) -> Iterator[tuple[Row, list[int]]]:
        for name, subset in product(self.outcome.ranked_on_dev("dlfs"), self.outcome.measurable):
            streams = self.outcome.systems[name].streams
            for stream, counts in zip(streams, self._by_optimal_feature[name, subset].tolist(), strict=True):
                yield {"system": name, "subset": subset, "stream": stream}, counts
