"""Further test sets, stress conditions and augmentation."""

import io
import shutil

import numpy as np
import oracles
import pandas as pd
import pytest
import soundfile
import soxr
from harness import TINY, replaycm
from miniatures import write_corpus
from results.experiments import Made, make, planned, run_jobs, score_config, trials, write_table

from replaycm import Detector, InputError, read_audio
from replaycm.acoustics.stress import stressed
from replaycm.corpus.demo.roles import role_of, utterance_id
from replaycm.corpus.demo.synthesis import synthesise
from replaycm.pipeline.audio_shards import AudioShard
from replaycm.pipeline.cache import load
from replaycm.pipeline.keys.recipe import Recipe
from replaycm.pipeline.lists import Labels

OWN = TINY | {"corpus": "own.csv"}


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_corpus(tmp_path)


def write_other(folder, labels=None):
    """Sixteen recordings, half of them stored at 48 kHz, with the ids that the experiment's own eval has."""
    folder.mkdir(exist_ok=True)
    rows = []
    for index in range(16):
        name, rate = utterance_id("eval", index), (16000, 48000)[index % 2]
        if not (path := folder / f"{name}.wav").exists():
            soundfile.write(
                path,
                soxr.resample(synthesise(name, seed=5, seconds=0.6, sample_rate=16000), 16000, rate),
                rate,
            )
        rows.append(
            {
                "path": path.name,
                "label": labels[index] if labels else "spoof" if role_of(name).replay else "genuine",
            }
        )
    return write_table(folder, rows), np.array([row["label"] for row in rows])


def scores_in(files, system, subset):
    return np.array([float(line.split()[1]) for line in files[f"scores/{system}/{subset}.txt"].splitlines()])


def eer_rows(files):
    return pd.read_csv(io.BytesIO(files["eer.csv"])).set_index(["system", "subset"])


def detector_of(bundle, folder):
    (folder / "d.h5").write_bytes(bundle.files["detector.h5"])
    return Detector.load(folder / "d.h5")


def cached(folder):
    return {path.relative_to(folder / "results/cache") for path in folder.glob("results/cache/*/*.h5")}


def test_a_test_set_is_measured_decides_nothing_and_recomputes_nothing_else(tmp_path):
    alone, detector = run_jobs(OWN, "tables", "detector")
    before = cached(tmp_path)
    corpus, labels = write_other(tmp_path / "other")
    tested, same = run_jobs(OWN | {"tests": {"other": corpus}}, "tables", "detector")
    new = sorted(str(path.parent) for path in cached(tmp_path) - before)
    assert new == ["decode", "features", "features", "measure", "scores", "scores", "screen", "tables"]
    assert same == detector and all(
        tested.files[name] == alone.files[name] for name in alone.files if "scores/" in name
    )

    rows, system = eer_rows(tested.files), "logistic-lfs+mfcc"
    scores, genuine = scores_in(tested.files, "raw-lfs", "other"), labels == "genuine"
    assert rows.eer["raw-lfs", "other"] == pytest.approx(
        100 * oracles.hull_eer(scores[genuine], scores[~genuine]), abs=0.01
    )
    assert set(rows.xs("other", level="subset").index) == set(rows.xs("dev", level="subset").index)

    for relabelled in (list(labels[::-1]), ["genuine"] * 16, [""] * 16):
        write_other(tmp_path / "other", relabelled)
        for path in cached(tmp_path) - before:  # so that equal results are not the cache's doing
            (tmp_path / "results/cache" / path).unlink()
        again, same = run_jobs(OWN | {"tests": {"other": corpus}}, "tables", "detector")
        assert (
            same == detector and eer_rows(again.files).selected[system, "dev"] == rows.selected[system, "dev"]
        )
        assert all(
            again.files[name] == content for name, content in tested.files.items() if "scores/" in name
        )
    assert "other" not in eer_rows(again.files).index.get_level_values("subset")
    assert "other has no labels" in again.summary


