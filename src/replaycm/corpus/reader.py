"""Read a corpus, or only its labels, from whatever the user points at."""

from pathlib import Path

import pandas as pd

from replaycm.corpus.answer_keys import labels_by_id, read_key_sheet
from replaycm.corpus.official import read_official
from replaycm.corpus.table import read_table, table_corpus
from replaycm.corpus.utterances import Corpus
from replaycm.support.errors import InputError


def read_corpus(source: Path) -> Corpus:
    """Read a folder in an official ASVspoof layout, or a table. No recording is opened or looked for."""
    source = Path(source)
    return read_official(source) if source.is_dir() else read_table(source)


def read_key(path: Path, *, subset: str | None = None) -> pd.Series:
    """Return "genuine" or "spoof" by utterance id, for every trial that has a label.

    `subset` selects from a corpus folder or table. Other files have no subsets, and are read whole.
    """
    path = Path(path)
    if path.is_dir():
        labels = _corpus_labels(read_official(path), subset)
    elif "subset" in (sheet := read_key_sheet(path)).names:
        labels = _corpus_labels(table_corpus(sheet), subset)
    else:
        labels = labels_by_id(sheet)
    if not labels:
        raise InputError(
            f"{path} has no labelled {subset + ' ' if subset else ''}trials; give a key that has"
        )
    return pd.Series(labels, name="label", dtype=object).rename_axis("utterance")


def _corpus_labels(corpus: Corpus, subset: str | None) -> dict[str, str]:
    rows = corpus.utterances[corpus.utterances["label"] != ""]
    if subset is not None:
        rows = rows[rows["subset"] == subset]
    return dict(zip(rows["utterance"], rows["label"], strict=True))
