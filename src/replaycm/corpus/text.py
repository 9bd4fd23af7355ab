"""Split tables, protocols and score files into rows, however they were saved."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from charset_normalizer import from_bytes

from replaycm.corpus.lookup import are_distinct, fingerprints
from replaycm.corpus.regular_text import regular_columns
from replaycm.corpus.vocabulary import spelling
from replaycm.support.errors import InputError, refuse

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # by preference: almost any bytes are valid in the last
_SEPARATORS = "\t;|,"
_TABS_OF_A_TABLE = 4  # with fewer in a line, tabs and spaces may both part cells
_LINES_SAMPLED = 100
_LETTERS_SAMPLED = 2**20

# Not lists: the garbage collector would keep revisiting one for every line of a large protocol.
Cells = tuple[str, ...]
Row = tuple[int, Cells]  # with the number of its line


@dataclass(frozen=True)
class Sheet:
    """Columns of equal length, and the line of the file that each row came from."""

    path: Path
    lines: Sequence[int]
    columns: list[Sequence[str]]
    names: list[str]  # in lower case; none if the file has no header
    title: Sequence[Row] = ()  # the lines above the data, which were passed over

    def column(self, *names: str) -> Sequence[str] | None:
        """The first of the named columns that exists."""
        return next((self.columns[self.names.index(name)] for name in names if name in self.names), None)

    def refuse(self, faults: Iterable[tuple[int, str]], problem: str, cure: str) -> None:
        """Raise if there is any fault: a row's index, and what to show of it."""
        refuse([f"line {self.lines[row]}: {text}" for row, text in faults], f"{self.path}: {problem}", cure)

    def refuse_repeats(self, values: Sequence[str], problem: str, cure: str) -> None:
        faults = ((row, f"{values[row]}, as on line {self.lines[first]}") for row, first in repeats(values))
        self.refuse(faults, problem, cure)


def repeats(values: Sequence[str]) -> list[tuple[int, int]]:
    """The index of each value that occurred before, with the index of its first occurrence."""
    if are_distinct(fingerprints(values)):
        return []
    first: dict[str, int] = {}
    return [(row, first[value]) for row, value in enumerate(values) if first.setdefault(value, row) != row]


def read_text(path: Path) -> str:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist; check the path") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); check the path") from None
    # Ids and numbers do not look like prose, so the library's ranking by language is of no use here.
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252; from a spreadsheet, save it as 'CSV UTF-8'"
        )
    text = text.replace("\ufeff", "")  # files joined with `cat` keep their byte order marks
    if not text or text.isspace():
        raise InputError(f"{path} is empty; copy or write it again")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def with_header(path: Path, text: str, known: Collection[str], *, least: int = 2) -> Sheet | None:
    """Read the rows under the first line that has `least` of the `known` column names; None if none has."""
    lines = _first_lines(text)
    for number, line in enumerate(lines, start=1):
        for separator in [*_SEPARATORS, " "]:
            cells = _cells(line, separator)
            names = {spelling(cell.strip(" \t\xa0\"'#")) for cell in cells}
            # A sentence may mention two names, so a header split on spaces must be mostly names.
            if len(names & set(known)) >= (max(2, len(names - {""}) / 2) if separator == " " else least):
                sheet = _regular_headed_sheet(path, text, separator, number) or _headed_sheet(
                    path, _split(path, text, separator, start=number)
                )
                above = [(i, _cells(title, separator)) for i, title in enumerate(lines[: number - 1], 1)]
                return _with_title(sheet, [row for row in above if any(row[1])])
    return None


def without_header(
    path: Path, text: str, is_record: Callable[[Cells], bool], form: str, wanted: Collection[int] = ()
) -> Sheet:
    """Read rows of equal width. Rows above the first that `is_record` accepts may be a title.

    If some columns are `wanted`, the first and the last among them, the rest may be left empty.
    """
    separator = _separator(text, is_record)
    if is_record(_cells(_first_lines(text)[0], separator)):
        columns = regular_columns(text, separator, wanted)
        if columns and all(columns[-1]) and any(columns[0]):
            return Sheet(path, range(1, 1 + len(columns[0])), columns, [])
    rows = _split(path, text, separator, start=1)
    if separator == "\t":  # lines added by another tool may have spaces instead
        rows = [(line, cells if len(cells) > 1 else tuple(cells[0].split())) for line, cells in rows]
    widths = Counter(len(cells) for _, cells in rows)
    if len(widths) > 1:
        # The first lines are enough to outvote a title, and testing every line would be slow.
        widths = Counter(len(cells) for _, cells in rows[:_LINES_SAMPLED] if is_record(cells)) or widths
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    rows = [row for row in rows if not _is_comment(row[1], width)]
    first = next((i for i, (_, cells) in enumerate(rows) if len(cells) == width and is_record(cells)), 0)
    title = []
    if first:
        # A line that resembles the first record is a faulty record, which must not pass for a title.
        shapes = _shapes(rows[first][1])
        title = [row for row in rows[:first] if not shapes & _shapes(row[1])]
        rows = [row for row in rows[:first] if shapes & _shapes(row[1])] + rows[first:]
    refuse(
        [f"line {line}: {' '.join(cells)[:100]}" for line, cells in rows if len(cells) != width],
        f"{path}: most lines have {width} columns, but not these",
        f"write each as {form}",
    )
    sheet = _sheet(path, rows, names=[])
    # A spreadsheet may add empty columns on either side.
    while not any(sheet.columns[-1]):
        sheet.columns.pop()
    while not any(sheet.columns[0]):
        sheet.columns.pop(0)
    return replace(sheet, title=title)


