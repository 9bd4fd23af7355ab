"""Split lines of one width into columns with NumPy: several times faster than a line at a time, or pandas."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_LETTERS_AT_ONCE = 2**20
_LONGEST_CELL = 1000
_WORD = np.dtype(np.uint64)
_NEWLINE = ord("\n")
_IS_SPACE = bytes(chr(code).isspace() for code in range(256))


def regular_columns(text: str, separator: str, wanted: Collection[int] = ()) -> list[Sequence[str]] | None:
    """The stripped cells; None if there are quotes, comments, or lines of different widths.

    A space stands for any run of white space. If some columns are `wanted`, the rest are left empty.
    """
    if '"' in text or "#" in text or (separator == " " and not text.isascii()):
        return None
    columns: list[list[str]] = []
    for block in _blocks_of_lines(text):
        starts, stops = _bounds(block, separator)
        line_ends = np.flatnonzero(np.frombuffer(block, np.uint8) == _NEWLINE)
        columns = columns or [[] for _ in range(len(starts) // len(line_ends))]
        width = len(columns)
        if (
            not width
            or len(starts) != width * len(line_ends)
            or (stops[width - 1 :: width] > line_ends).any()
            or (starts[width::width] <= line_ends[:-1]).any()
            or (stops - starts).max() > _LONGEST_CELL
        ):
            return None
        letters = np.frombuffer(block + bytes(_LONGEST_CELL + _WORD.itemsize), np.uint8)
        for place in {place % width for place in wanted} or range(width):
            columns[place] += _cells(letters, starts[place::width], stops[place::width], separator != " ")
    return list(columns) or None


def _blocks_of_lines(text: str) -> Iterator[bytes]:
    start, end = 0, len(text)
    while end and text[end - 1] == "\n":
        end -= 1
    while start < end:
        stop = text.find("\n", start + _LETTERS_AT_ONCE, end)
        stop = end if stop < 0 else stop
        yield text[start:stop].encode() + b"\n"
        start = stop + 1


def _bounds(block: bytes, separator: str) -> tuple[np.ndarray, np.ndarray]:
    """Where each cell starts and stops."""
    if separator == " ":
        edges = np.flatnonzero(np.diff(np.frombuffer(block.translate(_IS_SPACE), bool), prepend=True))
        return edges[0::2], edges[1::2]
    letters = np.frombuffer(block, np.uint8)
    stops = np.flatnonzero((letters == ord(separator)) | (letters == _NEWLINE))
    return np.r_[0, stops[:-1] + 1], stops


def _cells(letters: np.ndarray, starts: np.ndarray, stops: np.ndarray, strip: bool) -> list[str]:
    """Equal cells share one string, if they are many."""
    lengths = stops - starts
    size = _WORD.itemsize * (1 + int(lengths.max()) // _WORD.itemsize)
    rows = sliding_window_view(letters, size)[starts]
    rows &= np.tri(size + 1, size, -1, np.uint8).take(lengths, axis=0) * np.uint8(255)
    words = rows.view(_WORD)
    hashes = words @ (2 * np.arange(words.shape[1], dtype=_WORD) + 1_000_003) ** 3
    if 2 * len(np.unique(sample := hashes[:1000])) <= len(sample):
        distinct = np.sort(hashes)
        distinct = distinct[np.r_[True, distinct[1:] != distinct[:-1]]]
        kinds, examples = np.searchsorted(distinct, hashes), np.empty(len(distinct), int)
        examples[kinds] = np.arange(len(kinds))
        if np.array_equal(words[examples].take(kinds, axis=0), words):
            return np.array(_texts(rows[examples], strip), dtype=object)[kinds].tolist()
    return _texts(rows, strip)


def _texts(rows: np.ndarray, strip: bool) -> list[str]:
    """Each row is a cell padded with at least one NUL, which no text has."""
    rows[:, -1] = _NEWLINE
    texts = rows.tobytes().translate(None, b"\0").decode().split("\n")[:-1]
    return list(map(str.strip, texts)) if strip else texts
