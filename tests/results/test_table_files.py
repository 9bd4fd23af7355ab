import csv
import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from replaycm.results import table_files
from replaycm.results.corpus_table import CorpusTable
from replaycm.results.trials import shortest_texts
from replaycm.support.spreadsheet import csv_line, csv_lines

cells = st.text("a1 ,\"'=+-@\t\r\n\xa0", max_size=3)


@given(st.lists(st.tuples(cells, cells, st.sampled_from(["", "plain"])), max_size=4))
def test_columns_are_written_as_rows_are(rows):
    assert csv_lines(zip(*rows, strict=True)) == "".join(map(csv_line, rows))


@given(st.lists(st.floats()))
def test_scores_are_written_as_python_writes_them(numbers):
    rng = np.random.default_rng(len(numbers))
    numbers += [*(rng.normal(size=200) * 10.0 ** rng.integers(-8, 20, 200)).tolist(), 1.0, 1e-3, 1e9]
    assert shortest_texts(np.array(numbers)) == list(map(repr, numbers))


def test_inputs_of_corpora_with_other_columns(monkeypatch):
    monkeypatch.setattr(table_files, "ROWS_AT_ONCE", 2)
    own = {"utterance": ["a", "b", "=c"], "subset": ["train", "dev", "eval"], "room": ["x,y", "", "z"]}
    corpora = [
        CorpusTable("", "table", "", True, [], own, [(1, 2), (3, 4), (5, -6)]),
        CorpusTable("far", "table", "", True, [], {"utterance": ["d"], "subset": ["eval"]}, []),
    ]
    assert list(csv.reader(io.StringIO(table_files.inputs_file(corpora).decode()))) == [
        ["utterance", "subset", "room", "file_bytes", "file_mtime_ns"],
        ["a", "train", "x,y", "1", "2"],
        ["b", "dev", "", "3", "4"],
        ["'=c", "eval", "z", "5", "-6"],
        ["d", "far", "", "", ""],
    ]
