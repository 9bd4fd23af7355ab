"""The table that ends a run."""

from replaycm.results.finished import FinishedExperiment


def closing_summary(experiment: FinishedExperiment) -> str:
    """Starts with the corpus's title."""
    fitted = experiment.fitted
    remarks: dict[str, list[str]] = {f"cohort-{name}": [] for name in experiment.streams}
    remarks |= {name: ["best DLFS on dev"] for name in fitted.ranked_on_dev("dlfs")[:1]}
    remarks.setdefault(fitted.selected, []).append(fitted.how_selected)
    width = max(14, *map(len, remarks))
    synthetic = ": these figures say nothing about real replay" if experiment.corpus.synthetic else ""
    lines = [
        f"{experiment.corpus.title}{synthetic}",
        "EER in percent".ljust(width) + "".join(f"{subset:>8}" for subset in experiment.measurable),
    ]
    for system, said in remarks.items():
        eers = "".join(
            f"{experiment.figures(system, subset)['eer']:8.2f}" for subset in experiment.measurable
        )
        lines.append(f"{system:{width}}{eers}  {', '.join(said)}".rstrip())
    lines.append(f"Why it was selected: {fitted.reason}")
    lines += _further_tests(experiment)
    return "\n".join([*lines, *(f"Note: {notice}" for notice in experiment.notices())])


def _further_tests(experiment: FinishedExperiment) -> list[str]:
    labelled = [subset for subset in experiment.further_tests if experiment.measurements[subset].figures]
    if not labelled:
        return []
    title = "The selected system, in percent"
    width = max(len(title), *map(len, labelled))
    lines = ["", f"{title:{width}}{'EER':>8}{'misses':>8}{'false alarms':>14}  (at the dev threshold)"]
    for subset in [experiment.measurable[-1], *labelled]:
        figures = experiment.figures(experiment.fitted.selected, subset)
        cells = (
            f"{figures[name]:{space}.2f}" if name in figures else "-".rjust(space)
            for name, space in (("eer", 8), ("miss_rate", 8), ("false_alarm_rate", 14))
        )
        lines.append(f"{subset:{width}}{''.join(cells)}")
    return lines
