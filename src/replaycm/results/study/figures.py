"""The EER against each varied setting."""

import re
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from replaycm.results.published import SELECTED
from replaycm.results.report.canvas import COLOURS, Plot, legend_below, panels
from replaycm.results.report.names import displayed
from replaycm.results.study.tables import StudyTables

MOST_PANELS = 5
MOST_TICKS = 12
UPRIGHT_LETTERS = 50  # of all tick labels together


def against_setting(tables: StudyTables, setting: str) -> Plot:
    """The other settings stay at dev's choice."""
    study = tables.study
    anchor = next((choice.combination for choice in tables.choices if choice.system == SELECTED), 0)
    others = [name for name in study.varied if name != setting]
    line = [
        combination
        for combination, values in enumerate(study.combinations)
        if all(values[name] == study.combinations[anchor][name] for name in others)
    ]

    def moves(system: str) -> bool:
        rows = [[study.summary.get((one, system, subset)) for subset in tables.subsets] for one in line]
        return any(row != rows[0] for row in rows)

    streams = list(filter(moves, tables.streams)) if len(tables.streams) > 1 else []
    systems = [SELECTED, *streams][:MOST_PANELS]
    labels = [displayed(tables.labels[setting][combination], 24) for combination in line]
    step = -(-len(line) // MOST_TICKS)
    is_tilted = sum(len(label) + 2 for label in labels[::step]) > UPRIGHT_LETTERS
    figure, axes = panels([1.6] * len(systems), gap=0.45, legend_lines=1 + 4 * is_tilted)
    for own, system in zip(axes, systems, strict=True):
        _draw(own, tables, system, line)
        own.set_xticks(range(0, len(line), step), [])
    tilt: dict[str, Any] = {"rotation": 35, "ha": "right"} if is_tilted else {}
    axes[-1].set_xticklabels(labels[::step], **tilt)
    axes[-1].set_xlabel(displayed(setting, 60))
    legend_below(figure, axes[0].get_legend_handles_labels()[0], columns=2)
    caption = f"EER against {setting}"
    caption += f", with {tables.named(anchor, others)}." if others else "."
    caption += f" Bars are the mean and standard deviation over {tables.repeats}, and dots the runs." * bool(
        tables.repeats
    )
    name = f"vary{1 + study.varied.index(setting)}_{re.sub('[^A-Za-z0-9]+', '_', setting)[:60]}"
    return Plot(name, caption, figure)


def _draw(axes: Axes, tables: StudyTables, system: str, line: list[int]) -> None:
    figures = tables.study.figures
    rows = figures[(figures["system"] == system) & figures["combination"].isin(line)]
    for number, subset in enumerate(tables.subsets):
        own, shift, colour = rows[rows["subset"] == subset], 0.12 * number - 0.06, COLOURS[1 - number]
        eers = own.groupby("combination")["eer"].agg(["mean", "std"]).reindex(line)
        places = np.arange(len(line)) + shift
        style: dict[str, Any] = {
            "color": colour,
            "marker": "so"[number],
            "markersize": 4,
            "capsize": 3,
            "linewidth": 1.2,
        }
        axes.errorbar(places, eers["mean"], eers["std"].fillna(0), label=subset, **style)
        if tables.repeats:
            axes.plot(
                own["combination"].map(line.index) + shift, own["eer"], ".", color=colour, alpha=0.3, ms=3
            )
    title = "Each run's selected system" if system == SELECTED else displayed(system, 50)
    axes.set(title=title, ylabel="EER in percent", xlim=(-0.4, len(line) - 0.6))
    axes.set_ylim(bottom=max(0, axes.get_ylim()[0]))
    axes.grid(axis="y")
