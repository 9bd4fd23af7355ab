"""One table, as the page, a spreadsheet and LaTeX show it."""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from replaycm.results.finished import Row
from replaycm.results.report.names import LONG_NAME, displayed, short_name
from replaycm.support.spreadsheet import csv_text

TEXT, COUNT, FIGURE, COST, RANGE = "{}", "{:,.0f}", "{:.2f}", "{:.3f}", "{:.2f} to {:.2f}"
SYNTHETIC = "Synthetic demo data"

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}  # the \\ above would take them as its own
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(_LATEX))


class Column(NamedTuple):
    """`form` shows the values of a row that `keys` names, with spaces between. `group` spans columns."""

    title: str
    keys: str
    form: str = TEXT
    group: str = ""
    shortened: bool = False  # for a system that is named in full elsewhere
    if_missing: str = ""  # a spreadsheet's cell stays empty

    @property
    def numeric(self) -> bool:
        return self.form != TEXT

    def text(self, row: Row) -> str:
        values = [row.get(key) for key in self.keys.split()]
        text = self.if_missing if None in values else self.form.format(*values)
        return displayed(short_name(text) if self.shortened else text, width=250)


@dataclass
class Table:
    """Columns that no row fills are dropped. A row with `highlight` stands out on the page."""

    name: str
    title: str
    note: str
    columns: list[Column]
    rows: list[Row]
    has_own_csv: bool = True  # False where the tables stage writes one with every row

    def __post_init__(self) -> None:
        self.columns = [column for column in self.columns if any(map(column.text, self.rows))]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each group's title and width; empty if there are none."""
        groups = [(title, len(list(run))) for title, run in groupby(column.group for column in self.columns)]
        return groups if any(title for title, _ in groups) else []

    def csv(self, *, synthetic: bool) -> str:
        mark = {"synthetic": True} if synthetic else {}
        keys = [key for column in self.columns for key in column.keys.split()]
        return csv_text([*keys, *mark], (row | mark for row in self.rows))

    def latex(self, *, synthetic: bool) -> str:
        def cell(column: Column, row: Row) -> str:
            text = latex_text(column.text(row))
            if column.numeric:
                return text.replace("-", "$-$")
            return text.replace("+", r"+\allowbreak{}") if len(column.text(row)) > LONG_NAME else text

        def alignment(column: Column) -> str:
            wraps = any(len(column.text(row)) > LONG_NAME for row in self.rows)
            return "r" if column.numeric else r">{\raggedright\arraybackslash}p{5cm}" if wraps else "l"

        head = [
            [rf"\multicolumn{{{width}}}{{c}}{{{latex_text(title)}}}" for title, width in self.groups],
            [latex_text(column.title) for column in self.columns],
        ]
        body = [[cell(column, row) for column in self.columns] for row in self.rows]
        caption = f"{SYNTHETIC}. " * synthetic + f"{self.title}. {self.note}"
        lines = [
            r"% Needs \usepackage{array,booktabs}",
            r"\begin{table*}",
            r"\centering\footnotesize",
            rf"\caption{{{latex_text(caption.strip())}}}",
            rf"\begin{{tabular}}{{{''.join(map(alignment, self.columns))}}}",
            r"\toprule",
            *(" & ".join(cells) + r" \\" for cells in head if cells),
            r"\midrule",
            *(" & ".join(cells) + r" \\" for cells in body),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table*}",
        ]
        return "\n".join(lines) + "\n"
