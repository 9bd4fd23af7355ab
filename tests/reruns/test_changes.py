"""After each kind of change, exactly the jobs that depend on it run, and give what a cold run gives."""

import os
import shutil
from collections import Counter
from pathlib import Path

import pytest
from harness import jobs
from reruns.study import CORPUS, FUSION_AND_TABLES, SIZES, recorded_row, stream_jobs

BOTH = ("lfs", "mfcc")
HALVE_THE_FEATURE = """
_whole = extract
def extract(*arguments):
    return _whole(*arguments)[:, ::2]
"""
ONE_EVAL_SHARD = stream_jobs("lfs", features=1, gmms=0, scores=1) + CORPUS + Counter({("check", ""): 1})


@pytest.fixture
def lfs_study(study):
    """For changes that treat all streams alike. It halves the cost of the cold run."""
    study.config["streams"] = ["lfs"]
    return study


def assert_recomputes(study, expected):
    before = study.scores()
    assert study.rerun() == expected + FUSION_AND_TABLES
    assert any(before.get(name) != new for name, new in study.scores().items() if name.endswith(".txt"))
    assert study.published() == study.cold()


def correct_a_label(study, subset):
    rows = study.rows()
    next(row for row in rows if (row["subset"], row["label"]) == (subset, "spoof"))["label"] = "genuine"
    study.use_rows(rows)


def test_comments_docstrings_and_layout_recompute_nothing(study, base):
    study.edit("features/slope.py", r'\A"""', '"""Reworded. ')
    study.append("models/gmm/training.py", "\n\n# A remark.\n")
    study.edit("pipeline/jobs/tables.py", r"^(def run\(.*:)$", r'\1\n    """Documented."""\n')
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
def test_another_gmm_size_trains_that_size_alone_even_if_the_features_were_deleted(lfs_study):
    shutil.rmtree(lfs_study.cache / "features")
    lfs_study.config["gmm"]["components"] = [2, 4]
    assert lfs_study.rerun() == stream_jobs("lfs") + Counter({("choose_size", "lfs"): 1}) + FUSION_AND_TABLES
    assert lfs_study.published() == lfs_study.cold()


@pytest.mark.slow
def test_the_cohort_size_recomputes_no_raw_scores(lfs_study):
    lfs_study.config["cohort"]["size"] = 3
    assert_recomputes(lfs_study, stream_jobs("lfs", features=0, gmms=0, scores=0))


@pytest.mark.slow
def test_a_removed_eval_recording_recomputes_one_shard(lfs_study):
    lfs_study.use_rows(lfs_study.rows()[:-1])
    assert_recomputes(lfs_study, ONE_EVAL_SHARD)


@pytest.mark.slow
def test_an_eval_recording_added_then_replaced_by_an_older_file_recomputes_one_shard(lfs_study, tmp_path):
    added = recorded_row(tmp_path, "eval", SIZES["eval"])
    lfs_study.use_rows([*lfs_study.rows(), added])
    assert_recomputes(lfs_study, ONE_EVAL_SHARD)

    path = Path(added["path"])
    content = path.read_bytes()
    path.write_bytes(content[:-4000] + content[1000:5000])  # the same size
    os.utime(path, (1e9, 1e9))
    assert_recomputes(lfs_study, ONE_EVAL_SHARD)

    path.touch()
    assert jobs(lfs_study.run("--dry-run")) == ONE_EVAL_SHARD + FUSION_AND_TABLES


@pytest.mark.slow
@pytest.mark.parametrize(
    ("subset", "expected"),
    [("train", stream_jobs("lfs", features=0)), ("dev", stream_jobs("lfs", features=0, gmms=0, scores=0))],
    ids=["train", "dev"],
)
def test_a_corrected_label_recomputes_no_features(lfs_study, subset, expected):
    correct_a_label(lfs_study, subset)
    assert_recomputes(lfs_study, expected + CORPUS)


@pytest.mark.slow
def test_a_corrected_eval_label_recomputes_only_the_tables(study, base):
    correct_a_label(study, "eval")
    assert study.rerun() == CORPUS + Counter({("tables", ""): 1})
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
    assert study.rerun() == stream_jobs(*BOTH, features=0, gmms=0, scores=0) + FUSION_AND_TABLES
    assert study.scores() == base.scores()  # only the number is new
    assert '"scikit-learn": "99"' in (study.results / "manifest.json").read_text()

    install("miniaudio")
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
    everything = stream_jobs(*BOTH) + FUSION_AND_TABLES + CORPUS + Counter({("check", ""): 4})
    assert jobs(study.run("--dry-run", "--forceall")) == everything


@pytest.mark.slow
def test_results_do_not_depend_on_cores_threads_shards_or_streaming(unstarted):
    study = unstarted
    study.config |= {"streams": ["lfs"], "shard_size": 1000}
    study.edit("models/gmm/training.py", r"^CHUNK_FRAMES = .*", "CHUNK_FRAMES = 50")  # several, even here
    study.environment["OPENBLAS_NUM_THREADS"] = "1"
    study.run("--cores", "1")
    expected = study.scores()

    shutil.rmtree(study.folder)
    study.config["shard_size"] = 5
    study.edit("pipeline/jobs/gmms.py", r"^IN_MEMORY_BYTES = .*", "IN_MEMORY_BYTES = 0")
    study.environment["OPENBLAS_NUM_THREADS"] = "3"
    done = study.run("--cores", "3", "--set-threads", "gmms=3", "features=2", "scores=2")
    assert "threads: 3" in done.output
    assert jobs(done)["features", "lfs"] - jobs(done)["scores", "lfs"] > 1  # shards of train
    assert study.scores() == expected
