import io
import json

import pandas as pd
import pytest
from harness import replaycm as command
from miniatures import build_layout

from replaycm.cli.evaluate import main
from replaycm.support.errors import InputError
from replaycm.support.spreadsheet import csv_text

EVAL = "a1,genuine,eval\na2,genuine,eval\na3,spoof,eval\na4,spoof,eval\n"
ROWS = EVAL + "d1,genuine,dev\nd2,spoof,dev\n"
KEY = "utterance,label,subset\n" + ROWS
RIGHT_ON_EVAL, BACKWARDS_ON_DEV = "a1 2\na2 1\na3 -1\na4 -2\n", "d1 -1\nd2 1\n"
SCORES = RIGHT_ON_EVAL + BACKWARDS_ON_DEV
PHASES = "".join(
    f"PA_1 {name} R2 M1 d3 r5 m2 s3 c2 {label} notrim {phase.replace('dev', 'progress')}\n"
    for name, label, phase in (row.split(",") for row in ROWS.split())
)


@pytest.fixture
def evaluate(tmp_path, capsys):
    def evaluate(scores, key, encoding="utf-8", key_name="key.txt", **options):
        (tmp_path / "scores.txt").write_text(scores)
        if isinstance(key, str):
            (tmp_path / key_name).write_text(key, encoding)
            key = tmp_path / key_name
        main(tmp_path / "scores.txt", key, **options)
        printed = capsys.readouterr()
        row = pd.read_csv(io.StringIO(printed.out)).iloc[0]
        return (row.eer, row.genuine_trials, row.spoof_trials, row.subset), printed.err, row

    return evaluate


def test_evaluate_matches_the_official_tools(reference_data):
    scores, verification = reference_data / "tandem/cm_scores.txt", reference_data / "tandem/asv_scores.txt"
    done = command("evaluate", scores, scores, "--verification-scores", verification, cwd=reference_data)
    row = pd.read_csv(io.StringIO(done.stdout)).iloc[0].to_dict()
    row |= {"eer_rocch": row["eer"] / 100, "eer_nearest": row["eer_nearest"] / 100}
    expected = json.loads((reference_data / "tandem/expected.json").read_text())
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_scores_are_matched_by_utterance(evaluate):
    result, notes, row = evaluate(
        "d 2\nc -1\nb 3\na 1\n", "a.wav genuine\nb.wav genuine\nc.wav spoof\nd.wav spoof\n"
    )
    assert (result, row.accuracy, row.false_alarms, notes) == ((25, 2, 2, "all"), 75, 1, "")


@pytest.mark.parametrize("subset", [None, "eval", "Test"])
@pytest.mark.parametrize(
    "key", [KEY, KEY.replace("subset", "split"), KEY.replace("subset", "part"), ROWS, PHASES]
)
def test_subsets_and_phases_are_never_pooled(evaluate, key, subset):
    assert evaluate(SCORES, key, subset=subset)[0] == (0, 2, 2, "eval")


def test_another_subset_is_measured_when_asked_for_or_alone_scored(evaluate):
    assert evaluate(SCORES, PHASES, subset="progress")[0] == (50, 1, 1, "progress")
    result, notes, _ = evaluate(BACKWARDS_ON_DEV, KEY)
    assert result == (50, 1, 1, "dev") and "cover dev" in notes


def test_an_official_protocol_is_of_the_subset_in_its_name(evaluate):
    key, name = "d1.wav genuine\nd2.wav spoof\n", "ASVspoof2017_V2_dev.trl.txt"
    assert evaluate(SCORES, key, key_name=name, subset="dev")[0] == (50, 1, 1, "dev")
    with pytest.raises(InputError, match=r"no labelled eval trials\. Give --subset dev"):
        evaluate(SCORES, key, key_name=name, subset="eval")


def test_the_first_rows_are_trials_whatever_word_they_use(evaluate):
    key = "rep_1 replay\nrep_2 replay\nlive_1 genuine\nlive_2 genuine\ntts_1 spoof\ntts_2 spoof\n"
    result, _, _ = evaluate("live_1 2\nlive_2 1\nrep_1 3\nrep_2 4\ntts_1 -1\ntts_2 -2\n", key)
    assert result == (pytest.approx(100 / 3), 2, 4, "all")


