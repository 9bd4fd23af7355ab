"""Figures made from scores alone."""

import math
from collections.abc import Collection
from statistics import NormalDist

import numpy as np
from matplotlib.artist import Artist

from replaycm.metrics.curves import Curve
from replaycm.metrics.size_choice import SizeChoice
from replaycm.results.report.canvas import COLOURS, GENUINE, SPOOF, Plot, legend_below, panels
from replaycm.results.report.conditions import Conditions
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.names import displayed, short_name

DET_STREAMS = 4
DET_TICKS = (0.1, 0.5, 2, 5, 10, 20, 40, 60, 80)  # percent
_DEVIATES = np.linspace(-5, 5, 1001)
_RATES = np.array([NormalDist().cdf(deviate) for deviate in _DEVIATES])


def deviates(rates: np.ndarray) -> np.ndarray:
    """Normal deviates, with 0 and 1 put beyond any axis."""
    return np.interp(rates, _RATES, _DEVIATES)


def det_points(scores: np.ndarray, genuine: np.ndarray) -> np.ndarray:
    """False alarms and misses as normal deviates, (2, points), without the points too close to tell apart."""
    curve = Curve.of(scores, genuine)
    reachable = np.r_[True, np.diff(curve.scores) > 0, True]
    points = deviates(np.array([curve.false_alarm, curve.miss])[:, reachable])
    return points[:, np.r_[True, np.diff(points.round(2)).any(axis=0)]]


def det(inputs: ReportInputs) -> Plot:
    experiment, subset, genuine = inputs.experiment, inputs.subset, inputs.genuine
    contenders = inputs.contenders()
    systems = list(dict.fromkeys([*contenders, *experiment.fitted.ranked_on_dev("cohort")[:DET_STREAMS]]))
    figure, (axes,) = panels([3.7], left=0.75, right=0.35, legend_lines=len(systems))
    lines = []
    for system, colour in zip(systems, ("black", *COLOURS[:6], *COLOURS[7:]), strict=False):
        selected, eer = system == experiment.fitted.selected, experiment.figures(system, subset)["eer"]
        lines += axes.plot(
            *det_points(experiment.labelled_output(system, subset).scores, genuine),
            color=colour,
            linewidth=2 if selected else 1.1,
            linestyle="-" if system in contenders else "--",
            zorder=3 if selected else 2,
            label=f"{short_name(system)}: {eer:.1f}%" + f", {experiment.fitted.how_selected}" * selected,
        )
        axes.plot(*deviates(np.array([eer, eer]) / 100), "o", color=colour, markersize=3.5, zorder=4)
    # Below one trial's worth there is nothing to see.
    least = min(2, 100 / max(genuine.sum(), (~genuine).sum()))
    ticks = [tick for tick in DET_TICKS if tick >= least]
    limits = tuple(deviates(np.array([0.8 * ticks[0], 85]) / 100))
    axes.plot(limits, limits, color="#bbbbbb", linewidth=0.7, zorder=1.8)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(deviates(np.array(ticks) / 100), [f"{tick:g}" for tick in ticks])
    axes.set(xlim=limits, ylim=limits, xlabel="Spoofs accepted (%)", ylabel="Genuine rejected (%)")
    axes.grid()
    legend_below(figure, lines)
    caption = (
        f"DET curves on {subset}, on normal-deviate axes. All were picked on dev. The dots and the legend "
        "give the EER of each ROC convex hull, which with few trials lies below the curve's own crossing. "
        "A curve with hardly any errors lies outside the axes."
    )
    return Plot("det", caption, figure)


def distributions(inputs: ReportInputs) -> Plot:
    experiment = inputs.experiment
    llrs = {subset: experiment.llrs(subset) for subset in experiment.measurable}
    threshold = experiment.fitted.threshold
    low, high = np.quantile(np.concatenate(list(llrs.values())), [0.005, 0.995])
    edges = np.histogram_bin_edges([low, high, threshold], bins=40)
    figure, rows = panels([1.7] * len(llrs), legend_lines=1, gap=0.6)
    for axes, (subset, scores) in zip(rows, llrs.items(), strict=True):
        genuine = experiment.trials(subset).genuine
        entries: list[Artist] = []
        for label, members, colour in (("genuine", genuine, GENUINE), ("spoof", ~genuine, SPOOF)):
            counts, _ = np.histogram(scores[members].clip(edges[0], edges[-1]), edges)
            shares = 100 * counts / members.sum()
            entries.append(axes.stairs(shares, edges, fill=True, color=colour, alpha=0.55, label=label))
        entries.append(axes.axvline(threshold, color="black", linewidth=1, linestyle="--", label="threshold"))
        axes.set_title(subset, y=1)
        axes.set(ylabel="Trials of the class (%)")
        axes.locator_params(nbins=5)
    rows[-1].set(xlabel="Log-likelihood ratio, calibrated on dev")
    legend_below(figure, entries, columns=3)
    caption = "The selected system's scores, and the threshold set on dev. The outer bins hold the tails."
    return Plot("scores", caption, figure)


