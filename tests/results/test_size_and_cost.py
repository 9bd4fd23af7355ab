import wave
from types import SimpleNamespace

import pytest
from results.experiments import RATE, Made, audio_config, score_config, trials

from replaycm.results.model_cost import ModelCost


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A GMM on frames, a perceptron on one vector, and another tool's scores under the name of a model."""
    folder, rows = tmp_path_factory.mktemp("costs"), trials(train=12, dev=24, eval=12)
    features = score_config(folder, rows, {"lcnn": lambda row: 1})["features"]
    features["colour"] = {"model": "mlp", "mlp": {"layers": 4, "steps": 25}}
    config = audio_config(folder, rows, lambda row: 0.05) | {"shard_size": 10, "select": "mean-colour+lfs"}
    return Made(folder, config | {"streams": ["lfs", "colour", "lcnn"], "features": features})


@pytest.fixture(scope="module")
def table(made):
    return {row["system"]: row for row in made.rows("tables/size_and_cost.csv")}


def test_it_has_the_best_dlfs_the_selected_system_and_each_stream_with_their_eers(made, table):
    best_dlfs = made.rows("tables/table3_dlfs.csv")[0]["system"]
    assert list(table)[:2] == [best_dlfs, "mean-colour+lfs"]
    assert sorted(list(table)[2:]) == ["raw-colour", "raw-lcnn", "raw-lfs"]
    eers = {(row["system"], row["subset"]): row["eer"] for row in made.rows("eer.csv")}
    for system, row in table.items():
        assert (row["dev_eer"], row["eval_eer"]) == (eers[system, "dev"], eers[system, "eval"])


def test_sizes_and_costs_are_those_worked_out_from_the_recordings(made, table):
    lengths = []
    for path in made.folder.glob("dev*.wav"):
        with wave.open(str(path)) as file:
            lengths.append(file.getnframes())
    seconds, frames = sum(lengths) / RATE, sum(1 + (length - 400) // 160 for length in lengths)
    gmm, mlp = (2 * (1 + 2 * 69), frames * 2 * (1 + 2 * 69)), (65 * 4 + 5, 24 * (64 * 4 + 4))
    expected = {"raw-lfs": gmm, "raw-colour": mlp, "mean-colour+lfs": (gmm[0] + mlp[0], gmm[1] + mlp[1])}
    for system, (parameters, multiply_adds) in expected.items():
        assert int(table[system]["parameters"]) == parameters
        assert int(table[system]["multiply_adds_a_second"]) == round(multiply_adds / seconds)
    assert table["mean-colour+lfs"]["model"] == "gmm, mlp"
    assert "Feature extraction is left out" in made.text("systems")


def test_a_score_file_is_of_unknown_size(made, table):
    for system, row in table.items():
        assert (row["parameters"] == row["multiply_adds_a_second"] == "") == ("lcnn" in system)
    lines = made.files["tables/size_and_cost.tex"].decode().splitlines()
    (line,) = (line for line in lines if line.startswith("raw-lcnn &") and "score file" in line)
    assert "& unknown & unknown" in line


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (SimpleNamespace(), (None, None)),
        (SimpleNamespace(parameters=7), (7, None)),
        (SimpleNamespace(parameters=lambda: [], multiply_adds=lambda frames: frames**2), (None, 13)),
    ],
)
def test_a_users_model_may_lack_either_figure(model, expected):
    assert ModelCost.of("own", model, [2, 3]) == ModelCost("own", *expected)