@pytest.mark.parametrize(
    ("scores", "key", "options", "message"),
    [
        (SCORES.replace("a4 -2\n", ""), KEY, {}, "missing scores for 1 of 4 .*\n  a4$"),
        (SCORES, "a1 live\na3 fake\n", {"subset": "eval"}, "does not say which trials are in eval"),
        (SCORES, KEY, {"subset": "train"}, "no labelled train trials"),
        (
            "anna 3\nbert 1\ncleo 0\n",
            "anna echo\nbert live\ncleo fake\n",
            {},
            "unknown label.*line 1: anna echo",
        ),
        (SCORES, "a1 1\na3 0\n", {}, "ambiguous"),
        (SCORES, "a1 1\na3 0\n", {"labels": "genuine"}, "--labels genuine: "),
        (SCORES, "a1 live\na2 live\n", {}, "one class only"),
        (SCORES, "id,label\na1,\n", {}, "no labelled trials"),
    ],
)
def test_what_would_give_a_wrong_figure_is_refused(evaluate, scores, key, options, message):
    with pytest.raises(InputError, match=f"(?s){message}"):
        evaluate(scores, key, **options)


def test_labels_may_be_mapped(evaluate):
    assert evaluate(SCORES, "a1,0\na3,1\n", labels="0=genuine,1=spoof")[0] == (0, 1, 1, "all")


def test_scores_that_rank_the_classes_backwards_are_called_so(evaluate):
    result, notes, _ = evaluate("a1 -2\na2 -1\na3 1\na4 2\n", KEY)
    assert result == (50, 2, 2, "eval") and "backwards" in notes and "EER of 0.00%" in notes
    for scores in (RIGHT_ON_EVAL, "a1 0\na2 0\na3 0\na4 0\n"):
        assert "backwards" not in evaluate(scores, KEY)[1]


@pytest.mark.parametrize(("separator", "encoding"), [(";", "cp1252"), ("\t", "utf-16")])
def test_keys_as_excel_saves_them(evaluate, separator, encoding):
    key = "Filename;Label;Split;Room\r\nrené1.wav;Live;Test;Küche\r\nrené2.wav;Live;Test;Büro\r\n"
    key += "zoë1.wav;Replay;Test;Küche\r\nzoë2.wav;Replay;Test;Büro\r\n"
    scores = "rené1 2\nrené2 1\nzoë1 -1\nzoë2 -2\n"
    assert evaluate(scores, key.replace(";", separator), encoding)[0] == (0, 2, 2, "eval")


@pytest.mark.parametrize("key_form", ["folder", "table", "table with ids"])
@pytest.mark.parametrize("score_form", ["csv", "jsonl"])
def test_what_score_prints_is_read(evaluate, tmp_path, score_form, key_form):
    scores = {"live/take 1.wav": 2.0, "live/2.m4a": 1.0, "replay/take 1.wav": -1.0, "replay/2.m4a": -2.0}
    rows = [
        {"path": f"-rec/{path}", "score": x, "decision": "unsure", "error": None}
        for path, x in scores.items()
    ]
    rows.append({"path": "-rec/x.wav", "score": None, "decision": "error", "error": 'Cut short, "badly".'})
    key = tmp_path / "-rec"
    for path in scores:
        (key / path).parent.mkdir(parents=True, exist_ok=True)
        (key / path).touch()
    if key_form != "folder":
        key = f"path,label,{'id' if key_form == 'table with ids' else 'take'}\n"
        key += "".join(f"{path},{path.partition('/')[0]},u{i}\n" for i, path in enumerate(scores))

    def printed():
        return csv_text(list(rows[0]), rows) if score_form == "csv" else "\n".join(map(json.dumps, rows))

    assert evaluate(printed(), key)[0] == (0, 2, 2, "all")
    rows[1] |= {"score": None, "decision": "error"}
    with pytest.raises(InputError, match=r"(?s)missing scores for 1 of 4.*its row has an error"):
        evaluate(printed(), key)


def test_2021_with_its_verification_scores(evaluate, tmp_path):
    keys = build_layout("asvspoof2021-pa", tmp_path / "2021") / "keys/PA"
    trials = [line.split() for line in (keys / "CM/trial_metadata.txt").read_text().splitlines()]
    scores = "".join(f"{row[1]} {int((row[9] == 'bonafide') == (row[11] == 'eval'))}\n" for row in trials)
    for key in (tmp_path / "2021", keys / "CM/trial_metadata.txt"):
        result, _, row = evaluate(scores, key, verification_scores=keys / "ASV/ASVTorch_Kaldi/score.txt")
        assert (result, row.min_tdcf_2019) == ((0, 4, 8, "eval"), 0)
