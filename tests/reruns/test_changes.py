"""After each kind of change, exactly the jobs that depend on it run, and give what a cold run gives."""

import os
import shutil
from collections import Counter
from pathlib import Path

import pytest
from harness import jobs
from reruns.study import FUSION_AND_TABLES, SCREEN, SIZES, recorded_row, stream_jobs

BOTH = ("lfs", "mfcc")
HALVE_THE_FEATURE = """
_whole = extract
def extract(*arguments):
    return _whole(*arguments)[:, ::2]
"""
EVAL_TABLES = Counter({("measure", ""): 1, ("tables", ""): 1})
ONE_EVAL_SHARD = SCREEN + Counter({("decode", ""): 1, ("features", "lfs"): 1, ("scores", "lfs"): 1})
COHORTS_ALONE = {"features": 0, "train": 0, "scores": 0, "choose_model": 0}


@pytest.fixture
def lfs_study(study):
    """For changes that treat all streams alike. It halves the cost of the cold run."""
    study.config["streams"] = ["lfs"]
    study.run()
    return study


def assert_recomputes(study, expected, then=FUSION_AND_TABLES):
    before = study.scores()
    assert study.rerun() == expected + then
    assert any(before.get(name) != new for name, new in study.scores().items() if name.endswith(".txt"))
    assert study.published() == study.cold()


def correct_a_label(study, subset):
    rows = study.rows()
    next(row for row in rows if (row["subset"], row["label"]) == (subset, "spoof"))["label"] = "genuine"
    study.use_rows(rows)


def test_comments_docstrings_error_messages_and_layout_recompute_nothing(study, base):
    study.edit("features/slope.py", r'\A"""', '"""Reworded. ')
    study.append("models/gmm/training.py", "\n\n# A remark.\n")
    study.edit("pipeline/stages/tables.py", r"^(\) -> Bundle:)$", r"\1\n    # Remarked on.\n")
    study.edit("features/slope.py", "Lower it", "Make it smaller")
    study.edit("pipeline/stages/features.py", "The utterance was", "That was")
    for name in ("Snakefile", "workflow/rules/features.smk", "config.yaml"):
        study.source(name).write_text("# A remark.\n" + study.source(name).read_text())
    study.config["streams"].reverse()
    study.config["features"] = {
        "lfs": {"width": 3},
        "mfs": {"width": 5},
    }  # a default, and a stream not in use

    assert "Nothing to be done" in study.run().output
    assert study.published() == base.published()


def test_a_setting_recomputes_its_stream_and_changing_it_back_nothing(study, base):
    study.config["features"] = {"lfs": {"width": 5}}
    assert_recomputes(study, stream_jobs("lfs"))

    del study.config["features"]
    shutil.rmtree(study.folder / ".snakemake")
    assert not study.rerun()
    assert study.published() == base.published()


@pytest.mark.slow
def test_a_features_code_recomputes_its_stream(study):
    study.append("features/slope.py", HALVE_THE_FEATURE)
    assert_recomputes(study, stream_jobs("lfs"))


@pytest.mark.slow
def test_an_added_stream_runs_alone_and_is_spared_by_code_that_the_others_share(study):
    study.config["streams"].append("cqcc")
    assert_recomputes(study, stream_jobs("cqcc"))

    study.append("features/filterbank.py", HALVE_THE_FEATURE)
    assert_recomputes(study, stream_jobs(*BOTH))


@pytest.mark.slow
def test_a_users_feature_follows_the_module_that_it_imports(study, tmp_path):
    (tmp_path / "own.py").write_text(
        "from framing import WIDTH\n"
        "def extract(samples, sample_rate):\n"
        "    return abs(samples[: len(samples) // WIDTH * WIDTH].reshape(-1, WIDTH)[::8])\n"
    )
    (tmp_path / "framing.py").write_text("WIDTH = 8\n")
    study.config |= {
        "streams": ["own"],
        "features": {"own": {"type": "python", "file": str(tmp_path / "own.py")}},
    }
    study.run()

    (tmp_path / "framing.py").write_text("WIDTH = 8  # samples\n")
    assert "Nothing to be done" in study.run().output

    (tmp_path / "framing.py").write_text("WIDTH = 6\n")
    assert_recomputes(study, stream_jobs("own"))


