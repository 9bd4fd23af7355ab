import shutil

import pytest
import soundfile
from miniatures import KINDS, OTHER_KINDS, SIZE, build_layout

from replaycm.corpus.options import CorpusOptions, Split
from replaycm.corpus.reader import read_corpus, read_key, read_test_corpus
from replaycm.corpus.scores import read_verification_scores
from replaycm.support.errors import InputError

V1, V2, PA, LA = KINDS
REAL, PA_2021, REMASC = OTHER_KINDS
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
    assert all(soundfile.info(path).frames > 4000 for path in corpus.utterances["path"])
    assert set(corpus.verification) == ({"dev", "eval"} if kind in (PA, LA) else set())
    for files in corpus.verification.values():
        assert [len(scores) for scores in read_verification_scores(files)] == [40, 40, 40]
    assert read_key(tmp_path).subsets.count("dev") == SIZE
    assert (corpus.official, corpus.stored_rates, corpus.channel) == (True, {16000}, None)

    tested = read_test_corpus(tmp_path)
    assert tested.utterances.equals(corpus.utterances.query("subset == 'eval'").reset_index(drop=True))
    assert any("Only the eval subset" in notice for notice in tested.notices)
    assert tested.verification == {
        name: files for name, files in corpus.verification.items() if name == "eval"
    }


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
        ({DEV: TRIALS.replace("genuine", "alive")}, "unknown label.*line 1: 'alive'"),
        ({DEV: TRIALS.replace("genuine", "-")}, "no label.*line 1"),
        (
            {"PA/CM/trial_metadata.txt": "", "ASVspoof2021.PA.cm.eval.trl.txt": "PA_E_1"},
            "metadata.txt is empty",
        ),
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
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"(?s){message}"):
        read_corpus(tmp_path)


def test_remasc_has_the_published_counts(reference_data):
    corpus = read_corpus(reference_data / "remasc")
    sizes, table = counts(corpus), corpus.utterances
    assert [train + dev for train, dev in zip(sizes["train"], sizes["dev"], strict=True)] == [6331, 17175]
    assert sizes["eval"] == counts(read_test_corpus(reference_data / "remasc"))["eval"] == (2118, 14162)
    assert table.groupby("speaker")["subset"].nunique().max() == 1
    assert 0.1 < sum(sizes["dev"]) / (6331 + 17175) < 0.35
    assert not any("published" in notice for notice in corpus.notices)


def test_remasc_gets_a_dev_subset_from_core(tmp_path):
    corpus = read_corpus(build_layout(REMASC, tmp_path / "ReMASC").parent)
    table = corpus.utterances
    assert (corpus.kind, corpus.official, corpus.channel) == (REMASC, True, 1)
    assert corpus.stored_rates == {soundfile.info(path).samplerate for path in table["path"]}
    assert corpus.conditions == ["environment", "position", "source_recorder", "playback_device", "array"]
    assert len(table) == 3 * SIZE and len(table.value_counts(["subset", "label"])) == 6
    assert table.groupby("speaker")["subset"].nunique().max() == 1
    assert (table["subset"] == "eval").equals(table["path"].str.contains("/eval/data/"))
    assert (table["playback_device"] == "").equals(table["label"] == "genuine")
    others = [read_corpus(tmp_path, CorpusOptions(split=Split(seed))).utterances for seed in range(1, 4)]
    assert not all(table.equals(other) for other in others)
    assert set(read_key(tmp_path).subsets) == {"train", "eval"}
    assert counts(read_test_corpus(tmp_path)) == {"eval": (4, 8)}


@pytest.mark.parametrize("source", ["", "ASVspoof2019_PA_real"])
def test_real_pa_is_read_with_or_without_its_header(tmp_path, source):
    (key,) = build_layout(REAL, tmp_path).rglob("*.txt")
    for text in (key.read_text(), key.read_text().partition("\n")[2]):
        key.write_text(text)
        for corpus in (read_corpus(tmp_path / source), read_test_corpus(tmp_path / source)):
            assert (corpus.kind, counts(corpus)) == (REAL, {"eval": (4, 8)})
            assert all(soundfile.info(path).frames for path in corpus.utterances["path"])
        assert read_key(key).ids == corpus.utterances["utterance"].tolist()


def test_2021_is_read_by_phase_from_seven_folders(tmp_path):
    build_layout(PA_2021, tmp_path)
    (tmp_path / "keys/LA/CM").mkdir(parents=True)
    (tmp_path / "keys/LA/CM/trial_metadata.txt").write_text("LA_1 LA_E_1 none - A07 spoof notrim eval\n")
    corpus = read_corpus(tmp_path)
    assert (corpus.kind, counts(corpus), corpus.official) == (PA_2021, {"eval": (4, 8)}, True)
    assert corpus.utterances.equals(read_test_corpus(tmp_path).utterances)
    assert all(soundfile.info(path).frames for path in corpus.utterances["path"])
    assert [len(scores) for scores in read_verification_scores(corpus.verification["eval"])] == [4, 4, 8]
    progress = read_test_corpus(tmp_path, CorpusOptions(phase="progress"))
    assert progress.utterances["utterance"].tolist() == ["PA_E_1000013", "PA_E_1000015", "PA_E_1000017"]
    assert progress.verification["eval"].phase == "progress"

    shutil.rmtree(tmp_path / "keys")
    shutil.copy(next(tmp_path.rglob("*.trl.txt")), tmp_path / "part01" / "ASVspoof2021_PA_eval")
    unkeyed = read_test_corpus(tmp_path)
    assert unkeyed.utterances["label"].tolist() == [""] * (SIZE + 6)
    assert all(soundfile.info(path).frames for path in unkeyed.utterances["path"])
    assert "no key" in unkeyed.notices[0]


def test_a_test_corpus_beside_a_trainable_one_is_ambiguous_only_for_testing(tmp_path):
    (tmp_path / DEV).write_text(TRIALS)
    assert counts(read_test_corpus(tmp_path)) == {"eval": (1, 1)}
    assert "Only the dev subset" in "".join(read_test_corpus(tmp_path).notices)
    (tmp_path / "ASVspoof2021.PA.cm.eval.trl.txt").write_text("PA_E_1000001\n")
    assert read_corpus(tmp_path).kind == V2
    with pytest.raises(InputError, match="more than one corpus"):
        read_test_corpus(tmp_path)
