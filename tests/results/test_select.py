"""The setting `select`, from the config to the report and the detector."""

from contextlib import chdir

import pytest
from results.experiments import Made, audio_config, planned, run_jobs, score_config, trials
from results.test_page import figure_texts, selected

from replaycm import Detector, InputError, read_audio
from replaycm.pipeline.keys.recipe import Recipe
from replaycm.pipeline.planning.experiment import Experiment

STREAMS = {"streams": ["lfs", "mfs", "My-Net"], "features": {"My-Net": {"type": "echo"}}}


@pytest.mark.parametrize(
    ("text", "name"),
    [("DLFS-mfs + LFS", "dlfs-lfs+mfs"), ("raw-my-net", "raw-My-Net"), ("null", None)],
)
def test_order_and_case_do_not_matter(text, name):
    assert Experiment(STREAMS | {"select": text}).resolved()["select"] == name


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("mfs", "raw-mfs"),
        ("My-Net", "raw-My-Net"),
        ("mfs+lfs", "logistic-lfs+mfs"),
        ("dlfs", "dlfs-My-Net+lfs+mfs"),
        ("dfls-lfs+mfss", "dlfs-lfs+mfs"),
        ("cohorts-lfs", "cohort-lfs"),
        ("dlfs-mfs", "raw-mfs"),
        ("mean-mfs+mfs", "raw-mfs"),
        ("raw-lfs+mfs", "logistic-lfs+mfs"),
        ("dlfs-cqcc+lfs+mfs", "dlfs-lfs+mfs"),
        ("", "logistic-My-Net+lfs+mfs"),
    ],
)
def test_a_system_that_cannot_exist_is_refused_with_one_that_does(text, meant):
    with pytest.raises(InputError, match=r"^select: there is no system") as refusal:
        Experiment(STREAMS | {"select": text})
    assert f"Did you mean {meant}?" in str(refusal.value)


def test_the_results_do_not_say_that_dev_chose_it(tmp_path):
    config = score_config(tmp_path, trials(dev=60, eval=60), {"good": lambda row: 3, "poor": lambda row: 0})
    made = Made(tmp_path, config | {"select": "cohort-poor"})
    assert selected(made)["system"] == "cohort-poor"
    assert selected(made)["eer_low"]
    assert made.text("verdict").startswith("System named in the settings cohort-poor ")
    assert "Dev would have chosen logistic-good+poor" in made.closing_table
    texts = [
        made.page,
        made.closing_table,
        str(figure_texts(made)),
        made.files["tables/contenders.tex"].decode(),
    ]
    for text in texts:
        assert "named in the settings" in text
        assert "selected on dev" not in text and "Dev alone" not in text


def test_a_fusion_off_the_greedy_path_is_fitted(tmp_path):
    gaps = {f"s{number}": lambda row, number=number: number / 4 for number in range(7)}
    config = score_config(tmp_path, trials(dev=60), gaps)
    with chdir(tmp_path):
        (usual,), (named,) = (
            run_jobs(config | {"select": name}, "tables") for name in (None, "logistic-s0+s1")
        )
    assert b"logistic-s0+s1," not in usual.files["eer.csv"]
    assert "scores/logistic-s0+s1/dev.txt" in named.files


def test_it_becomes_the_detector_and_nothing_before_fusion_runs_again(tmp_path):
    config = audio_config(tmp_path, trials(train=12, dev=12, eval=4), lambda row: 0.05)
    config |= {"streams": ["lfs", "net"], "features": {"net": {"type": "colour", "model": "mlp"}}}
    config["mlp"] = {"layers": 4, "steps": 25}

    def jobs(settings):
        experiment, rules = planned(settings)
        ends = [getattr(rules, f"{stage}_path")(experiment) for stage in ("tables", "report", "detector")]
        inputs = [Recipe.read(key).input for key, recipe in rules.JOBS.behind(ends).items() if recipe]
        return {*ends, *(path for named in inputs for paths in named.values() for path in paths)}

    with chdir(tmp_path):
        anew = jobs(config | {"select": "raw-net"}) - jobs(config)
        tables, bundle = run_jobs(config | {"select": "raw-net"}, "tables", "detector")
    assert {path.split("/")[2] for path in anew} == {"fusion", "measure", "tables", "report", "detector"}
    (tmp_path / "detector.h5").write_bytes(bundle.files["detector.h5"])
    verdict = Detector.load(tmp_path / "detector.h5").assess(read_audio(tmp_path / "eval0000.wav"))
    name, score = tables.files["scores/raw-net/eval.txt"].split()[:2]
    assert (name, verdict.streams) == (b"eval0000", {"net": float(score)})
