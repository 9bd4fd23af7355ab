from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from replaycm.corpus import regular_text
from replaycm.corpus.lookup import are_distinct, fingerprints, places_of
from replaycm.corpus.regular_text import regular_columns

cells = st.sampled_from(["", "a", " b\t", "é", "12345678", "123456789", "two words", "x" * 17])
lines = st.one_of(*(st.lists(st.lists(cells, min_size=n, max_size=3), max_size=9) for n in (1, 3)))


@settings(max_examples=300)
@given(lines, st.sampled_from(" ,"), st.sampled_from([1, 30, 999]), st.sampled_from([1, 5]))
def test_columns_are_those_of_a_line_at_a_time(rows, separator, letters_at_once, repeats):
    text = "".join(separator.join(row) + "\n" for row in rows * repeats)
    gap = None if separator == " " else separator
    split = [[cell.strip() for cell in line.split(gap)] for line in text.rstrip("\n").split("\n")]
    is_regular = text.strip("\n") and len(set(map(len, split))) == 1 and split[0] and (gap or text.isascii())
    with patch.object(regular_text, "_LETTERS_AT_ONCE", letters_at_once):
        found = regular_columns(text, separator)
    assert found == (list(map(list, zip(*split, strict=True))) if is_regular else None)


def test_a_short_line_does_not_make_up_for_a_long_one():
    for separator in " ,":
        for text in ("a b\nc\nd e f\n", "a b\nc d e\nf\n"):
            assert regular_columns(text.replace(" ", separator), separator) is None


def test_only_the_wanted_columns_are_read():
    assert regular_columns("a b c\nd e f", " ", (0, -1)) == [["a", "d"], [], ["c", "f"]]


@given(st.lists(cells, unique=True), st.lists(cells))
def test_rows_are_found_as_a_list_finds_them(known, wanted):
    expected = [known.index(name) if name in known else -1 for name in wanted]
    np.testing.assert_array_equal(places_of(fingerprints(wanted), fingerprints(known)), expected)
    assert are_distinct(fingerprints(wanted)) == (len(set(wanted)) == len(wanted))
    assert are_distinct(fingerprints(["a", "b"], ["b", "a"]))