@pytest.mark.slow
def test_gmm_settings_recompute_no_features(lfs_study):
    lfs_study.config["gmm"]["iterations"] = 2
    assert_recomputes(lfs_study, stream_jobs("lfs", features=0))


@pytest.mark.slow
def test_another_gmm_size_trains_that_size_alone(lfs_study):
    lfs_study.config["gmm"]["components"] = [2, 4]
    assert lfs_study.rerun() == stream_jobs("lfs", features=0) + FUSION_AND_TABLES
    assert lfs_study.published() == lfs_study.cold()


@pytest.mark.slow
def test_deleted_features_come_back_only_when_a_job_needs_them(study):
    shutil.rmtree(study.cache / "features")
    study.config["cohort"]["size"] = 3
    assert study.rerun() == stream_jobs(*BOTH, **COHORTS_ALONE) + FUSION_AND_TABLES

    study.config["features"] = {"lfs": {"gmm": {"seed": 1}}}
    assert_recomputes(study, stream_jobs("lfs"))


def test_a_renamed_stream_keeps_its_features_and_models(study, base):
    study.config["streams"] = ["slopes", "mfcc"]
    study.config["features"] = {"slopes": {"type": "slope", "scale": "linear", "filters": 70}}
    assert study.rerun() == FUSION_AND_TABLES
    assert study.scores()["scores/raw-slopes/eval.txt"] == base.scores()["scores/raw-lfs/eval.txt"]


def test_another_model_on_the_same_feature_extracts_nothing(study):
    study.config["streams"].append("pooled")
    study.config["features"] = {
        "pooled": {"type": "slope", "scale": "linear", "filters": 70, "model": "linear"}
    }
    assert {rule for rule, _ in jobs(study.run())} & {"decode", "features", "train"} == {"train"}
    assert study.scores()["scores/raw-pooled/eval.txt"] != study.scores()["scores/raw-lfs/eval.txt"]


@pytest.mark.slow
def test_the_cohort_size_recomputes_no_raw_scores(lfs_study):
    lfs_study.config["cohort"]["size"] = 3
    assert_recomputes(lfs_study, stream_jobs("lfs", **COHORTS_ALONE))


@pytest.mark.slow
def test_a_removed_eval_recording_recomputes_one_shard(lfs_study):
    lfs_study.use_rows(lfs_study.rows()[:-1])
    assert_recomputes(lfs_study, ONE_EVAL_SHARD, then=EVAL_TABLES)


@pytest.mark.slow
def test_an_eval_recording_added_then_replaced_by_an_older_file_recomputes_one_shard(lfs_study, tmp_path):
    added = recorded_row(tmp_path, "eval", SIZES["eval"])
    lfs_study.use_rows([*lfs_study.rows(), added])
    assert_recomputes(lfs_study, ONE_EVAL_SHARD, then=EVAL_TABLES)

    path = Path(added["path"])
    content = path.read_bytes()
    path.write_bytes(content[:-4000] + content[1000:5000])  # the same size
    os.utime(path, (1e9, 1e9))
    assert_recomputes(lfs_study, ONE_EVAL_SHARD, then=EVAL_TABLES)

    path.touch()
    assert jobs(lfs_study.run("--dry-run")) == ONE_EVAL_SHARD + EVAL_TABLES


@pytest.mark.slow
@pytest.mark.parametrize(
    ("subset", "expected"),
    [("train", stream_jobs("lfs", features=0)), ("dev", stream_jobs("lfs", features=0, train=0, scores=0))],
    ids=["train", "dev"],
)
def test_a_corrected_label_recomputes_no_features(lfs_study, subset, expected):
    correct_a_label(lfs_study, subset)
    assert_recomputes(lfs_study, expected + SCREEN)


