from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from replaycm.corpus.options import CorpusOptions
from replaycm.corpus.reader import read_corpus, read_test_corpus
from replaycm.corpus.text import read_text
from replaycm.support.errors import InputError
from replaycm.support.validation import validated

HEADER = "path,label,subset,speaker,room\n"
ROWS = "été 1/b.wav,spoof,train,Zoë,hall\nx/a.FLAC,bonafide,dev,Bob,-\n/data/c.wav,,eval,,hall\n"
CLEAN = HEADER + ROWS


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", reader=read_corpus, **options):
        (tmp_path / "corpus.csv").write_bytes(text.encode(encoding))
        return reader(tmp_path / "corpus.csv", validated(CorpusOptions, options))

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
        CLEAN.replace("spoof", "Replayed")
        .replace("bonafide", "live")
        .replace("dev", "val")
        .replace("eval", "test"),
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
        (CLEAN.replace("label", "kind"), "no column label.*it has path, kind, subset"),
        (CLEAN.replace("path", "where"), "no column path"),
        ("d.wav,spoof,dev,Bob,hall\n" + CLEAN, "above the header.*line 1"),
        ("path,label\na.wav,live\nb.wav,\n", "no label.*line 3"),
        ("path,label\na.wav,live\nb.wav,fake\n", "at least 4 differently named.*1 genuine and 1 spoof"),
        (CLEAN.replace("room", "Label"), "repeats a column name.*label"),
        (CLEAN + "\nd.wav,1,dev\n", "ambiguous.*labels: .*line 6: '1'"),
        (CLEAN + "d.wav,spoof,extra\n", "unknown subset.*line 5: 'extra'"),
        (CLEAN + "d.wav,,dev\n", "no label.*line 5: dev"),
        (CLEAN + ",spoof,dev\n", "no recording.*line 5"),
        (CLEAN + "d,e.wav,spoof,dev,Bob,hall\n", "put quotes.*line 5: 6 cells"),
        (CLEAN + 'd.wav,spoof,dev,Bob,"hall\ne.wav,spoof,dev\n', "line 5: a quote"),
        (CLEAN + "x/a.FLAC,bonafide,dev\n", "duplicate rows.*line 5: x/a.FLAC, as on line 3"),
        (CLEAN + "y/../x/a.FLAC,bonafide,train\n", "two subsets.*line 5: .* train, and in dev on line 3"),
        (CLEAN + "x/a.wav,spoof,dev\n", "add an utterance column.*line 5: x/a, as on line 3"),
        ("utterance,label,subset\na,spoof,dev\na.wav,spoof,eval\n", "duplicate utterance ids.*line 3"),
        ("utterance,label,subset\n,spoof,dev\n", "empty ids.*line 2"),
        (HEADER + "a.wav,faux,dev\n" * 25, "line 21: 'faux'\n  and 5 more$"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=rf"(?s)corpus\.csv.*{message}"):
        read(text)


