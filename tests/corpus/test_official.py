import shutil

import pytest
from miniatures import KINDS, SIZE, build_layout

from replaycm.audio.reading import read_audio
from replaycm.corpus.reader import read_corpus, read_key
from replaycm.corpus.scores import read_verification_scores
from replaycm.support.errors import InputError

V1, V2, PA, LA = KINDS
CONDITIONS_2017 = ["phrase", "environment", "playback", "recording", "configuration"]
DEV = "ASVspoof2017_V2_dev.trl.txt"
TRIALS = "D_1000001.wav genuine M0001 S01 - - -\nD_1000002.wav spoof M0002 S02 E01 P02 R03\n"


def counts(corpus):
    sizes = corpus.utterances.groupby(["subset", "label"]).size()
    return {subset: (sizes[subset, "genuine"], sizes[subset, "spoof"]) for subset, _ in sizes.index}


@pytest.mark.parametrize(
    ("folder", "kind", "expected"),
    [
        ("asvspoof2017/protocol_V1", V1, {"train": (1508, 1508), "dev": (760, 950), "eval": (1298, 12008)}),
        ("asvspoof2017/protocol_V2", V2, {"train": (1507, 1507), "dev": (760, 950), "eval": (1298, 12008)}),
        ("asvspoof2019-pa", PA, {"train": (5400, 48600), "dev": (5400, 24300)}),
    ],
)
def test_published_counts(reference_data, folder, kind, expected):
    corpus = read_corpus(reference_data / folder)
    assert (corpus.kind, counts(corpus)) == (kind, expected)
    assert corpus.utterances["path"].str.startswith(str(reference_data / folder)).all()
    assert not any("published" in notice for notice in corpus.notices)
    assert any("914 listed eval trials" in notice for notice in corpus.notices) == (kind == V1)


def test_version_2_has_the_published_replay_configurations(reference_data):
    table = read_corpus(reference_data / "asvspoof2017" / "protocol_V2").utterances
    configurations = table[table["label"] == "spoof"].groupby("subset")["configuration"].nunique()
    assert configurations.to_dict() == {"train": 3, "dev": 10, "eval": 57}


@pytest.mark.parametrize(
    ("kind", "conditions"),
    [(V1, CONDITIONS_2017), (V2, CONDITIONS_2017), (PA, ["environment", "attack"]), (LA, ["attack"])],
)
def test_each_layout_is_found_inside_other_folders(tmp_path, kind, conditions):
    folder = build_layout(kind, tmp_path / "my données" / "unzipped")
    shutil.copytree(folder, tmp_path / "__MACOSX")
    corpus = read_corpus(tmp_path)
    assert (corpus.kind, corpus.conditions) == (kind, conditions)
    assert counts(corpus) == {"train": (6, 6), "dev": (6, 6), "eval": (4, 8)}
    assert corpus.utterances["utterance"].is_monotonic_increasing
    assert all(len(read_audio(path)) > 4000 for path in corpus.utterances["path"])
    assert set(corpus.verification_scores) == ({"dev", "eval"} if kind in (PA, LA) else set())
    for path in corpus.verification_scores.values():
        assert [len(scores) for scores in read_verification_scores(path)] == [40, 40, 40]
    assert len(read_key(tmp_path, subset="dev")) == SIZE


@pytest.mark.parametrize("source", ["", "protocol_V2"])
def test_audio_is_found_in_a_doubled_folder_beside_the_protocols(tmp_path, source):
    audio = tmp_path / "ASVspoof2017_V2_dev" / "ASVspoof2017_V2_dev"
    audio.mkdir(parents=True)
    (audio / DEV).touch()  # would be a second copy, if audio folders were listed
    (tmp_path / "protocol_V2").mkdir()
    (tmp_path / "protocol_V2" / DEV).write_text(TRIALS)
    assert read_corpus(tmp_path / source).utterances["path"][0] == f"{audio}/D_1000001.wav"


@pytest.mark.parametrize(
    "text",
    [
        TRIALS,
        *(TRIALS.replace(" ", separator) for separator in ["\t", ",", "; ", " \t "]),
        "\ufeff" + TRIALS.replace("\n", " \r\n\r\n"),
        "Development trials\nfile label speaker phrase room player recorder\n" + TRIALS,
        TRIALS.replace("genuine", "Genuine").replace(".wav", ""),
        TRIALS.replace(" ", ",").replace("-", "").replace("\n", ",\n"),
    ],
)
def test_a_protocol_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / DEV).write_bytes(text.encode())
    assert read_corpus(tmp_path).utterances.drop(columns="path").to_numpy().tolist() == [
        ["D_1000001", "genuine", "dev", "M0001", "S01", "", "", "", ""],
        ["D_1000002", "spoof", "dev", "M0002", "S02", "E01", "P02", "R03", "E01-P02-R03"],
    ]


def test_what_is_absent_is_pointed_out(tmp_path):
    (tmp_path / DEV).write_text(TRIALS)
    notices = "\n".join(read_corpus(tmp_path).notices)
    for notice in ["no eval protocol", "has 2 trials; the published one has 1,710"]:
        assert notice in notices


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("ASVspoof2017_eval.trl", "E_1.wav S01"),
        ("ASVspoof2017_V2_eval.trl.txt", "E_1.wav"),
        ("ASVspoof2019.PA.cm.eval.trl.txt", "PA_0001 E_1"),
        ("ASVspoof2019.LA.cm.eval.trl.txt", "LA_0001 E_1 - - -"),
    ],
)
def test_eval_may_have_no_labels(tmp_path, name, line):
    (tmp_path / name).write_text(line)
    corpus = read_corpus(tmp_path)
    assert corpus.utterances[["utterance", "label"]].to_numpy().tolist() == [["E_1", ""]]
    assert any("no labels" in notice for notice in corpus.notices)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"corpus.csv": ""}, r"no protocol files.*such as .*corpus\.csv"),
        (
            {"PA/ASVspoof2019.PA.cm.dev.trl.txt": "", "LA/ASVspoof2019.LA.cm.dev.trl.txt": ""},
            "more than one corpus.*2019 PA: .*2019 LA: ",
        ),
        ({f"old/{DEV}": TRIALS, f"new/{DEV}": TRIALS}, "more than one ASVspoof2017_V2_dev.*new.*old"),
        ({DEV: TRIALS + "D_1000003.wav spo"}, "7 columns, but not these.*line 3"),
        ({DEV: "D_1000003.wav spoof\n" + TRIALS}, "7 columns, but not these.*line 1"),
        ({DEV: "D_1000003.wav spoof\n"}, "has 2 columns, where .* has 7"),
        ({DEV: TRIALS.replace("genuine", "live")}, "unknown label.*line 1: 'live'"),
        ({DEV: TRIALS.replace("genuine", "-")}, "no label.*line 1"),
        ({DEV: TRIALS * 2}, "duplicate utterance ids.*line 3: D_1000001, as on line 1"),
        ({DEV: TRIALS, "ASVspoof2017_V2_train.trn.txt": TRIALS}, "two subsets.*D_1000001: train and dev"),
        (
            {"ASVspoof2017_eval.trl": "E_1.wav S01", "ASVspoof2017_eval_v2_key.trl.txt": "E_2.wav spoof"},
            "does not list.*E_2",
        ),
    ],
)
def test_faults_are_named(tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"(?s){message}"):
        read_corpus(tmp_path)
