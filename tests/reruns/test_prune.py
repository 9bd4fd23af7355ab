import shutil
from dataclasses import replace

import pytest
from harness import jobs, replaycm
from reruns.study import files_in

UNUSED = "0123456789abcdef"


def test_prune_shows_first_and_removes_only_unused_entries(study, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / f"{UNUSED}.h5").write_text("not the cache's")
    (study.cache / "linked").symlink_to(outside)
    (study.cache / "notes.txt").write_text("mine")
    (study.results / f"{UNUSED}.h5").write_text("mine")
    kept = files_in(study.folder)

    used = min((study.cache / "fusion").glob("*.h5"))
    used.with_name(f".{used.name}.0a1b2c.partial").write_text("left by a kill")
    used.with_name(f"{UNUSED}.h5").write_bytes(bytes(2_000_000))
    (study.cache / UNUSED).symlink_to(outside)
    shutil.copytree(outside, study.cache / "demo_audio" / UNUSED)
    before = files_in(study.folder)

    assert "Would free 2.0 MB" in replaycm("prune", "--dry-run", cwd=study.folder).output
    assert files_in(study.folder) == before
    assert "Freeing 2.0 MB" in replaycm("prune", cwd=study.folder).output
    assert files_in(study.folder) == kept
    assert (outside / f"{UNUSED}.h5").exists()
    assert "Nothing to prune" in replaycm("prune", cwd=study.folder).output


def test_prune_needs_a_cache(tmp_path):
    assert "no results/cache here" in replaycm("prune", cwd=tmp_path, ok=False).output


def test_prune_removes_nothing_if_it_cannot_tell_what_is_used(study):
    (study.results / "manifest.json").write_text("{")
    before = files_in(study.cache)
    assert "manifest.json is damaged" in replaycm("prune", cwd=study.folder, ok=False).output
    assert files_in(study.cache) == before


@pytest.mark.slow
def test_prune_spares_an_unfinished_experiment_and_frees_a_deleted_one(study):
    kept = files_in(study.cache)
    other = replace(study, config={**study.config, "experiment": "other", "cohort": {"size": 3}})
    other.run("--until", "cohorts")
    assert "Nothing to prune" in replaycm("prune", cwd=study.folder).output

    shutil.rmtree(other.results)
    assert "cache/cohorts" in replaycm("prune", cwd=study.folder).output
    assert files_in(study.cache) == kept
    shutil.rmtree(study.results)
    assert not jobs(study.run("--dry-run"))
