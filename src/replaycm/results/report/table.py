"""One table, as the page, a spreadsheet and LaTeX show it."""

import re
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from replaycm.results.finished import Row
from replaycm.results.report.latex_table import LatexColumn, latex_table
from replaycm.results.report.names import LONG_NAME, displayed, short_name
from replaycm.support.spreadsheet import csv_text

TEXT, COUNT, FIGURE, COST, RANGE = "{}", "{:,.0f}", "{:.2f}", "{:.3f}", "{:.2f} to {:.2f}"
SYNTHETIC = "Synthetic demo data"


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

    def texts(self, row: Row) -> list[str]:
        return [column.text(row) for column in self.columns]

    @property
    def naming_columns(self) -> int:
        """How many of the first columns it takes to tell the rows apart. They stay in view of the others."""
        rows = list(map(self.texts, self.rows))
        for count, following in enumerate(self.columns[1:], start=1):
            are_apart = len({tuple(texts[:count]) for texts in rows}) == len(rows)
            if are_apart or following.numeric or following.group or self.columns[0].group:
                return count
        return 1

    @property
    def least_characters(self) -> int:
        """About how wide the table is with every cell wrapped. Print fits its type to that."""

        def least(column: Column) -> int:
            pieces = column.title.split()
            for text in map(column.text, self.rows):
                wrapping = [text[:12]] if len(text) > LONG_NAME else re.split("[ +-]", text)
                pieces += [text] if column.numeric else wrapping
            return max(map(len, pieces))

        return sum(least(column) + 1 for column in self.columns)

    def csv(self, *, synthetic: bool) -> str:
        mark = {"synthetic": True} if synthetic else {}
        keys = [key for column in self.columns for key in column.keys.split()]
        return csv_text([*keys, *mark], (row | mark for row in self.rows))

    def latex(self, *, synthetic: bool) -> str:
        columns = [
            LatexColumn.of(column.title, column.group, map(column.text, self.rows), numeric=column.numeric)
            for column in self.columns
        ]
        title = f"{SYNTHETIC}. " * synthetic + self.title
        return latex_table(title, self.note, columns, self.naming_columns)
