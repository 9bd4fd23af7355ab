"""The LCNN as a stream of the workflow."""

import io
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from harness import CHECKOUT, TINY, run, snakemake
from miniatures import write_corpus
from results.experiments import make, planned, run_jobs

from replaycm import InputError
from replaycm.models import lcnn
from replaycm.pipeline.keys.recipe import Recipe

NETWORK = {"crop_frames": 8, "batch": 8, "steps": 12, "round_steps": 4}
CONFIG = TINY | {
    "corpus": "own.csv",
    "streams": ["cepstrogram", "mfcc"],
    "features": {"cepstrogram": {"coefficients": 24}, "mfcc": {"model": "lcnn"}},
    "lcnn": NETWORK,
}
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from replaycm.cli import main; sys.exit(main())"


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_corpus(tmp_path)


@pytest.mark.neural
@pytest.mark.parametrize("system", ["logistic-cepstrogram+mfcc", "dlfs-cepstrogram+mfcc"])
def test_its_detector_reproduces_the_workflows_scores_without_pytorch(tmp_path, system):
    tables, detector = run_jobs(CONFIG | {"select": system}, "tables", "detector")
    (tmp_path / "d.h5").write_bytes(detector.files["detector.h5"])
    rows = pd.read_csv(io.BytesIO(tables.files["inputs.csv"])).query("subset == 'eval'")
    command = [sys.executable, "-c", WITHOUT_TORCH, "score", "d.h5", *rows.path]
    found = pd.read_csv(io.StringIO(run(command, cwd=tmp_path, PYTHONPATH=str(CHECKOUT / "src")).stdout))

    def in_workflow(name):
        return np.loadtxt(io.BytesIO(tables.files[f"scores/{name}/eval.txt"]), usecols=1)

    for stream in CONFIG["streams"]:
        assert np.ptp(found[f"score_{stream}"]) > 0
        np.testing.assert_allclose(found[f"score_{stream}"], in_workflow(f"raw-{stream}"), atol=1e-4)
    assert abs(np.corrcoef(found.score, in_workflow(system))[0, 1]) == pytest.approx(1, abs=1e-4)


@pytest.mark.neural
def test_a_killed_training_resumes_to_the_same_weights(capsys):
    config = CONFIG | {"lcnn": NETWORK | {"steps": 40, "patience": 10}}
    experiment, rules = planned(config)
    (model,) = map(Path, rules.candidate_paths(experiment, experiment.streams["mfcc"]))
    unbroken, checkpoint = make(model).read_bytes(), model.with_suffix(".checkpoint")
    model.unlink()

    recipe = Recipe.read(model.stem)
    flags = recipe.input | {name: [text] for name, text in recipe.params.items()} | {"output": [str(model)]}
    words = [word for name, values in flags.items() for word in (f"--{name}", *values)]
    with subprocess.Popen([sys.executable, "-m", "replaycm.pipeline.stages", "train", *words]) as job:
        while not checkpoint.exists():
            assert job.poll() is None
            time.sleep(0.002)
        job.kill()
    assert not model.exists()

    capsys.readouterr()
    assert make(model).read_bytes() == unbroken
    assert capsys.readouterr().out.startswith("Resuming after step") and not checkpoint.exists()


@pytest.mark.neural
def test_only_a_network_on_a_gpu_asks_for_one(tmp_path):
    config = CONFIG | {"features": {"cepstrogram": {"lcnn": {"device": "cuda"}}}}
    listing = snakemake(tmp_path, config, "--dry-run").output
    asked = [job.count("gpu=1") for job in listing.split("rule ") if job.startswith("train:")]
    assert sorted(asked) == [0, 1]


@pytest.mark.neural
def test_asking_for_a_gpu_that_is_not_there_names_the_setting(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(InputError, match=r"lcnn\.device: .* finds no GPU"):
        run_jobs(CONFIG | {"lcnn": {"device": "cuda"}}, "tables")


def test_without_pytorch_it_is_refused_before_any_job(tmp_path, monkeypatch):
    if find_spec("torch"):
        monkeypatch.setattr(lcnn, "find_spec", lambda name: None)
    with pytest.raises(SystemExit, match=r"features\.cepstrogram\.model: .*pip install 'replaycm\[neural\]'"):
        planned(CONFIG)
    assert planned(CONFIG | {"streams": ["lfs"]})[0].streams.keys() == {"lfs"}
    assert not (tmp_path / "results/cache").exists()