@given(
    st.lists(
        st.tuples(st.text("abZ19_ ", max_size=6), st.sampled_from("éëüßñçÅø€œ")), min_size=1, max_size=8
    ),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_accents_survive_each_encoding_that_excel_writes(tmp_path_factory, names, encoding):
    text = "file;label\n" + "".join(f"{name}{accent}.wav;live\n" for name, accent in names)
    path = tmp_path_factory.mktemp("saved") / "table.csv"
    path.write_text(text, encoding, newline="\r\n")
    assert read_text(path) == text


@pytest.mark.parametrize("encoding", ["utf-32", "utf-16-le"])
def test_other_encodings_are_refused(read, encoding):
    with pytest.raises(InputError, match="save it as 'CSV UTF-8'"):
        read(CLEAN, encoding)


@pytest.mark.parametrize(
    "header", ["Filename,Class,Split,spk", "file,label,usage,speaker", "id,label,split,speaker"]
)
def test_the_usual_headers(read, header):
    table = read(f"{header}\nx/a.m4a,Human,validation,anna\n").utterances
    assert table.drop(columns="path").to_numpy().tolist() == [["x/a", "genuine", "dev", "anna"]]


def test_a_table_of_release_0_1_keeps_its_ids_and_conditions(read):
    corpus = read("id,path,label,subset,split\n7,x/a.wav,spoof,dev,left\n")
    assert (corpus.utterances["utterance"].item(), corpus.conditions) == ("a", ["id", "split"])


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (("1", "0"), {1: "genuine", 0: "spoof"}),
        (("0.0", "1.0"), {0: "live", 1: "fake"}),
        (("TRUE", "FALSE"), {True: "genuine", False: "spoof"}),
        (("no", "yes"), {True: "spoof", False: "genuine"}),
        (("fake", "Écho"), {"écho": "spoof", "Fake": "genuine"}),
    ],
)
def test_a_setting_maps_any_labels(read, cells, labels):
    corpus = read("id,label,subset\na,{},dev\nb,{},dev\n".format(*cells), labels=labels)
    assert corpus.utterances["label"].tolist() == ["genuine", "spoof"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": {1: "good"}}, "labels: .*Map the label 1 to genuine or spoof"),
        ({"labels": ["genuine"]}, "labels: "),
        ({"split": {"dev": 0.5, "eval": 0.5}}, "split: .*nothing for train"),
        ({"split": {"sed": 1}}, "split.sed: .*seed"),
        ({"phase": "all"}, "phase: "),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        validated(CorpusOptions, options)


@pytest.mark.parametrize(
    "row",
    [
        "{label}/{name}/{take}.wav,{label},",
        "audio/{name}/{label}{take}.wav,{label},",
        "{label}{name}{take}.wav,{label},{name}",
    ],
)
def test_a_table_without_subsets_is_split_by_speaker_or_folder(read, row):
    names = ("anna", "bert", "cleo", "dirk")
    rows = [
        row.format(label=x, name=name, take=i) for x in ("live", "fake") for name in names for i in range(3)
    ]
    table = read("\n".join(["path,label,speaker", *rows])).utterances
    assert all(table[table["utterance"].str.contains(name)]["subset"].nunique() == 1 for name in names)
    assert len(table.value_counts(["subset", "label"])) == 6


def test_ids_stay_as_they_are_when_a_namesake_is_added(read):
    text = "path,label\n" + "".join(f"{x}/{x}{i}.wav,{x}\n" for x in ("live", "fake") for i in range(6))
    assert set(read(text).utterances["utterance"]) < set(
        read(text + "fake/live0.wav,fake").utterances["utterance"]
    )


def test_dev_is_taken_from_train_where_there_is_none(read):
    rows = [f"{x}{i},{x},{'test' if i < 2 else 'train'}\n" for x in ("live", "fake") for i in range(9)]
    corpus = read("id,label,split\n" + "".join(rows))
    assert corpus.utterances.query("subset == 'eval'")["utterance"].tolist() == [
        "fake0",
        "fake1",
        "live0",
        "live1",
    ]
    assert len(corpus.utterances.value_counts(["subset", "label"])) == 6
    assert "no dev subset" in corpus.notices[0]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("path,label,subset\na 1.wav,live,train\nb.wav,,anything\n", ["genuine", ""]),
        ("file,label\na 1.wav,fake\nb.wav,fake\n", ["spoof", "spoof"]),
        ("path;room\na 1.wav;hall\nb.wav;hall\n", ["", ""]),
        ("Path\na 1.wav\nb.wav\n", ["", ""]),
        ("a 1.wav\nb.wav\n", ["", ""]),
    ],
)
def test_a_table_to_test_on_is_taken_whole(read, tmp_path, text, labels):
    corpus = read(text, reader=read_test_corpus)
    assert corpus.utterances[["path", "label", "subset"]].to_dict("list") == {
        "path": [f"{tmp_path}/a 1.wav", f"{tmp_path}/b.wav"],
        "label": labels,
        "subset": ["eval", "eval"],
    }
    assert not corpus.official


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv does not exist"):
        read_corpus(tmp_path / "absent.csv")
