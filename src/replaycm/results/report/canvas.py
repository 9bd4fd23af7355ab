"""The look that all figures share, and saving each one for the page and for papers."""

import base64
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from replaycm.results.report.table import SYNTHETIC

WIDTH = 4.8  # inches: about one column of a paper, enlarged by half
GENUINE, SPOOF = "#0072b2", "#d55e00"
# Okabe and Ito's colours, which colour-blind readers can tell apart, then some of Tol's.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#f0e442", "#332288", "#999999", "#882255", "#999933", "#000000"),
)
LEGEND_LINE = 0.19  # inches
STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e3e3e3",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "text.parse_math": False,  # users' names may hold dollar signs
    "axes.unicode_minus": False,  # that one sign would make each PDF embed a second font, slowly
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "replaycm",  # else ids are random
}


class Plot(NamedTuple):
    name: str
    caption: str
    figure: Figure


class Picture(NamedTuple):
    name: str
    caption: str
    wide: bool
    address: str  # a data URL
    pdf: bytes


@contextmanager
def house_style() -> Iterator[None]:
    """Whatever the user's matplotlibrc says."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has other fonts for the page
        yield


def panels(
    heights: Sequence[float],
    *,
    columns: int = 1,
    width: float = WIDTH,
    left: float = 0.65,
    right: float = 0.2,
    gap: float = 0.5,
    legend_lines: int = 0,
) -> tuple[Figure, list[Axes]]:
    """Axes row by row, in inches. Matplotlib's own layout engines would draw every figure twice more."""
    top, bottom = 0.45, 0.55 + LEGEND_LINE * legend_lines
    height = top + sum(heights) + gap * (len(heights) - 1) + bottom
    figure = Figure(figsize=(width, height))
    margins = {
        "left": left / width,
        "right": 1 - right / width,
        "top": 1 - top / height,
        "bottom": bottom / height,
    }
    grid = figure.add_gridspec(
        len(heights),
        columns,
        height_ratios=heights,
        hspace=gap * len(heights) / sum(heights),
        wspace=0.06,
        **margins,
    )
    return figure, list(grid.subplots(squeeze=False).flat)


def legend_below(figure: Figure, entries: Sequence[Artist], *, columns: int = 1) -> None:
    figure.legend(handles=entries, loc="lower center", ncols=columns, borderaxespad=0.1, labelspacing=0.4)


def rendered(plot: Plot, *, synthetic: bool) -> Picture:
    figure, svg, pdf = plot.figure, io.BytesIO(), io.BytesIO()
    if synthetic:
        corner = 1 - 0.06 / figure.get_figwidth(), 1 - 0.06 / figure.get_figheight()
        figure.text(*corner, SYNTHETIC, ha="right", va="top", color="#a33a00", size=8)
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    address = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return Picture(plot.name, plot.caption, figure.get_figwidth() > WIDTH, address, pdf.getvalue())