@pytest.mark.slow
def test_a_corrected_eval_label_recomputes_only_the_tables(study, base):
    correct_a_label(study, "eval")
    assert study.rerun() == SCREEN + EVAL_TABLES
    assert study.scores() != base.scores()
    assert study.published() == study.cold()


@pytest.mark.slow
def test_a_new_version_of_a_library_recomputes_the_stages_that_use_it(study, base, tmp_path):
    def install(library):
        metadata = tmp_path / "site" / f"{library.replace('-', '_')}-99.dist-info" / "METADATA"
        metadata.parent.mkdir(parents=True)
        metadata.write_text(f"Metadata-Version: 2.1\nName: {library}\nVersion: 99\n")

    study.environment["PYTHONPATH"] = str(tmp_path / "site")
    install("scikit-learn")
    assert study.rerun() == stream_jobs(*BOTH, **COHORTS_ALONE) + FUSION_AND_TABLES
    assert study.scores() == base.scores()  # only the number is new
    assert '"scikit-learn": "99"' in (study.results / "manifest.json").read_text()

    install("h5py")  # which no list of numerical libraries would name
    assert jobs(study.run("--dry-run")) >= stream_jobs(*BOTH) + FUSION_AND_TABLES


@pytest.mark.slow
def test_a_second_experiment_computes_only_what_differs(study, base):
    first = study.config
    study.config = {**first, "experiment": "second", "features": {"mfcc": {"coefficients": 12}}}
    assert_recomputes(study, stream_jobs("mfcc"))

    study.config = first
    assert "Nothing to be done" in study.run().output
    assert study.published() == base.published()


@pytest.mark.slow
def test_forcing_a_rule_repeats_it_and_what_follows(study, base):
    assert jobs(study.run("--forcerun", "fusion")) == FUSION_AND_TABLES
    assert study.published() == base.published()
    everything = stream_jobs(*BOTH) + FUSION_AND_TABLES + SCREEN + Counter({("decode", ""): 4})
    assert jobs(study.run("--dry-run", "--forceall")) == everything


@pytest.mark.slow
def test_forcing_the_report_after_a_label_fix_extracts_no_feature(study):
    study.run(targets=[])
    correct_a_label(study, "eval")
    forced = jobs(study.run("--dry-run", "--forcerun", "report", targets=[]))
    assert forced == SCREEN + EVAL_TABLES + Counter({("report", ""): 1})


@pytest.mark.slow
def test_a_failed_screening_costs_the_other_shards_nothing(lfs_study, tmp_path):
    added = recorded_row(tmp_path, "eval", SIZES["eval"])
    whole = Path(added["path"]).read_bytes()
    Path(added["path"]).write_bytes(whole[:-4000])
    lfs_study.use_rows([*lfs_study.rows(), added])
    assert "1 of 51 recordings cannot be used" in lfs_study.run(ok=False).output

    Path(added["path"]).write_bytes(whole)
    assert lfs_study.rerun() == ONE_EVAL_SHARD + EVAL_TABLES


@pytest.mark.slow
def test_results_do_not_depend_on_cores_threads_shards_or_streaming(unstarted):
    study = unstarted
    study.config |= {"streams": ["lfs"], "shard_size": 1000}
    study.edit("models/gmm/sampling.py", r"^CHUNK_FRAMES = .*", "CHUNK_FRAMES = 50")  # several, even here
    study.environment["OPENBLAS_NUM_THREADS"] = "1"
    study.run("--cores", "1")
    expected = study.scores()

    shutil.rmtree(study.folder)
    study.config["shard_size"] = 5
    study.edit("models/gmm/__init__.py", r"^IN_MEMORY_BYTES = .*", "IN_MEMORY_BYTES = 0")
    study.environment["OPENBLAS_NUM_THREADS"] = "3"
    done = study.run("--cores", "3", "--set-threads", "train=3", "features=2", "scores=2")
    assert "threads: 3" in done.listing
    assert jobs(done)["features", "lfs"] - jobs(done)["scores", "lfs"] > 1  # shards of train
    assert study.scores() == expected
