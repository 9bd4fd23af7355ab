"""A table laid out to fit the pages of a default article. Lengths are in points.

Cells wrap first. Columns that still do not fit go into a further tabular, and rows into a further float.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple, Self

from replaycm.results.report.latex_text import (
    FONT_SIZE,
    Glyph,
    glyphs,
    paragraph,
    source_of,
    trimmed,
    width_of,
    words,
    wrapped,
)

PAGE_WIDTH, PAGE_HEIGHT = 345, 530
GAP = 7  # between columns
LINE, ROW_GAP, RULES = 9.5, 2, 25  # the heights of a line, after a row, and of a tabular's rules and margin
CAPTION_WIDTH, CAPTION_LINE = 230, 14.5  # as measured at `FONT_SIZE`, which is smaller than a caption's
NARROW_TEXT, NARROW_TITLE, WIDE_FIGURE = 60, 62, 130  # what is wider may be wrapped
FLOATS_AT_ONCE = 12  # LaTeX stops if too many wait for a page


class LatexColumn(NamedTuple):
    title: list[Glyph]
    group: str
    cells: list[list[Glyph]]
    numeric: bool

    @classmethod
    def of(cls, title: str, group: str, cells: Iterable[str], *, numeric: bool) -> Self:
        signed = (cell.replace("-", "\N{MINUS SIGN}") if numeric else cell for cell in cells)
        return cls(glyphs(title), group, list(map(glyphs, signed)), numeric)

    @property
    def widths(self) -> tuple[float, float, float]:
        """The least that reads well; one at which no cell wraps; one at which nor does the title."""
        cells = max(map(width_of, self.cells), default=0)
        title = min(NARROW_TITLE, max(width_of(trimmed(word)) for word in words(self.title)))
        least = max(title, min(cells, WIDE_FIGURE if self.numeric else NARROW_TEXT), 10)
        return least, max(least, cells), max(least, cells, width_of(self.title))


class Lines(NamedTuple):
    source: list[str]
    height: float


def latex_table(title: str, note: str, columns: Sequence[LatexColumn], naming_columns: int) -> str:
    caption = f"{title}. {note}"
    room = PAGE_HEIGHT - CAPTION_LINE * (1 + len(wrapped(glyphs(caption), CAPTION_WIDTH)))
    floats: list[list[Lines]] = [[]]
    for part in _parts(columns, naming_columns):
        for tabular in _tabulars(part, room):
            if floats[-1] and sum(one.height for one in (*floats[-1], tabular)) > room:
                floats.append([])
            floats[-1].append(tabular)
    lines = [r"% Needs \usepackage{booktabs}"]
    continued = rf"\addtocounter{{table}}{{-1}}\caption[]{{{paragraph(title)}, continued.}}"
    for number, tabulars in enumerate(floats):
        lines += [r"\clearpage"] if number and number % FLOATS_AT_ONCE == 0 else []
        lines += [r"\begin{table*}", continued if number else rf"\caption{{{paragraph(caption)}}}"]
        lines.append(
            rf"\centering\fontsize{{{FONT_SIZE}}}{{{LINE}}}\selectfont\frenchspacing"
            rf"\setlength{{\tabcolsep}}{{{GAP / 2}pt}}"
        )
        lines += [line for tabular in tabulars for line in (r"\par\medskip", *tabular.source)]
        lines.append(r"\end{table*}")
    return "\n".join(lines) + "\n"


def _least_width(columns: Sequence[LatexColumn]) -> float:
    return sum(column.widths[0] + GAP for column in columns) - GAP


def _parts(columns: Sequence[LatexColumn], naming_columns: int) -> list[list[LatexColumn]]:
    """Columns that fit side by side, after those that name the rows. A group stays whole if it can."""
    names = list(columns[:naming_columns])
    while _least_width(names) > PAGE_WIDTH - GAP - WIDE_FIGURE:
        names.pop()
    parts = [names]
    for group, members in groupby(columns[len(names) :], key=lambda column: column.group):
        run = list(members)
        stays_whole = group and _least_width(names + run) <= PAGE_WIDTH
        for added in [run] if stays_whole else [[column] for column in run]:
            if _least_width(parts[-1] + added) > PAGE_WIDTH:
                parts.append(names)
            parts[-1] = parts[-1] + added
    return parts if columns else []


def _shared_widths(columns: Sequence[LatexColumn]) -> list[float]:
    """Spare room goes to the cells and then to the titles; the column that lacks least is served first."""
    least, *wishes = zip(*(column.widths for column in columns), strict=True)
    widths, spare = list(least), PAGE_WIDTH - _least_width(columns)
    for wished in wishes:
        lacks = sorted((wish - widths[place], place) for place, wish in enumerate(wished))
        for served, (lack, place) in enumerate(lacks):
            share = min(lack, spare / (len(lacks) - served))
            widths[place] += share
            spare -= share
    return [width + 1e-6 for width in widths]  # so that rounding wraps nothing


def _rows(cells: Iterable[list[str]], *, from_below: bool = False) -> list[str]:
    """Each line of a wrapped cell is a row of the tabular, so that its height is known."""
    step = -1 if from_below else 1
    rows = zip_longest(*(lines[::step] for lines in cells), fillvalue="")
    return [" & ".join(row) + r" \\" for row in rows][::step]


def _lines(text: Sequence[Glyph], width: float) -> list[str]:
    return [source_of(line) for line in wrapped(text, width)]


def _head(columns: Sequence[LatexColumn], widths: Sequence[float]) -> Lines:
    spans, rules, first = [], "", 0
    for group, members in groupby(column.group for column in columns):
        count = len(list(members))
        spans.append((count, _lines(glyphs(group), sum(widths[first : first + count]) + GAP * (count - 1))))
        rules += rf"\cmidrule(lr){{{first + 1}-{first + count}}}" if group else ""
        first += count
    rows = []
    for up in range(max(len(lines) for _, lines in spans) if rules else 0, 0, -1):
        titles = ((count, lines[-up] if up <= len(lines) else "") for count, lines in spans)
        rows += _rows([rf"\multicolumn{{{count}}}{{@{{}}c@{{}}}}{{{title}}}"] for count, title in titles)
    own = _rows(map(_lines, (column.title for column in columns), widths), from_below=True)
    return Lines([*rows, *filter(None, [rules]), *own], LINE * len(rows + own) + 5 * bool(rules))


def _tabulars(columns: Sequence[LatexColumn], room: float) -> Iterator[Lines]:
    """As many as it takes to keep each within this height."""
    widths = _shared_widths(columns)
    head = _head(columns, widths)
    rows = [_rows(map(_lines, cells, widths)) for cells in zip(*(one.cells for one in columns), strict=True)]
    gap = ROW_GAP if any(len(row) > 1 for row in rows) else 0
    alignments = "".join("r" if column.numeric else "l" for column in columns)
    top = [rf"\begin{{tabular}}{{@{{}}{alignments}@{{}}}}", r"\toprule", *head.source, r"\midrule"]
    bottom, empty = [r"\bottomrule", r"\end{tabular}"], head.height + RULES
    body: list[str] = []
    height = empty
    for row in rows:
        row[-1] += f"[{gap}pt]" if gap else ""
        for lines in [row] if empty + LINE * len(row) + gap <= room else [[line] for line in row]:
            if body and height + LINE * len(lines) + gap > room:
                yield Lines(top + body + bottom, height)
                body, height = [], empty
            body += lines
            height += LINE * len(lines) + gap
    yield Lines(top + body + bottom, height)
