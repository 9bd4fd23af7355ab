import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from replaycm.corpus.reader import read_key
from replaycm.corpus.scores import align_scores, read_scores, read_verification_scores
from replaycm.corpus.utterances import VerificationFiles
from replaycm.support.errors import InputError

TABLE = "path,label,subset\nx/u1.wav,genuine,dev\nx/u2.wav,spoof,dev\nx/u3.wav,spoof,train\nx/u4.wav,,eval\n"


def answers(path, *left_out):
    key = read_key(path)
    trials = zip(key.ids, key.labels, key.subsets, strict=True)
    return {name: label for name, label, subset in trials if label and subset not in left_out}


@pytest.fixture
def file(tmp_path):
    def file(text):
        (tmp_path / "file.txt").write_bytes(text.encode())
        return tmp_path / "file.txt"

    return file


@pytest.mark.parametrize(
    "text",
    [
        "u1 0.5\nu2 -1.25\n",
        "u2.wav\t-1.25\r\n\r\nu1.FLAC   5e-1",
        "u1 - bonafide 0.5\nu2 A01 spoof -1.25\n",
        "u1,0.5\nu2,-1.25\n",
        "u1,0.5\t\nu2,-1.25\t\n",
        "u1 0,5\nu2 -1,25\n",
        "u1;0,5\nu2;\N{MINUS SIGN}1,25\n",
        '"u1","0,5"\n"u2","-1,25"\n',
        "\ufeffLCNN scores\nname llr\nu1 0.5\nu2 -1.25\n",
        "# utterance score\nu1 0.5\n# second half\nu2 -1.25\n",
        '{"path": "u1.wav", "score": 0.5}\n{"path": "u2.wav", "score": -1.25}\n',
        "filename\tcm-score\nu1\t0.5\nu2\t-1.25\n",
        ",Score,Path,decision\n0,0.5,u1.wav,genuine\n1,-1.25,u2.wav,spoof\n",
    ],
)
def test_scores_read_the_same_however_they_were_saved(file, text):
    assert read_scores(file(text)).to_dict() == {"u1": 0.5, "u2": -1.25}


def test_ids_stay_text_and_may_hold_separators(file):
    scores = read_scores(file("007 1\na,b 2\nc;d 3\n#4 4\n"))
    assert scores.to_dict() == {"007": 1, "a,b": 2, "c;d": 3, "#4": 4}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("u1 1\nu2 nan\n\nu3 -inf\n", "non-finite scores.*line 2: 'nan'.*line 4: '-inf'"),
        ("u1 None\nu2 1\n", "non-finite scores.*line 1: 'None'"),
        ("u1,1\nu2,\n", "missing or non-finite scores.*line 2"),
        ("u1\nu2 1\nu3 2\n", "2 columns, but not these.*line 1"),
        ("u1 1\nu1.wav 2\n", "duplicate utterance ids.*line 2: u1, as on line 1"),
        ("u1 1,234\nu2 12\n", "decimals or thousands.*line 1"),
        ("u1 0.5\nu2 0,25\n", "decimals or thousands.*line 2"),
        ("0.5\n0.25\n", "cannot tell the id and the score"),
        ("u1 0.2 0.8\n", "cannot tell the id and the score"),
        ("u1 spoof 0.2 0.8\n", "cannot tell the id and the score"),
    ],
)
def test_faults_in_scores_are_named(file, text, message):
    with pytest.raises(InputError, match=rf"(?s)file\.txt.*{message}"):
        read_scores(file(text))


def test_scores_are_matched_by_id_not_order(tmp_path):
    scores = pd.Series({"b.wav": 2.0, "extra": 9.0, "a": 1.0, "/data/c.flac": 3.0, "x/a": 9.0})
    assert align_scores(scores, ["a.flac", "b", "c"], source=tmp_path).tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("utterances", "message"),
    [(["a", "b"], "missing scores for 1 of 2 .*\n  b$"), (["z"], "ids look like a"), (["a", "c"], "\n  c$")],
)
def test_missing_scores_are_refused(tmp_path, utterances, message):
    with pytest.raises(InputError, match=message):
        align_scores(pd.Series({"a": 1.0, "x/c": 2.0, "y/c": 3.0}), utterances, source=tmp_path)


@pytest.mark.parametrize(
    ("scored", "utterances"),
    [
        (["rec/live/1.wav", "rec/fake/1.wav"], ["live/1", "fake/1"]),
        (["C:\\rec\\live\\1.wav", "C:\\rec\\fake\\1.wav"], ["live/1", "fake/1"]),
        (["../rec/live/1.wav", "./fake/1.wav"], ["/home/rec/live/1", "/home/rec/fake/1"]),
        (["rec/live/1", "rec/anna/live/1"], ["live/1", "anna/live/1"]),
        (["a", "b"], ["live/a", "fake/b"]),
        (["'-a.wav", "zoe\u0308.wav"], ["-a", "zo\xeb"]),
    ],
)
def test_paths_match_by_their_ends(tmp_path, scored, utterances):
    scores = pd.Series([2.0, 1.0], scored[::-1])
    assert align_scores(scores, utterances, source=tmp_path).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("scored", "utterances"),
    [
        (["1"], ["live/1", "fake/1"]),
        (["live/1", "old/live/1"], ["live/1", "fake/1"]),
        (["x/1", "z"], ["1", "x/1"]),
    ],
)
def test_no_score_is_guessed_or_used_twice(tmp_path, scored, utterances):
    with pytest.raises(InputError, match="missing scores"):
        align_scores(pd.Series(1.0, scored), utterances, source=tmp_path)


