"""The rows of the paper's Tables 2 to 5. The CSV files hold them all, and the report lays out a part."""

from collections.abc import Iterator
from itertools import product

from replaycm.results.finished import FinishedExperiment, Row


def table_2(experiment: FinishedExperiment) -> list[Row]:
    """The baselines, after cohort normalisation."""
    return [
        {
            "system": f"cohort-{name}",
            "stream": name,
            "components": stream.model_size.chosen,
            "cohort_size": stream.cohorts.size,
            **own_figures(experiment, f"cohort-{name}"),
        }
        for name, stream in experiment.streams.items()
    ]


def table_3(experiment: FinishedExperiment) -> list[Row]:
    """The DLFS systems, best on dev first."""
    return [
        {"system": name, **own_figures(experiment, name)} for name in experiment.fitted.ranked_on_dev("dlfs")
    ]


def table_4(experiment: FinishedExperiment) -> list[Row]:
    """How often each feature was the optimal one."""
    return [{**row, "trials": sum(counts)} for row, counts in _by_optimal_feature(experiment)]


def table_5(experiment: FinishedExperiment) -> list[Row]:
    """Hits, misses and false alarms by optimal feature."""
    names = ("hits", "misses", "false_alarms")
    return [row | dict(zip(names, counts, strict=True)) for row, counts in _by_optimal_feature(experiment)]


def comparisons(experiment: FinishedExperiment) -> list[Row]:
    """Paired differences between the best systems of each kind, which the paper does not have."""
    return [
        {"system": pair.system, "against": pair.against, "subset": subset, **pair._asdict()}
        for subset, measurement in experiment.measurements.items()
        for pair in measurement.comparisons
    ]


def own_figures(experiment: FinishedExperiment, system: str) -> Row:
    """A system's EER and accuracy on dev and eval, in one row."""
    figures = {subset: experiment.figures(system, subset) for subset in experiment.measurable}
    return {
        f"{subset}_{name}": figures[subset].get(name)
        for names in (("eer", "accuracy"), ("eer_low", "eer_high"))
        for subset, name in product(figures, names)
    }


def _by_optimal_feature(experiment: FinishedExperiment) -> Iterator[tuple[Row, list[int]]]:
    for name, subset in product(experiment.fitted.ranked_on_dev("dlfs"), experiment.measurable):
        counts = experiment.measurements[subset].by_optimal_feature[name]
        for stream, own in zip(experiment.fitted.systems[name].streams, counts, strict=True):
            yield {"system": name, "subset": subset, "stream": stream}, own