@pytest.mark.parametrize("changes", [{}, {"level": True, "band_edge_hz": 7000, "augment": {"copies": 1}}])
def test_the_detector_reproduces_the_scores_and_errors_of_a_test_set_and_of_stress(tmp_path, table, changes):
    corpus, labels = write_other(tmp_path / "other")
    config = OWN | changes | {"tests": {"other": corpus}, "stress": ["resample-8000hz"]}
    made = Made(tmp_path, config)
    detector = detector_of(*run_jobs(config, "detector"), tmp_path)
    own = table[table.subset == "eval"]
    audio = {
        "other": [read_audio(path) for path in sorted(tmp_path.glob("other/*.wav"))],
        "eval+resample-8000hz": [
            stressed("resample-8000hz", name, read_audio(path), 16000)
            for name, path in zip(own.utterance, own.path, strict=True)
        ],
    }
    beyond = {row["subset"]: row for row in made.rows("tables/beyond_the_corpus.csv")}
    for subset, genuine in (
        ("other", labels == "genuine"),
        ("eval+resample-8000hz", (own.label == "genuine").to_numpy()),
    ):
        verdicts = [detector.assess(samples) for samples in audio[subset]]
        scores, decisions = (np.array(column) for column in list(zip(*verdicts, strict=True))[:2])
        expected = detector.stored.calibration(scores_in(made.tables, detector.system.name, subset))
        np.testing.assert_allclose(scores, expected, atol=1e-9)
        figures = {
            "miss_rate": np.mean(scores[genuine] <= detector.threshold),
            "false_alarm_rate": np.mean(scores[~genuine] > detector.threshold),
            "unsure": np.mean(decisions == "unsure"),
            "sure_miss_rate": np.mean(decisions[genuine] == "spoof"),
            "sure_false_alarm_rate": np.mean(decisions[~genuine] == "genuine"),
        }
        assert {key: float(beyond[subset][key]) / 100 for key in figures} == pytest.approx(figures, abs=1e-6)
        assert f"\n{subset} " in made.closing_table
    assert figures["unsure"] > 0.8


def test_a_new_detector_is_unsure_of_a_hum_and_keeps_its_score(tmp_path, table):
    detector = detector_of(*run_jobs(OWN, "detector"), tmp_path)
    soundfile.write("hum.wav", 0.1 * np.sin(2 * np.pi * 100 * np.arange(16000) / 16000), 16000)
    done = replaycm("score", "d.h5", "hum.wav", table.path[0], cwd=tmp_path, ok=False)
    hum, speech = pd.read_csv(io.StringIO(done.stdout)).itertuples()
    assert hum.decision == "unsure" and "not speech" in hum.error and "1 of 2 got a score" in done.stderr
    assert speech.decision in ("genuine", "spoof") and pd.isna(speech.error)
    verdict = detector.assess(read_audio("hum.wav"))
    score, decision, _, _ = verdict
    assert (score, decision, verdict.reason) == (pytest.approx(hum.score, abs=1e-6), "unsure", hum.error)


def test_the_verdict_says_where_the_system_breaks_or_that_it_was_never_tried(tmp_path):
    config = score_config(tmp_path / "scores", trials(dev=200, eval=200), {"a": lambda row: 3})
    assert "never tried beyond its corpus" in Made(tmp_path, config).text("verdict")

    config["tests"], files = {}, config["features"]["a"].setdefault("tests", {})
    rng = np.random.default_rng(0)
    for name, means in {"alike": {"genuine": 1, "spoof": -3}, "shifted": {"genuine": -6}}.items():
        rows = [{"utterance": f"{label}{n}", "label": label} for label in means for n in range(100)]
        config["tests"][name], files[name] = write_table(tmp_path / name, rows), str(tmp_path / f"{name}.txt")
        (tmp_path / f"{name}.txt").write_text(
            "".join(f"{row['utterance']} {rng.normal(means[row['label']])}\n" for row in rows)
        )
    made = Made(tmp_path, config)
    assert "It breaks on shifted (100% of genuine rejected). It holds on alike." in made.text("verdict")
    row = eer_rows(made.tables).loc["raw-a", "shifted"]
    assert np.isnan(row.eer) and np.isnan(row.false_alarm_rate) and row.miss_rate > 95
    with pytest.raises(SystemExit, match="stress: the stream a is another system's scores"):
        planned(config | {"stress": True})


def test_scores_that_rank_the_classes_backwards_are_pointed_out(tmp_path):
    config = score_config(
        tmp_path / "scores", trials(dev=60, eval=60), {"a": lambda row: 3 if row["subset"] == "dev" else -5}
    )
    assert "rank the classes backwards, which an EER of at most 50% hides: raw-a on eval." in Made(
        tmp_path, config
    ).text("verdict")