@given(st.dictionaries(st.text("abNA01_,'\\", min_size=1, max_size=5), st.floats(-1e9, 1e9), min_size=1))
def test_a_regular_file_reads_as_one_with_a_comment_does(tmp_path_factory, scores):
    path = tmp_path_factory.mktemp("scores") / "scores.txt"
    for start in ("", "# a comment\n"):
        path.write_text(start + "".join(f"{name}x {score!r}\n" for name, score in scores.items()))
        assert read_scores(path).to_dict() == {f"{name}x": score for name, score in scores.items()}


def test_verification_scores_are_joined_with_their_key_and_filtered_by_phase(file, tmp_path):
    trials = ["A u1 target eval", "B u1 nontarget eval", "A u2 spoof eval", "A u3 target hidden"]
    lines = ("{} {} R1 M1 D1 - - - - {} notrim {}\n".format(*trial.split()) for trial in trials)
    (key := tmp_path / "key.txt").write_text("".join(lines))
    files = VerificationFiles(str(file("A u3 9\nA u2 3\nB u1 -2\nA u1 1\n")), str(key), "eval")
    assert [scores.tolist() for scores in read_verification_scores(files)] == [[1], [-2], [3]]
    with pytest.raises(InputError, match="no nontarget or spoof trials in the hidden phase"):
        read_verification_scores(VerificationFiles(files.scores, files.key, "hidden"))
    file("A u2 3\nA u1 1\n")
    with pytest.raises(InputError, match=r"(?s)lacks 1 trials.*B u1"):
        read_verification_scores(files)


def test_verification_scores_are_split_by_trial_type(file):
    path = file("A01 spoof 3\nbonafide Target 1\nbonafide nontarget -2\nbonafide target 4\n")
    assert [scores.tolist() for scores in read_verification_scores(VerificationFiles(str(path)))] == [
        [1, 4],
        [-2],
        [3],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- target 1\n- nontarget 2\n", "no spoof trials"),
        ("- target 1\n- impostor 2\n", "unknown trial type.*line 2"),
        ("1\n2\n", "one column"),
    ],
)
def test_faults_in_verification_scores_are_named(file, text, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        read_verification_scores(VerificationFiles(str(file(text))))


@pytest.mark.parametrize(
    "text",
    [
        "u1.wav genuine\nu2.wav spoof\n",
        "Bonafide,u1\nSpoof,u2\n",
        "u1.wav genuine M1 S01 - - -\nu2.wav spoof M2 S02 E01 P01 R01\n",
        "PA_1 u1 aaa - bonafide\nPA_2 u2 aaa AA spoof\n",
        "LA_1 u1 none - bonafide bonafide notrim eval\nLA_1 u2 alaw ita_tx A07 spoof notrim eval\n",
        "u1 - bonafide 0.5\nu2 A01 spoof -1\n",
        "label;room;utterance\ngenuine;hall;u1\nspoof;hall;u2\n",
        "Development trials\nu1 live\nu2 playback\n",
        "dev,genuine,u1\ndev,spoof,u2\n",
        "id,label,subset,place\nu1,live,dev,train\nu2,fake,dev,test\n",
        "u1 real bonafide\nu2 real spoof\n",
        TABLE,
    ],
)
def test_keys_of_every_form(file, text):
    assert answers(file(text), "train") == {"u1": "genuine", "u2": "spoof"}


def test_a_table_as_a_key_gives_every_labelled_row(file):
    assert list(answers(file(TABLE))) == ["u1", "u2", "u3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("u1 1\nu2 0\n", "ambiguous.*--labels"),
        ("u1 good\nu2 bad\n", "no column of labels"),
        ("rep_1 echo\nlive_1 genuine\ntts_1 spoof\n", "unknown label.*line 1"),
        ("a live dev\nb fake eval\nc fake evl\n", "unknown subset.*line 3"),
        ("u1 genuin\nu2 spoof\n", "unknown label.*line 1"),
        ("u1 genuine\nu1 spoof\n", "duplicate utterance ids"),
    ],
)
def test_faults_in_keys_are_named(file, text, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        read_key(file(text))


def test_published_score_files(reference_data):
    path = reference_data / "tandem" / "cm_scores.txt"
    key = pd.Series(answers(path))
    assert key.value_counts().to_dict() == {"genuine": 2548, "spoof": 22296}
    assert align_scores(read_scores(path), key.index, source=path)[0] == 1.536053
    verification = read_verification_scores(VerificationFiles(str(path.with_name("asv_scores.txt"))))
    assert [len(scores) for scores in verification] == [1484, 5768, 22296]
