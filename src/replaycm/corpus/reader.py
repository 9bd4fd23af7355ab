"""Read a corpus, or only its labels, from whatever the user points at. No recording is opened."""

from collections.abc import Mapping
from pathlib import Path

from replaycm.corpus.answer_keys import Key, read_key_file
from replaycm.corpus.folders import list_folder, read_folder, read_whole_folder
from replaycm.corpus.layouts import ASVSPOOF2021_PA
from replaycm.corpus.official import OfficialFolder
from replaycm.corpus.options import CorpusOptions
from replaycm.corpus.table import read_table, read_whole_table
from replaycm.corpus.utterances import Corpus

_DEFAULTS = CorpusOptions()


def read_corpus(
    source: Path,
    options: CorpusOptions = _DEFAULTS,
    *,
    earlier: Mapping[str, str] | None = None,
    may_be_all_live: bool = False,
) -> Corpus:
    """Read an official layout, a folder of class folders or a table, into train, dev and eval.

    `earlier` gives the subset of each utterance in an earlier run with the same `options.split`. Where a
    split has to be drawn, those stay where they were. `may_be_all_live` lets a folder do without classes.
    """
    source, earlier = Path(source), {} if earlier is None else earlier
    if not source.is_dir():
        return read_table(source, options, earlier)
    official = OfficialFolder(source)
    if official.title:
        return official.read(options, earlier)
    return read_folder(source, options, earlier, may_be_all_live=may_be_all_live)


def read_test_corpus(source: Path, options: CorpusOptions = _DEFAULTS) -> Corpus:
    """Read a corpus that is only scored: all of a folder or table, or an official corpus's eval subset.

    Every row's subset is eval. There may be one class, or no labels.
    """
    source = Path(source)
    if not source.is_dir():
        return read_whole_table(source, options)
    official = OfficialFolder(source, for_testing=True)
    return official.read(options, {}) if official.title else read_whole_folder(source, options)


def read_key(source: Path, labels: Mapping[str, str] | None = None) -> Key:
    """Read the trials of a file or folder, with the subsets or phases that it names. Nothing is split."""
    source, labels = Path(source), labels or {}
    if not source.is_dir():
        return read_key_file(source, labels)
    official = OfficialFolder(source)
    if official.title == ASVSPOOF2021_PA.title:
        return read_key_file(official.file, {})
    if official.title:
        table = official.read(_DEFAULTS, {}, add_dev=False).utterances
        return Key(*(table[name].tolist() for name in ("utterance", "label", "subset")))
    columns, _ = list_folder(source, labels)
    return Key(columns["utterance"], columns["label"], columns["subset"], [columns["path"]])
