"""cache_tests: false, and the estimate of a run's disk space."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from results.experiments import RATE, audio_config, make, planned, run_jobs, trials, write_table

from replaycm import InputError
from replaycm.pipeline.planning.disk import demands
from replaycm.pipeline.scratch import SCRATCH
from replaycm.pipeline.shard_files import ShardFile
from replaycm.pipeline.stages import score_shard

UNCACHED = {"cache_tests": False}


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other").mkdir()
    other = [row | {"utterance": f"other-{row['utterance']}"} for row in trials(eval=6)]
    tests = {"other": audio_config(tmp_path / "other", other, lambda row: 0.1)["corpus"]}
    own = audio_config(tmp_path, trials(train=10, dev=10, eval=16), lambda row: 0.05)
    return own | {"tests": tests, "shard_size": 6, "streams": ["lfs", "colour"]}


def cached_ids():
    shards = (
        ShardFile(path) for stage in ("decode", "stress", "replay", "features") for path in files_of(stage)
    )
    return {name for shard in shards for name in shard.ids}


def files_of(stage):
    return list(Path("results/cache", stage).glob("*.h5"))


def test_the_results_are_the_same_and_nothing_of_a_test_set_is_kept(config):
    config |= {"stress": ["noise-20db"], "simulate_replay": {"kinds": ["phone"]}, "streams": ["colour"]}
    config |= {"augment": {"copies": 1}, "shard_size": 10}
    uncached = run_jobs(config | UNCACHED, "tables", "report")
    assert {name[:3] for name in cached_ids()} == {"tra", "dev"} and not list(SCRATCH.iterdir())
    assert run_jobs(config, "tables", "report") == uncached
    assert {name[:3] for name in cached_ids()} == {"tra", "dev", "eva", "oth"}


def test_with_folds_eval_is_cached_since_other_folds_train_on_it(config):
    config |= {"folds": 3, "fold": 0, "streams": ["colour"], "stress": ["noise-20db"]}
    run_jobs(config | UNCACHED, "tables")
    assert len(cached_ids()) == 36 and not files_of("stress")
    assert files_of("score_shard") and not any(name.startswith("other") for name in cached_ids())


def test_each_stream_gets_its_own_scores_beside_a_score_file(config):
    rng, files = np.random.default_rng(0), {}
    for subset, prefix, size in (("dev", "dev", 10), ("eval", "eval", 16), ("other", "other-eval", 6)):
        files[subset] = f"{subset}.txt"
        Path(files[subset]).write_text(
            "".join(f"{prefix}{n:04d} {rng.random() - n % 2}\n" for n in range(size))
        )
    features = {"given": {"type": "scores", "tests": {"other": files.pop("other")}, **files}}
    config |= {"features": features, "streams": ["colour", "given", "lfs"]}
    assert run_jobs(config | UNCACHED, "tables") == run_jobs(config, "tables")


def test_a_job_holds_one_streams_features_at_a_time_and_clears_what_a_kill_left(config, monkeypatch):
    experiment, rules = planned(config | UNCACHED)
    path = Path(rules.scored_shard_path(experiment, experiment.test_sets[0].shards[0]))
    (left := SCRATCH / f".{path.stem}.0123.partial").mkdir(parents=True)
    (others := SCRATCH / ".0123456789abcdef.0123.partial").mkdir()
    run_job, held = score_shard.run_job, []

    def watched(stage, recipe, output, moved):
        run_job(stage, recipe, output, moved=moved)
        held.append([Path(step).parent.name for step, place in moved.items() if place.exists()])

    monkeypatch.setattr(score_shard, "run_job", watched)
    make(path)
    assert held[-1] == ["audit", "scores", "features", "scores"]
    assert not left.exists() and list(SCRATCH.iterdir()) == [others]
    experiment, rules = planned(config)
    rules.RUN.lock()
    assert not others.exists()


def test_bad_recordings_of_a_test_set_are_all_listed_and_those_of_train_before_training(config):
    for name in ("eval0001.wav", "eval0014.wav"):
        Path(name).write_bytes(b"no audio")
    with pytest.raises(InputError, match=r"(?s)2 of 36 recordings cannot be used.*eval0001.*eval0014"):
        run_jobs(config | UNCACHED, "tables")
    shutil.rmtree("results/cache/train")
    Path("train0003.wav").write_bytes(b"no audio")
    experiment, rules = planned(config | UNCACHED)
    recipes = rules.JOBS.behind(rules.screened_paths(experiment)[:1])
    (early,) = (path for recipe in recipes.values() if recipe for path in recipe.input.get("after", []))
    with pytest.raises(InputError, match="train0003"):
        make(early)
    assert not files_of("train")


def mixed_corpus(folder):
    """FLAC, WAV, and WAV of four channels at 48 kHz, each with a pause of a third of its length."""
    rng, rows = np.random.default_rng(0), trials(train=30, dev=10)
    for place, row in enumerate(rows):
        suffix, rate, channels = ((".flac", RATE, 1), (".wav", RATE, 1), (".wav", 48000, 4))[place % 3]
        samples = rng.normal(0, 0.1, (int(rate * rng.uniform(2, 6)), channels))
        samples[: len(samples) // 3] *= 1e-3
        row["path"] = row["utterance"] + suffix
        soundfile.write(folder / row["path"], samples, rate)
    return write_table(folder, rows)


def test_the_estimate_is_near_the_truth_and_counts_only_what_is_missing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text("def extract(samples, rate):\n    print()\n    return samples[::2, None]\n")
    features = {"own": {"type": "python", "file": "own.py"}}
    experiment, rules = planned(
        {"corpus": mixed_corpus(tmp_path), "trim": True, "streams": ["mfs", "own"], "features": features}
    )
    (shard,) = experiment.train.shards
    paths = [rules.features_path(experiment, stream, shard) for stream in experiment.streams.values()]
    for path in (rules.audio_path(experiment, shard), *paths):
        (demand,) = demands(rules.JOBS, [path], at_once=1)
        assert demand.needed == pytest.approx(make(path).stat().st_size, rel=0.08)
        assert demands(rules.JOBS, [path], at_once=1) == []


def test_scratch_space_counts_for_the_jobs_in_flight_and_too_little_stops_a_run(config, monkeypatch):
    def check(config, cores, free):
        experiment, rules = planned(config)
        outputs = rules.scored_shard_paths(experiment, experiment.test_sets[0].shards)
        monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free))
        dag = SimpleNamespace(needrun_jobs=lambda exclude_finished: [SimpleNamespace(output=outputs)])
        limits = SimpleNamespace(cores=cores, nodes=None)
        return rules.RUN.check_disk(SimpleNamespace(dag=dag, resource_settings=limits))

    config |= UNCACHED | {"shard_size": 2}
    (said,) = check(config, cores=1, free=5e5)
    assert said.startswith("This run needs about 0.") and said.endswith("which has 0.5 MB free.")
    with pytest.raises(SystemExit, match=r"replaycm prune.*fewer jobs at once.*check_disk: false"):
        check(config, cores=4, free=5e5)
    assert len(check(config | {"check_disk": False}, cores=4, free=5e5)) == 1
