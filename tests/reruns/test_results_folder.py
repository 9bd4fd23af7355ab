"""results/NAME holds one configuration, and whatever the user put there."""

import json
import os
import shutil

import numpy as np
import pytest
import yaml
from harness import jobs
from reruns.study import FUSION_AND_TABLES

from replaycm.pipeline.run import Run
from replaycm.support import records

USERS_FILES = {"notes.txt": b"mine", "tables/mine.csv": b"a,b", "scores/my-system/dev.txt": b"x 1.0"}


def add_users_files(study):
    for name, content in USERS_FILES.items():
        (study.results / name).parent.mkdir(exist_ok=True)
        (study.results / name).write_bytes(content)


def test_an_earlier_configuration_goes_and_the_users_files_stay(study, base):
    add_users_files(study)
    os.utime(study.results / "eer.csv", (4e9, 4e9))  # as a clock that is ahead leaves it
    study.config["streams"] = ["lfs"]
    assert jobs(study.run()) == FUSION_AND_TABLES
    assert not list(study.results.rglob("*mfcc*"))
    assert not [name for name, content in study.scores().items() if b"mfcc" in content]

    shutil.rmtree(study.folder / ".snakemake")  # so that only the manifest tells that the results are stale
    study.config["streams"] = base.config["streams"]
    assert not jobs(study.run())
    assert study.published() == base.published() | USERS_FILES


@pytest.mark.parametrize(
    "name", ["scores/raw-lfs/eval.txt", "eer.csv", "scores/raw-mfs/dev.txt", "report.html"]
)
def test_a_file_that_the_workflow_did_not_write_is_never_replaced(study, name):
    (study.results / name).parent.mkdir(exist_ok=True)
    (study.results / name).write_text("mine")
    before = study.published()
    study.config["streams"].append("mfs")
    done = study.run(ok=False)
    assert "did not write them, or they were edited since; move or delete them" in done.output
    assert name in done.output and not jobs(done)
    assert study.published() == before


@pytest.mark.slow
def test_an_edited_result_outlasts_its_configuration(study):
    (edited := study.results / "scores/raw-mfcc/eval.txt").write_text("mine")
    study.config["streams"] = ["lfs"]
    study.run()
    assert list(study.results.glob("scores/*mfcc*/*")) == [edited] and edited.read_text() == "mine"


def test_a_result_that_serves_as_a_score_stream_is_not_replaced(study):
    files = {subset: str(study.results / f"scores/raw-mfcc/{subset}.txt") for subset in ("dev", "eval")}
    study.config |= {"streams": ["lfs", "old"], "features": {"old": {"type": "scores", **files}}}
    assert "is an earlier result in" in study.run(ok=False).output


def test_a_folder_of_release_0_1_0_is_taken_over_unless_it_was_edited(study, base):
    manifest = json.loads((study.results / "manifest.json").read_text())
    (names,) = manifest["files"].values()
    arrays = {name: np.fromfile(study.results / name, np.uint8) for name in names}
    (study.cache / "tables/old.h5").write_bytes(records.to_bytes(records.Record({}, arrays)))
    manifest |= {"key": "0" * 16, "files": {"results/cache/tables/old.h5": names}}
    del manifest["sha256"]
    (study.results / "manifest.json").write_text(json.dumps(manifest))

    (edited := study.results / "scores/raw-lfs/eval.txt").write_text("mine")
    assert "raw-lfs/eval.txt" in study.run(ok=False).output and edited.read_text() == "mine"
    edited.unlink()
    assert not jobs(study.run())
    assert study.published() == base.published()


@pytest.mark.slow
def test_going_back_to_an_earlier_band_edge_brings_back_its_results(study, base):
    study.config |= {"streams": ["lfs"], "band_edge_hz": 6000}
    study.run()
    study.config = base.config
    assert not jobs(study.run())
    assert study.published() == base.published()


@pytest.mark.slow
def test_a_label_fix_reaches_a_score_file_that_is_asked_for_alone(study):
    name, rows = "scores/raw-lfs/eval.txt", study.rows()
    before = study.published()[name]
    rows[0]["label"] = {"genuine": "spoof", "spoof": "genuine"}[rows[0]["label"]]
    study.use_rows(rows)
    study.run(targets=[name])
    assert study.published()[name] != before


def test_a_result_of_the_same_run_is_refused_as_a_score_stream(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old = {"type": "scores", "dev": "results/a/scores/raw-lfs/dev.txt"}
    with pytest.raises(SystemExit, match=r"features\.old: .* is a result of a, which this run may change"):
        Run({"experiments": {"a": {}, "b": {"streams": ["old"], "features": {"old": old}}}})


@pytest.mark.slow
def test_the_default_target_restores_what_is_missing_and_a_direct_one_leaves_nothing_older(study):
    study.run(targets=[])
    complete = study.published()
    assert {"report.html", "detector.h5", "eer.csv", "inputs.csv", "settings.yaml"} <= complete.keys()
    assert "Nothing to be done" in study.run(targets=[]).output

    (study.results / "scores/raw-lfs/eval.txt").unlink()
    assert not jobs(study.run(targets=[]))
    assert study.published() == complete

    study.config["cohort"]["size"] = 3
    study.run()
    assert not {"report.html", "detector.h5"} & study.published().keys()

    study.config["cohort"]["size"] = 4
    assert not jobs(study.run(targets=["eer.csv", "detector.h5", "report.html"]))
    unordered = {"manifest.json": b""}  # it lists the files as they were asked for
    assert study.published() | unordered == complete | unordered


@pytest.mark.slow
def test_a_score_file_on_request_follows_its_code_and_settings(study, base):
    name = "scores/dlfs-lfs+mfcc/eval.txt"
    expected = base.published()[name]
    assert study.rerun(targets=[name]) == {("system_scores", ""): 1}
    assert study.scores() == base.scores()

    study.append(
        "pipeline/stages/system_scores.py",
        "\n_Bundle = Bundle\nBundle = lambda files: _Bundle(dict.fromkeys(files, b'other'))\n",
    )
    study.run(targets=[name])
    assert study.published()[name] != expected

    study.checkout = base.checkout
    assert not jobs(study.run(targets=[name]))
    assert study.scores() == {name: expected}

    study.config["cohort"]["size"] = 3
    study.run(targets=[name])
    assert study.scores().keys() == {name}
    assert study.scores()[name] != expected


@pytest.mark.slow
def test_a_run_that_stops_early_does_not_print_the_earlier_figures(study):
    study.config["cohort"]["size"] = 3
    output = study.run("--until", "cohorts").output
    assert "was not updated" in output
    assert "EER" not in output


def test_an_experiment_records_its_settings_libraries_and_inputs(base):
    settings = yaml.safe_load((base.results / "settings.yaml").read_text())
    assert settings["gmm"] == {"components": [4], "iterations": 3, "seed": 0}
    assert {"numpy", "h5py"} <= json.loads((base.results / "manifest.json").read_text())["libraries"].keys()
    inputs = (base.results / "inputs.csv").read_text()
    assert all(row["path"] in inputs for row in base.rows())


@pytest.mark.slow
def test_the_recorded_settings_describe_the_same_experiment(study):
    study.config = yaml.safe_load((study.results / "settings.yaml").read_text())
    assert "Nothing to be done" in study.run().output


def test_a_derived_name_is_not_reused_for_another_corpus(study):
    shutil.move(study.results, study.folder / "results" / "corpus")
    study.config["experiment"] = None
    before = study.published()
    study.use_rows(study.rows())

    output = study.run(ok=False).output
    assert "holds the results of another corpus" in output
    assert "experiment=NAME" in output
    assert study.published() == before
