import io
import json

import pandas as pd
import pytest
from harness import replaycm as command


def test_evaluate_matches_the_official_tools(reference_data):
    scores, verification = reference_data / "tandem/cm_scores.txt", reference_data / "tandem/asv_scores.txt"
    done = command("evaluate", scores, scores, "--verification-scores", verification, cwd=reference_data)
    row = pd.read_csv(io.StringIO(done.stdout)).iloc[0].to_dict()
    row |= {"eer_rocch": row["eer"] / 100, "eer_nearest": row["eer_nearest"] / 100}
    expected = json.loads((reference_data / "tandem/expected.json").read_text())
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_evaluate_matches_by_utterance_and_refuses_a_missing_score(tmp_path):
    (tmp_path / "key.txt").write_text("a.wav genuine\nb.wav genuine\nc.wav spoof\nd.wav spoof\n")
    (tmp_path / "scores.txt").write_text("d 2\nc -1\nb 3\na 1\n")
    row = pd.read_csv(io.StringIO(command("evaluate", "scores.txt", "key.txt", cwd=tmp_path).stdout)).iloc[0]
    assert (row.eer, row.accuracy, row.false_alarms) == (25, 75, 1)
    (tmp_path / "scores.txt").write_text("d 2\nc -1\nb 3\n")
    assert "scores.txt" in command("evaluate", "scores.txt", "key.txt", cwd=tmp_path, ok=False).stderr


def test_evaluate_finds_the_subset_that_the_scores_cover(tmp_path):
    (tmp_path / "key.csv").write_text(
        "utterance,label,subset\na,genuine,dev\nb,spoof,dev\nc,genuine,eval\nd,spoof,eval\n"
    )
    (tmp_path / "scores.txt").write_text("a 1\nb -1\n")
    done = command("evaluate", "scores.txt", "key.csv", cwd=tmp_path)
    assert "cover dev" in done.stderr and pd.read_csv(io.StringIO(done.stdout)).accuracy.item() == 100
    (tmp_path / "scores.txt").write_text("a 1\nb -1\nc -1\nd 1\n")
    done = command("evaluate", "scores.txt", "key.csv", cwd=tmp_path)
    assert "cover eval" in done.stderr and pd.read_csv(io.StringIO(done.stdout)).accuracy.item() == 0
