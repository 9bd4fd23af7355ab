"""Whatever is killed, and whenever, the next run gives what an undisturbed one gives."""

import os
import subprocess
from dataclasses import replace

import pytest
from harness import TINY, jobs
from reruns.study import FUSION_AND_TABLES, Study, stream_jobs

pytestmark = pytest.mark.slow


def test_a_run_killed_at_every_stage_resumes_to_the_same_result(unstarted, base, saboteur):
    for path in ("recipes/", "features/", "train/", "scores/", "cache/tables/", r"manifest\.json"):
        saboteur.spoil(unstarted.command(), "kill_all", "os.rename", path)
        assert not (unstarted.results / "eer.csv").exists()
    assert not jobs(unstarted.run())
    assert unstarted.published() == base.published()


def test_a_kill_while_publishing_never_mixes_two_configurations(study, base, saboteur):
    other = replace(study, config={**study.config, "cohort": {"size": 3}})
    other.run()
    earlier, wanted = other.scores(), base.scores()
    for event, path in [
        ("os.remove", "scores/mean"),
        ("os.rename", "scores/mean"),
        ("os.rename", r"eer\.csv"),
    ]:
        saboteur.spoil(study.command(), "kill_all", event, path)
        left = {name: content for name, content in study.scores().items() if ".partial" not in name}.items()
        assert left <= earlier.items() or left <= wanted.items()
        assert not (study.results / "eer.csv").exists()
    study.run()
    assert study.published() == base.published()


def test_only_the_jobs_that_were_running_at_a_kill_are_repeated(unstarted, base, saboteur):
    saboteur.spoil(unstarted.command("--cores", "1"), "kill_snakemake", "os.rename", "choose_model/")
    repeated = {rule for rule, _ in jobs(unstarted.run())}
    assert "choose_model" in repeated and not repeated & {"decode", "screen", "train"}
    assert unstarted.published() == base.published()


def test_a_job_that_outlives_snakemake_may_overlap_the_next_run(tmp_path, saboteur):
    study = Study(tmp_path / "demo", {**TINY, "streams": ["lfs"], "corpus": "demo", "experiment": None})
    saboteur.strike(study.command(), "kill_snakemake", "os.rename", "demo_audio/").wait()
    study.run()
    saboteur.release()

    assert not list(study.cache.rglob("*.partial"))
    assert not [log for log in study.cache.rglob("*.log") if "Error" in log.read_text()]
    assert study.published() == study.cold()


def test_a_publishing_job_that_outlives_snakemake_leaves_the_next_run_alone(study, base, saboteur):
    other = replace(study, config={**study.config, "cohort": {"size": 3}})
    saboteur.strike(other.command(), "kill_snakemake", "open", r"\.publishing\.lock").wait()
    os.link(
        next(study.folder.glob(".snakemake/replaycm/logs/*/tables.log")), log := study.folder / "orphan.log"
    )
    study.run()
    saboteur.release()

    assert "Another run has taken over" in log.read_text()
    assert study.published() == base.published()


def test_a_killed_job_is_reported_as_killed(study, saboteur):
    study.config["cohort"]["size"] = 3
    console = saboteur.spoil(study.command(), "kill_job", "os.rename", "cohorts/")
    assert "was killed" in console
    assert "memory" in console


def test_a_second_run_waits_for_the_first_and_uses_its_work(study, saboteur):
    study.config["features"] = {"lfs": {"width": 5}}
    first = saboteur.strike(study.command(), "pause", "os.rename", "features/")
    other = replace(study, config={**study.config, "experiment": "second"})
    with subprocess.Popen(
        other.command(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as second:
        waited = any("Waiting for another run" in line for line in second.stdout)
        saboteur.release()
        second.stdout.read()

    assert waited
    assert (first.returncode, second.returncode) == (0, 0)
    for process, log in zip((first, second), sorted(study.folder.glob(".snakemake/log/*"))[-2:], strict=True):
        process.folder, process.listing = study.folder, log.read_text()
    assert jobs(first) == stream_jobs("lfs") + FUSION_AND_TABLES
    assert not jobs(second)
    assert other.scores() == study.scores()


@pytest.mark.parametrize("changed", ["recording", "code"])
def test_an_edit_during_a_run_is_not_cached_under_the_old_key(study, saboteur, tmp_path, changed):
    rows = study.rows()
    recording = tmp_path / "added.wav"
    recording.write_bytes((tmp_path / rows[0]["path"]).read_bytes()[:-2] + b"\1\2")
    study.use_rows([*rows, {**rows[0], "path": recording, "subset": "eval"}])
    study.source("src")
    process = saboteur.strike(study.command(), "pause", "os.rename", r"\.planned\.json")
    if changed == "recording":
        recording.touch()
    else:
        study.append("features/slope.py", "\nEDITED = True\n")
    saboteur.release()

    assert process.returncode != 0
    assert "changed while the workflow was running" in saboteur.console


def test_a_kill_leaves_no_scratch_files_after_the_next_run(study, base, saboteur):
    study.config["cache_tests"] = False
    saboteur.spoil(study.command(), "kill_all", "os.rename", "scratch/")
    assert list((study.cache / "scratch").rglob("*.h5*"))
    assert jobs(study.run())["score_shard", ""] == 2
    assert not list((study.cache / "scratch").iterdir())
    assert study.scores() == base.scores()
