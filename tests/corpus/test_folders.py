import os

import pytest

from replaycm.corpus.options import CorpusOptions
from replaycm.corpus.reader import read_corpus, read_test_corpus
from replaycm.support.errors import InputError

NAMES = ("anna", "bert", "cleo", "dirk")


def write(folder, *paths):
    """Empty files do, since no recording is opened."""
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).touch()
    return folder


def takes(*folders, count=4):
    return [f"{folder}/{take}.wav" for folder in folders for take in range(count)]


def is_usable(table):
    sizes = table.value_counts(["subset", "label"])
    return len(sizes) == 6 and sizes["dev"].min() >= 2


@pytest.mark.parametrize(
    ("genuine", "spoof"),
    [("live", "replayed"), ("Real", "FAKE"), ("human", "playback"), ("bonafide", "spoofed")],
)
def test_a_dozen_files_a_class_are_split_by_name(tmp_path, genuine, spoof):
    files = [f"{genuine}/take {i}.m4a" for i in range(12)] + [f"{spoof}/take {i}.opus" for i in range(12)]
    corpus = read_corpus(write(tmp_path, *files))
    table = corpus.utterances.set_index("utterance")
    assert is_usable(table) and (corpus.kind, corpus.official, corpus.stored_rates) == ("folder", False, None)
    for i in range(12):
        live, replay = table.loc[f"{genuine}/take%20{i}"], table.loc[f"{spoof}/take%20{i}"]
        assert (live.label, replay.label, live.subset) == ("genuine", "spoof", replay.subset)
        assert live.path == f"{tmp_path}/{genuine}/take {i}.m4a"
    assert "optimistic" in corpus.notices[-1]


@pytest.mark.parametrize("pattern", ["{label}/{name}", "{name}/{label}", "audio/{label}/{name}/monday"])
def test_speakers_are_the_next_folder(tmp_path, pattern):
    folders = [pattern.format(label=label, name=name) for label in ("live", "replay") for name in NAMES]
    corpus = read_corpus(write(tmp_path, *takes(*folders)))
    assert corpus.utterances.groupby("speaker")["subset"].nunique().to_dict() == dict.fromkeys(NAMES, 1)
    assert is_usable(corpus.utterances) and "optimistic" not in "".join(corpus.notices)


@pytest.mark.parametrize("live", ["live/{name}/{name}{i}.wav", "live/{name}{i}.wav"])
def test_replays_filed_by_device_stay_with_their_originals(tmp_path, live):
    patterns = [live, *(f"replayed/{device}/{{name}}{{i}}.wav" for device in ("tv", "phone", "laptop"))]
    write(tmp_path, *(one.format(name=name, i=i) for one in patterns for name in NAMES for i in range(3)))
    table = read_corpus(tmp_path).utterances
    assert table.groupby(table["utterance"].str[-5:])["subset"].nunique().tolist() == [1] * 12


def test_two_speakers_are_split_by_file_with_a_warning(tmp_path):
    corpus = read_corpus(write(tmp_path, *takes("live/a", "live/b", "fake/a", "fake/b")))
    assert is_usable(corpus.utterances)
    assert "Too few folders" in corpus.notices[-1] and "optimistic" in corpus.notices[-1]


def test_folders_named_for_subsets_are_followed(tmp_path):
    write(tmp_path, *takes("train/real", "train/fake", "real/test", "fake/test"))
    table = read_corpus(tmp_path).utterances
    assert is_usable(table) and (table["subset"] == "eval").equals(table["utterance"].str.contains("test"))


def test_what_is_passed_over_is_named(tmp_path):
    extras = ["live/note.amr", "live/.DS_Store", "corpus.csv", "unsorted/a.wav"]
    corpus = read_corpus(write(tmp_path, *takes("live", "fake"), *extras))
    assert len(corpus.utterances) == 8
    for named in ("not corpus.csv", "(1 .amr): live/note.amr", "left out: unsorted/a"):
        assert named in "\n".join(corpus.notices)


def test_a_setting_gives_any_folder_a_class(tmp_path):
    write(tmp_path, *takes("0", "1", "tv"))
    options = CorpusOptions(labels={0: "spoof", 1: "genuine", "TV": "spoof"})
    table = read_corpus(tmp_path, options).utterances
    assert table["label"].tolist() == ["spoof"] * 4 + ["genuine"] * 4 + ["spoof"] * 4


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (takes("0", "1"), "cannot tell the class.*which of 0, 1 is genuine.*labels"),
        (takes("live", "tv"), "cannot tell the class of 4 recordings, such as tv/0"),
        (["a.wav", "list.csv"], r"subfolders live and replayed.*such as .*list\.csv"),
        (takes("live", "fake", count=3), "at least 4 differently named.*3 genuine and 3 spoof"),
        ([*takes("live", "fake"), "live/0.mp3"], "same id.*live/0.mp3 and live/0.wav"),
        (takes("real/live", "real/replayed"), "more than one class.*real/replayed"),
        (takes("live/test", "live", "fake"), "train or test, but these are not.*fake/0"),
    ],
)
def test_faults_are_named(tmp_path, files, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        read_corpus(write(tmp_path, *files))


@pytest.mark.skipif(os.uname().sysname == "Darwin", reason="macOS allows no such names")
def test_a_name_that_is_not_text_is_refused(tmp_path):
    with pytest.raises(InputError, match="not UTF-8"):
        read_corpus(write(tmp_path, os.fsdecode(b"live/ren\xe9.wav")))


@pytest.mark.parametrize(
    ("source", "labels"),
    [("", ["spoof", "genuine", ""]), ("live", ["genuine"]), ("other", [""])],
)
def test_a_folder_to_test_on_is_taken_whole(tmp_path, source, labels):
    write(tmp_path, "fake/train/a.wav", "live/b.wav", "other/c.ogg")
    table = read_test_corpus(tmp_path / source).utterances
    assert (table["label"].tolist(), set(table["subset"])) == (labels, {"eval"})


@pytest.mark.parametrize(("name", "size", "speakers"), [("array", 180, 1), ("digits", 500, 13)])
def test_the_physical_sets_as_folders(reference_data, name, size, speakers):
    table = read_corpus(reference_data / "physical" / name).utterances
    assert is_usable(table) and (len(table), table["speaker"].nunique()) == (size, speakers)
    pairs = table.groupby(table["utterance"].str.partition("/")[2])
    assert pairs["subset"].nunique().max() == 1
