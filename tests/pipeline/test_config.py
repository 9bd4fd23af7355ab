import pytest
import yaml
from snakemake.cli import parse_config

from replaycm import InputError
from replaycm.pipeline.config.merging import refuse_repeated_keys, with_typed_options
from replaycm.pipeline.run import Run


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_options_from_the_command_line_are_what_a_file_would_give():
    text = "{own: {options: {log: false, bands: [4, 2.5, -1.0e-3], edge: null, name: a b, deep: {flag: no}}}}"
    command_line = parse_config([f"features={text}"])
    assert command_line["features"]["own"]["options"]["log"] == "false"
    assert with_typed_options(command_line, command_line) == {"features": yaml.safe_load(text)}


def test_text_that_a_file_quotes_stays_text():
    config = {"features": {"own": {"options": {"word": "false", "code": "007", "log": "false"}}}}
    command_line = parse_config(["features={own: {options: {log: false, code: '007'}}}"])
    options = with_typed_options(config, command_line)["features"]["own"]["options"]
    assert options == {"word": "false", "code": "007", "log": False}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "features:\n  mfs: {width: 5}\ntrim: true\nfeatures:\n  lfs: {}\n",
            "line 4: features .* after line 1",
        ),
        ("features:\n  mfs:\n    width: 5\n    'width': 3\n", "line 4: width .* after line 3"),
        ('{"trim": true, "trim": false}', "line 1: trim"),
    ],
)
def test_a_repeated_key_is_refused_by_line(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"a\.yaml, {message}"):
        refuse_repeated_keys([tmp_path / "a.yaml"])


def test_each_experiment_is_the_config_with_its_changes():
    config = {"gmm": {"components": 4}, "custom": {"anything": [1]}}
    config["experiments"] = {"plain": None, "wide": {"gmm": {"seed": 1}, "streams": ["mfs"]}}
    plain, wide = (experiment.settings for experiment in Run(config).experiments.values())
    assert (plain.experiment, plain.gmm.seed, len(plain.streams)) == ("plain", 0, 4)
    assert (wide.experiment, wide.gmm.seed, wide.gmm.components, wide.streams) == ("wide", 1, [4], ["mfs"])


@pytest.mark.parametrize(
    ("experiments", "message"),
    [
        ({"a": {"trimm": True}}, "experiments.a: trimm: .* Did you mean trim"),
        (["a", "b"], "give each name the settings that differ"),
        ({"a": {}, "A": {}}, "A is there twice"),
    ],
)
def test_faults_in_experiments_are_named(experiments, message):
    with pytest.raises(SystemExit, match=message):
        Run({"experiments": experiments})
