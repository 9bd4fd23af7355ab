"""How recordings are stored, and how a corpus is laid out, decide no result."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from harness import TINY, eer_table, replaycm, snakemake
from miniatures import build_layout, encode, write_corpus
from results.experiments import Made, planned, run_jobs, trials, write_table

from replaycm import Detector, InputError, read_audio
from replaycm.corpus.demo.roles import role_of, utterance_id
from replaycm.corpus.demo.synthesis import synthesise

LFS = {
    "streams": ["lfs"],
    "features": {"lfs": {"normalize": "none"}},
    "gmm": {"components": 4, "iterations": 3},
}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def live_speech(count, seconds=0.6):
    names = (name for index in range(2 * count) if not role_of(name := utterance_id("train", index)).replay)
    return [synthesise(name, seed=0, seconds=seconds, sample_rate=16000) for name in names]


def stored_apart(folder, store):
    """Live speech alone, of which every other recording is called a spoof and written by `store`."""
    rows, rng = trials(train=40, dev=40, eval=120), np.random.default_rng(0)
    speech = live_speech(len(rows))
    for row, place in zip(rows, rng.permutation(len(rows)), strict=True):
        samples = speech[place] + rng.normal(0, 1e-3, len(speech[place]))  # up to the top of the band
        row["path"] = f"{row['utterance']}.wav"
        if row["label"] == "spoof":
            store(folder / row["path"], samples)
        else:
            soundfile.write(folder / row["path"], samples, 16000)
    return LFS | {"corpus": write_table(folder, rows)}


def eval_eer(tables):
    rows = pd.read_csv(io.BytesIO(tables["eer.csv"])).set_index(["system", "subset"])
    return rows.eer_nearest["raw-lfs", "eval"]


def findings(made):
    return {row["cue"] for row in made.rows("tables/shortcuts.csv") if row["finding"] == "shortcut"}


def at_48_khz(path, samples):
    soundfile.write(path, soxr.resample(samples, 16000, 48000), 48000)


def test_the_stored_rate_decides_neither_the_eer_nor_a_decision_and_the_audit_names_it(tmp_path):
    config = stored_apart(tmp_path, at_48_khz)
    (untreated,) = run_jobs(config | {"band_edge_hz": None}, "tables")
    assert eval_eer(untreated.files) < 15 and "Set band_edge_hz: 7000" in untreated.summary

    made = Made(tmp_path, config)
    assert eval_eer(made.tables) == pytest.approx(50, abs=14)  # three standard errors
    assert findings(made) == {"source rate"} and "cut off at 7000 Hz" in made.text("verdict")

    (bundle,) = run_jobs(config, "detector")
    (tmp_path / "d.h5").write_bytes(bundle.files["detector.h5"])
    detector, scores = Detector.load(tmp_path / "d.h5"), []
    for path in sorted(tmp_path.glob("eval*.wav"))[:40:2]:
        at_48_khz(tmp_path / "again.wav", read_audio(path))
        scores.append(
            [detector.assess(read_audio(file)).streams["lfs"] for file in (path, tmp_path / "again.wav")]
        )
    assert np.abs(np.diff(scores)).max() < 0.1 * np.std(scores)


def test_the_audit_names_channels_and_codec_and_a_corpus_at_the_working_rate_is_untouched(tmp_path):
    config = stored_apart(
        tmp_path, lambda path, samples: soundfile.write(path, np.c_[samples, samples], 16000, format="FLAC")
    )
    assert findings(Made(tmp_path, config)) == {"channels", "codec"}
    samples = read_audio(tmp_path / "eval0000.wav")
    np.testing.assert_array_equal(planned(config)[0].preparation.apply(samples), samples)


def test_a_channel_is_picked_in_training_and_by_the_detector(tmp_path):
    table = write_corpus(tmp_path)
    config = LFS | {"corpus": "own.csv"}
    (mono,) = run_jobs(config, "tables")
    for path in table.path:
        samples = soundfile.read(path)[0]
        soundfile.write(path, np.c_[samples[::-1], samples], 16000)
    picked, detector = run_jobs(config | {"channel": 2}, "tables", "detector")
    assert picked.files["scores/raw-lfs/eval.txt"] == mono.files["scores/raw-lfs/eval.txt"]
    (tmp_path / "d.h5").write_bytes(detector.files["detector.h5"])
    assert Detector.load(tmp_path / "d.h5").channel == 2


def test_a_silent_recording_is_refused_by_name(tmp_path):
    table = write_corpus(tmp_path)
    soundfile.write(table.path[3], np.zeros(8000), 16000)
    with pytest.raises(InputError, match=f"(?s)1 of 72 .*{table.utterance[3]}.flac: The recording is silent"):
        run_jobs(LFS | {"corpus": "own.csv"}, "tables")


def test_an_official_corpus_keeps_a_silent_trial_and_says_so(tmp_path):
    corpus = build_layout("asvspoof2017-v2", tmp_path / "corpus")
    soundfile.write(next(corpus.rglob("D_1000001.wav")), np.zeros(8000), 16000)
    (tables,) = run_jobs(LFS | {"corpus": str(corpus)}, "tables")
    assert "1 recordings are silent, and were kept as trials: D_1000001.wav" in tables.summary
    scores = dict(map(str.split, tables.files["scores/cohort-lfs/dev.txt"].decode().splitlines()))
    assert len(scores) == 12 and np.isfinite(float(scores["D_1000001"]))


def test_an_official_corpus_that_was_resampled_in_part_is_refused(tmp_path):
    corpus = build_layout("asvspoof2017-v2", tmp_path / "corpus")
    at_48_khz(path := next(corpus.rglob("T_1000002.wav")), read_audio(path))
    with pytest.raises(InputError, match=r"unlike the published corpus\. Set band_edge_hz: 7000"):
        run_jobs(LFS | {"corpus": str(corpus)}, "tables")


def test_the_new_layouts_run(tmp_path):
    """ReMASC has mixed rates and several channels. The other two are for testing only."""
    remasc, real, latest = (
        build_layout(kind, tmp_path / kind) for kind in ("remasc", "asvspoof2019-real", "asvspoof2021-pa")
    )
    config = LFS | {"corpus": str(remasc), "tests": {"real": str(real), "2021": str(latest)}}
    tables, detector = run_jobs(config, "tables", "detector")
    rows = pd.read_csv(io.BytesIO(tables.files["eer.csv"])).query("system == 'raw-lfs'").set_index("subset")
    assert rows.min_tdcf_2021.notna().to_dict() == {"dev": False, "eval": False, "real": False, "2021": True}
    assert len(tables.files["scores/raw-lfs/2021.txt"].splitlines()) == 12  # of the eval phase alone
    (tmp_path / "d.h5").write_bytes(detector.files["detector.h5"])
    info = Detector.load(tmp_path / "d.h5").info
    assert (info["channel"], info["preparation"]["band_edge_hz"]) == (1, 7000)


def write_phone_corpus(folder, speakers):
    for index in range(10 * max(speakers) + 10):
        if index // 10 in speakers:
            name = utterance_id("train", index)
            label = "Replayed" if role_of(name).replay else "live"
            kind = ("m4a", "opus")[index // 2 % 2]
            samples = synthesise(name, seed=0, seconds=0.8, sample_rate=48000)
            encode(folder / label / f"speaker {index // 10}" / f"take {index}.{kind}", samples, 48000)


@pytest.mark.slow
def test_a_folder_of_phone_recordings_runs_to_a_detector_and_grows_without_moving_them(tmp_path):
    config = LFS | {"corpus": "phones"}
    write_phone_corpus(tmp_path / "phones", range(3))
    assert "split by" in snakemake(tmp_path, config).stdout

    def subsets(experiment):
        return pd.read_csv(tmp_path / f"results/{experiment}/inputs.csv").set_index("utterance").subset

    before = subsets("phones")
    done = replaycm("score", "results/phones/detector.h5", "phones", cwd=tmp_path, ok=None)
    rows = pd.read_csv(io.StringIO(done.stdout))
    assert len(rows) == 30 and rows.score.notna().all() and (rows.decision != "unsure").mean() > 0.6

    shutil.rmtree(tmp_path / "results/phones")  # the split does not hang on any experiment's files
    write_phone_corpus(tmp_path / "phones", range(3, 8))
    snakemake(tmp_path, config | {"experiment": "grown"}, "--", "results/grown/eer.csv")
    assert len(subsets("grown")) == 80
    pd.testing.assert_series_equal(subsets("grown")[before.index], before)

    # A split drawn afresh would have moved some.
    shutil.rmtree(tmp_path / "results")
    fresh = planned(config)[0].corpus.source.utterances.set_index("utterance").subset
    assert (fresh[before.index] != before).any()


@pytest.mark.slow
def test_the_folder_of_a_physical_set_runs_to_a_detector(reference_data, tmp_path):
    snakemake(tmp_path, TINY | {"corpus": str(reference_data / "physical/array")})
    assert eer_table(tmp_path, "array").query("selected").eer.max() < 25
    assert Detector.load(tmp_path / "results/array/detector.h5").info["corpus"] == "array"


@pytest.mark.slow
def test_the_default_streams_work_at_48_khz():
    (tables,) = run_jobs({key: TINY[key] for key in ("gmm", "demo")} | {"sample_rate": 48000}, "tables")
    scores = [float(line.split()[1]) for line in tables.files["scores/raw-mfs/eval.txt"].splitlines()]
    assert len(set(scores)) == 24 and np.isfinite(scores).all()