def _regular_headed_sheet(path: Path, text: str, separator: str, header_line: int) -> Sheet | None:
    """None if any row is blank or repeats the header."""
    whole = regular_columns(text.split("\n", header_line - 1)[-1], separator)
    if not whole or len(whole[0]) < 2:
        return None
    header, columns = tuple(cells[0] for cells in whole), [whole.pop(0)[1:] for _ in range(len(whole))]
    if header[0] in columns[0] or not any(map(all, columns)):
        return None
    lines = range(header_line + 1, header_line + 1 + len(columns[0]))
    return Sheet(path, lines, columns, _distinct_names(path, header_line, list(map(spelling, header))))


def _distinct_names(path: Path, header_line: int, names: list[str]) -> list[str]:
    named = [name for name in names if name]
    refuse(
        [named[column] for column, _ in repeats(named)],
        f"{path}: the header on line {header_line} repeats a column name",
        "rename or remove one of each",
    )
    return names


def _with_title(sheet: Sheet, above: list[Row]) -> Sheet:
    """Refuse rows of data above the header, where sorting or joining tables may leave them."""
    record = tuple(column[0] for column in sheet.columns if column[0])
    refuse(
        [
            f"line {line}: {' '.join(cells)[:100]}"
            for line, cells in above
            if sum(map(bool, cells)) >= max(2, len(record) - 1)
            and not _is_comment(cells, len(record))
            and _shapes(cells) & _shapes(record)
        ],
        f"{sheet.path}: rows of data lie above the header",
        "move the header to the top",
    )
    return replace(sheet, title=above)


def _headed_sheet(path: Path, rows: list[Row]) -> Sheet:
    (header_line, header), width = rows[0], len(rows[0][1])
    names = [spelling(cell) for cell in header]
    if header[0] == "#" and len(rows) > 1 and len(rows[1][1]) == width - 1:  # "# utterance score"
        names, width = names[1:], width - 1
    names[0] = names[0].removeprefix("#").strip()
    rows = [row for row in rows[1:] if row[1] != header and not _is_comment(row[1], width)]
    refuse(
        [f"line {line}: {len(cells)} cells" for line, cells in rows if any(cells[width:])],
        f"{path}: the header on line {header_line} has {width} columns, but some rows have more",
        "name every column, and put quotes around any cell that holds the separator",
    )
    names, padding = _distinct_names(path, header_line, names), ("",) * width
    return _sheet(path, [(line, (cells + padding)[:width]) for line, cells in rows], names)


def _sheet(path: Path, rows: list[Row], names: list[str]) -> Sheet:
    if not rows:
        raise InputError(f"{path} has no rows of data; add a line for each utterance")
    columns: list[Sequence[str]] = [[cells[i] for _, cells in rows] for i in range(len(rows[0][1]))]
    return Sheet(path, [line for line, _ in rows], columns, names)


def _first_lines(text: str) -> list[str]:
    return text[:_LETTERS_SAMPLED].split("\n", _LINES_SAMPLED)[:_LINES_SAMPLED]


def _cells(line: str, separator: str) -> Cells:
    """One line's cells, read leniently, to tell what kind of line it is."""
    line = " ".join(line.split()) if separator == " " else line
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
    return tuple(map(str.strip, cells))


def _separator(text: str, is_record: Callable[[Cells], bool]) -> str:
    """The separator of a file with no header, where a comma may also be a decimal mark or part of an id."""
    lines = [line.strip(" ") for line in _first_lines(text) if line.strip()]
    if 2 * sum(line.strip().count("\t") >= _TABS_OF_A_TABLE for line in lines) > len(lines):
        return "\t"
    for separator in _SEPARATORS:
        other_gap = re.compile(rf"[^{separator}\s][^\S{separator}]+[^{separator}\s]")
        parted = sum(separator in line.strip() and not other_gap.search(line) for line in lines)
        if 2 * parted >= len(lines) > 0:
            return separator

    # Cells may hold spaces, as in "take 1.wav,live". Take whichever makes the most records of one width.
    def records(separator: str) -> int:
        rows = (_cells(line, separator) for line in lines)
        return max(Counter(len(row) for row in rows if len(row) > 1 and is_record(row)).values(), default=0)

    return max(" " + _SEPARATORS, key=records)


def _split(path: Path, text: str, separator: str, *, start: int) -> list[Row]:
    """The rows that are not blank, from line `start` on. A space stands for any run of white space."""
    text = text.split("\n", start - 1)[-1]
    if separator == " " and '"' not in text:
        numbered = enumerate(map(tuple, map(str.split, text.split("\n"))), start)
        return [row for row in numbered if row[1]]
    if separator == " ":
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    elif '" ' in text:  # padding after a closing quote, which a strict reader takes for a stray quote
        text = re.sub(rf'" +(?=[{separator}\n]|$)', '"', text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], start
    try:
        for padded in reader:
            cells = tuple(map(str.strip, padded))
            if any(cells):
                rows.append((line, cells))
            line = start + reader.line_num
    except csv.Error:
        raise InputError(f'{path}, line {line}: a quote (") is out of place; close or remove it') from None
    return rows


def _is_comment(cells: Cells, width: int) -> bool:
    """A file's name may begin with # too, but then its row is complete."""
    return cells[0][:1] == "#" and (cells[0][1:2] in ("", " ") or len(cells) != width)


def _shapes(cells: Cells) -> set[str]:
    """What the cells of like rows share: all but their digits or, for ids such as live_1, the pattern."""
    digitless = {re.sub(r"\d", "0", cell) for cell in cells if re.search(r"\w", cell)}
    patterns = {re.sub(r"[^\W\d_]+", "a", re.sub("0+", "0", cell)) for cell in digitless}
    return digitless | {pattern for pattern in patterns if re.search(r"a[_/]0|[a0]\.a0?a?$", pattern)}