def _colour(inputs: ReportInputs, stream: str) -> str:
    return COLOURS[list(inputs.experiment.streams).index(stream)]


def _legend_shape(streams: Collection[str]) -> tuple[int, int]:
    """Columns and lines."""
    columns = 4 if max(map(len, streams)) < 9 else 2
    return columns, math.ceil(len(streams) / columns)


def dlfs_choices(inputs: ReportInputs, conditions: Conditions) -> Plot | None:
    if conditions.dlfs is None:
        return None
    bars = [
        (f"all {label}", conditions.choices(members))
        for label, members in (("genuine", inputs.genuine), ("spoof", ~inputs.genuine))
    ]
    by = "class"
    if finest := conditions.finest():
        by = displayed(finest.condition)
        rows = sorted(finest.table.rows, key=lambda row: row["value"])
        bars += [(displayed(row["value"], 20), row["choices"]) for row in rows]
    counts = np.array([choices for _, choices in bars])
    ends = 100 * counts.cumsum(axis=1) / counts.sum(axis=1, keepdims=True)
    streams = inputs.fitted.systems[conditions.dlfs].streams
    columns, legend_lines = _legend_shape(streams)
    figure, (axes,) = panels(
        [0.3 + 0.14 * len(bars)],
        left=0.3 + 0.07 * max(len(label) for label, _ in bars),
        right=0.55,
        legend_lines=legend_lines,
    )
    # One outline a stream and plain text: a patch a bar and a tick a row take seconds for 57 conditions.
    edges, entries = np.arange(len(bars) + 1) - 0.5, []
    for stream, end, start in zip(streams, ends.T, [0, *ends.T], strict=False):
        colour = _colour(inputs, stream)
        entries.append(
            axes.stairs(
                end, edges, baseline=start, orientation="horizontal", fill=True, color=colour, label=stream
            )
        )
    axes.hlines(edges, 0, 100, color="white", linewidth=1.5)
    for place, (label, choices) in enumerate(bars):
        axes.text(-1.5, place, label, ha="right", va="center", size=7.5)
        axes.text(101.5, place, f"{choices.sum():,}", va="center", size=7.5, color="#555555")
    axes.set(xlim=(0, 100), ylim=(edges[-1], edges[0]), yticks=[], xlabel="Trials decided by each stream (%)")
    axes.spines["left"].set_visible(False)
    legend_below(figure, entries, columns=columns)
    caption = (
        f"Which feature the best DLFS on dev ({short_name(conditions.dlfs)}) chose on {inputs.subset}, "
        f"by {by}. Trial counts are on the right."
    )
    return Plot("dlfs_choices", caption, figure)


def _size_sweep(
    inputs: ReportInputs, name: str, choices: dict[str, SizeChoice], label: str, caption: str
) -> Plot | None:
    """There is no figure if no stream had a choice."""
    streams = {stream: choice for stream, choice in choices.items() if len(choice.eers) > 1}
    if not streams:
        return None
    columns, legend_lines = _legend_shape(streams)
    figure, (axes,) = panels([2.2], legend_lines=legend_lines)
    lines = []
    for stream, choice in streams.items():
        colour = _colour(inputs, stream)
        eers = {size: 100 * eer for size, eer in choice.eers}
        lines += axes.plot(np.log2(list(eers)), list(eers.values()), ".-", color=colour, label=stream)
        ring = np.log2(choice.chosen or 1), eers[choice.chosen or 1]
        axes.plot(*ring, "o", color=colour, fillstyle="none", markersize=9)
    sizes = sorted({size for choice in streams.values() for size, _ in choice.eers})
    sizes = sizes[:: math.ceil(len(sizes) / 8)]
    axes.set_xticks(np.log2(sizes), list(map(str, sizes)))
    axes.set(xlabel=label, ylabel="Dev EER (%)", ylim=(0, 1.05 * max(1, axes.get_ylim()[1])))
    axes.grid(axis="y")
    legend_below(figure, lines, columns=columns)
    return Plot(name, f"{caption} Rings mark the sizes chosen.", figure)


def size_sweeps(inputs: ReportInputs) -> list[Plot | None]:
    gmm = "EER of each stream's raw scores against the size of its GMMs."
    cohort = "EER against cohort size, on the 70% of dev that was not the cohorts' pool."
    streams = inputs.experiment.streams.items()
    return [
        _size_sweep(
            inputs, "gmm_size", {name: one.model_size for name, one in streams}, "GMM components", gmm
        ),
        _size_sweep(
            inputs, "cohort_size", {name: one.cohort_size for name, one in streams}, "Cohort size", cohort
        ),
    ]
