from pathlib import Path

import pytest

from replaycm.corpus.reader import read_corpus
from replaycm.support.errors import InputError

HEADER = "path,label,subset,speaker,room\n"
ROWS = "été 1/b.wav,spoof,train,Zoë,hall\nx/a.FLAC,bonafide,dev,Bob,-\n/data/c.wav,,eval,,hall\n"
CLEAN = HEADER + ROWS


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "corpus.csv").write_bytes(text.encode(encoding))
        return read_corpus(tmp_path / "corpus.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in [";", "\t", "|", " , "]),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n\n,,,,,,\n"),
        "Recordings, by label and subset, from May\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "# " + CLEAN + "# checked\n",
        CLEAN + "\ufeff" + HEADER,
        HEADER.upper() + ROWS.replace("spoof,train", "Spoof,TRAIN").replace("bonafide", "Bona fide"),
        "".join('"' + line.replace(",", '" , "') + '"\n' for line in CLEAN.splitlines()),
        CLEAN.replace("x/", ".\\x\\"),
        CLEAN.replace("Bob,-", "Bob"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, tmp_path, text):
    corpus = read(text)
    assert corpus.utterances.to_dict("list") == {
        "utterance": ["a", "b", "c"],
        "path": [f"{tmp_path}/x/a.FLAC", f"{tmp_path}/été 1/b.wav", "/data/c.wav"],
        "label": ["genuine", "spoof", ""],
        "subset": ["dev", "train", "eval"],
        "speaker": ["Bob", "Zoë", ""],
        "room": ["", "hall", "hall"],
    }
    assert (corpus.kind, corpus.conditions, corpus.notices) == ("table", ["room"], [])


@pytest.mark.parametrize(
    ("column", "cells", "ids"),
    [
        ("path", ["x/take 1.wav", "x/v1.2.wav"], ["take%201", "v1.2"]),
        ("path", ["my room/a.wav", "b.c/a.wav"], ["b.c/a", "my%20room/a"]),
        ("path", ["#1.wav", '"a,b.wav"'], ["#1", "a,b"]),
        ("utterance", ["007", "NA", "a.WAV", "B"], ["007", "B", "NA", "a"]),
    ],
)
def test_ids(read, column, cells, ids):
    corpus = read(f"{column},label,subset\n" + "".join(f"{cell},spoof,dev\n" for cell in cells))
    assert corpus.utterances["utterance"].tolist() == ids


def test_a_table_for_score_streams_needs_no_paths(read):
    assert read("utterance label subset\nu1 spoof dev\n").utterances.to_numpy().tolist() == [
        ["u1", "", "spoof", "dev", ""]
    ]


def test_paths_are_relative_to_the_table_or_to_home(read, tmp_path, monkeypatch):
    read("path,label,subset\n../a.wav,spoof,dev\n~/b.wav,spoof,dev\n")
    monkeypatch.chdir(tmp_path.parent)
    monkeypatch.setenv("HOME", "/home/me")
    paths = read_corpus(Path(tmp_path.name, "corpus.csv")).utterances["path"]
    assert paths.tolist() == [f"{tmp_path.parent}/a.wav", "/home/me/b.wav"]


def test_likely_slips_are_pointed_out(read):
    corpus = read(",path,label,subset,room\n0,a.wav,spoof,eval,hall\n1,b.wav,,eval,Hall\n")
    assert corpus.conditions == ["room"]
    assert corpus.notices == [
        "Column 1 of corpus.csv has no name and is ignored.",
        "1 of the 2 eval rows have no label.",
        "Column room has both Hall and hall, which are kept apart.",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "is empty"),
        (HEADER, "no rows"),
        (ROWS, "no header"),
        (CLEAN.replace("subset", "split"), "no column subset.*it has path, label, split"),
        (CLEAN.replace("path", "file"), "no column path"),
        (CLEAN.replace("room", "Label"), "repeats a column name.*label"),
        (CLEAN + "\nd.wav,1,dev\n", "unknown label.*line 6: '1'"),
        (CLEAN + "d.wav,spoof,test\n", "unknown subset.*line 5: 'test'"),
        (CLEAN + "d.wav,,dev\n", "no label.*line 5: dev"),
        (CLEAN + ",spoof,dev\n", "no recording.*line 5"),
        (CLEAN + "d,e.wav,spoof,dev,Bob,hall\n", "put quotes.*line 5: 6 cells"),
        (CLEAN + 'd.wav,spoof,dev,Bob,"hall\ne.wav,spoof,dev\n', "line 5: a quote"),
        (CLEAN + "x/a.FLAC,bonafide,dev\n", "duplicate rows.*line 5: x/a.FLAC, as on line 3"),
        (CLEAN + "y/../x/a.FLAC,bonafide,train\n", "two subsets.*line 5: .* train, and in dev on line 3"),
        (CLEAN + "x/a.wav,spoof,dev\n", "add an utterance column.*line 5: x/a, as on line 3"),
        ("utterance,label,subset\na,spoof,dev\na.wav,spoof,eval\n", "duplicate utterance ids.*line 3"),
        ("utterance,label,subset\n,spoof,dev\n", "empty ids.*line 2"),
        (HEADER + "a.wav,fake,dev\n" * 25, "line 21: 'fake'\n  and 5 more$"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=rf"(?s)corpus\.csv.*{message}"):
        read(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_refused(read, encoding):
    with pytest.raises(InputError, match="save it as UTF-8"):
        read(CLEAN, encoding)


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv does not exist"):
        read_corpus(tmp_path / "absent.csv")