def test_a_test_set_that_holds_training_recordings_is_pointed_out():
    shutil.copytree("café audio", "copies/café audio")
    shutil.copy("own.csv", "copies")
    (tables,) = run_jobs(OWN | {"streams": ["lfs"], "tests": {"same": "copies/own.csv"}}, "tables")
    assert "same: 48 of its recordings are in train or dev" in tables.summary


def copies_of(config, subset):
    experiment, rules = planned(config)
    shards = [shard for shard in getattr(experiment, subset).shards if shard.copy]
    return {
        name: samples.tobytes()
        for shard in shards
        for name, samples in AudioShard(make(rules.audio_path(experiment, shard)))
    }


def test_augmentation_gives_the_same_bytes_for_any_shard_size_and_ignores_labels(table):
    config = OWN | {"augment": {"copies": 2}}
    copies = copies_of(config, "train")
    assert len(copies) == 48 and len(set(copies.values())) > 44
    table.assign(label=table.label.map({"genuine": "spoof", "spoof": "genuine"})).to_csv(
        "swapped.csv", index=False
    )
    assert copies_of(config | {"shard_size": 5, "corpus": "swapped.csv"}, "train") == copies
    assert copies_of(OWN | {"augment": {"copies": 1}}, "train").items() < copies.items()
    assert not copies_of(OWN | {"augment": {"copies": 1, "seed": 1}}, "train").items() & copies.items()

    results = [run_jobs(config | {"shard_size": size}, "tables", "detector") for size in (5, 1000)]
    assert results[0] == results[1]


def test_a_copy_stays_in_its_sources_subset_and_no_test_set_has_any(table):
    experiment, rules = planned(OWN | {"augment": True})
    for subset in (experiment.train, experiment.dev):
        labels, rows = load(Labels, make(rules.labels_path(subset))), table[table.subset == subset.name]
        copies = experiment.settings.augment.copies
        assert [name.split()[0] for name in labels.ids] == [*rows.utterance] * (1 + copies)
        assert labels.genuine.tolist() == [*(rows.label == "genuine")] * (1 + copies)
    (evaluation,) = experiment.test_sets
    for shard in evaluation.shards:
        features = rules.features_path(experiment, experiment.streams["lfs"], shard)
        assert "/decode/" in Recipe.read(features[-19:-3]).input["audio"][0]


def test_augmentation_uses_the_users_rooms_and_noise(tmp_path, table):
    for name in ("rooms", "noise"):
        (tmp_path / name).mkdir()
    soundfile.write("rooms/echo.wav", np.r_[1, np.zeros(1599), 0.9, np.zeros(99)], 16000, "FLOAT")
    soundfile.write("noise/whistle.flac", 0.5 * np.sin(2 * np.pi * 7000 * np.arange(48000) / 48000), 48000)
    never = {
        f"{step}_probability": 0 for step in ("room", "noise", "microphone", "clipping", "codec", "crop")
    }
    sources = {name: read_audio(path) for name, path in zip(table.utterance, table.path, strict=True)}

    def added(**settings):
        copies = copies_of(OWN | {"augment": never | {"copies": 1} | settings}, "train")
        return [(sources[name.split()[0]], np.frombuffer(data, np.float32)) for name, data in copies.items()]

    whistling = [
        np.abs(np.fft.rfft(copy - source)).argmax() * 16000 / len(copy) == pytest.approx(7000, abs=5)
        for source, copy in added(noise="noise", noise_probability=1)
    ]
    echoing = [
        np.corrcoef(copy, source + 0.9 * np.r_[np.zeros(1600), source[:-1600]])[0, 1] > 0.99
        for source, copy in added(rooms="rooms", room_probability=1)
    ]
    assert 5 < sum(whistling) < 19 and 5 < sum(echoing) < 19  # half of the 24 draws
    with pytest.raises(InputError, match=r"augment\.rooms: gone is no folder"):
        added(rooms="gone")


def test_miss_rate_sets_the_detectors_threshold_on_dev_and_changes_no_score(tmp_path):
    usual, (tables, bundle) = (
        run_jobs(OWN, "tables")[0],
        run_jobs(OWN | {"miss_rate": 0.3}, "tables", "detector"),
    )
    assert all(tables.files[name] == content for name, content in usual.files.items() if "scores/" in name)
    detector = detector_of(bundle, tmp_path)
    assert np.count_nonzero(detector.stored.dev_genuine_scores <= detector.threshold) == int(
        0.3 * (len(detector.stored.dev_genuine_scores) + 1)
    )
