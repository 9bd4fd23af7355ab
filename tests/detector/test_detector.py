"""The detector file is written here by hand, from docs/detector.md, so that format 1 cannot drift."""

import hashlib
import io
import json
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import oracles
import pandas as pd
import pytest
import soundfile
import soxr
from harness import CHECKOUT, replaycm
from scipy.stats import norm

from replaycm import Detector, InputError, read_audio
from replaycm.audio.preparation import Preparation
from replaycm.cli import score

FILTERBANK = {
    "low_hz": 0.0,
    "high_hz": None,
    "frame_ms": 25.0,
    "hop_ms": 10.0,
    "fft": None,
    "preemphasis": 0.97,
}
LFS = {"type": "slope", "scale": "linear", "filters": 70, "width": 3, "coefficients": None, "deltas": 0}
LFS |= {"normalize": "cms", **FILTERBANK}
LEVEL = {
    "type": "python",
    "file": "gone/level.py",
    "function": "extract",
    "options": {},
    "data": [],
    "model": "linear",
}
LEVEL |= {"normalize": "none"}
POOLS = {"cohort_genuine": np.array([1.0, 3.0]), "cohort_spoof": np.array([-4.0, -2.0])}


def write_version_1(path, *, version=1, code=None, system="dlfs-a+b", trim=False):
    arrays = {"dev_spoof_scores": np.arange(100.0)}
    streams = {name: {"feature": LFS, "classifier": "gmm", "cohort_size": 30} for name in "ab"}
    for name, variances in (("a", (0.2, 2.0)), ("b", (0.2, 0.5))):
        arrays |= {f"streams/{name}/{key}": pool for key, pool in POOLS.items()}
        for label, variance in zip(("genuine", "spoof"), variances, strict=True):
            mixture = {
                "weights": np.ones(1),
                "means": np.zeros((1, 69)),
                "variances": np.full((1, 69), variance),
            }
            arrays |= {f"streams/{name}/{label}_{key}": values for key, values in mixture.items()}
    if code:
        streams["b"] = {
            "feature": LEVEL | {"sources": {"level.py": code}},
            "classifier": "linear",
            "cohort_size": 30,
        }
        arrays |= {"streams/b/weights": np.array([2.0]), "streams/b/centre": np.array([1.0])}
    meta = {
        "system": {"name": system, "weights": [1.0, -1.0], "bias": 3.0, "threshold": 0.0},
        "streams": streams,
        "sample_rate": 16000,
        "trim": trim,
        "calibration": {"slope": 0.5, "offset": -1.0},
        "threshold": 0.25,
        "max_top_band_drop": 45.0,
        "corpus": "made by hand",
        "synthetic": False,
        "dev": {"eer": 10.0},
    }
    datasets = {f"arrays/{name}": values for name, values in arrays.items()}
    datasets["meta"] = np.frombuffer(json.dumps(meta).encode(), np.uint8)
    digest = hashlib.sha256(b"".join(name.encode() + datasets[name].tobytes() for name in sorted(datasets)))
    with h5py.File(path, "w", libver="v110") as file:
        file.attrs["replaycm_detector_format"] = version
        file.update(datasets | {"sha256": np.frombuffer(digest.digest(), np.uint8)})
    return path


def test_format_1_scores_as_worked_out(tmp_path):
    frames = oracles.slopes(oracles.log_energies(oracles.voice(), "linear", 70, 512), 3)
    likelihood = {
        v: norm.logpdf(frames - frames.mean(axis=0), scale=v**0.5).sum(axis=1).mean() for v in (0.2, 0.5, 2)
    }
    raw = {"a": likelihood[0.2] - likelihood[2], "b": likelihood[0.2] - likelihood[0.5]}
    assert raw["a"] > raw["b"] > 0
    verdict = Detector.load(write_version_1(tmp_path / "d.h5")).assess(oracles.voice())
    assert verdict.streams == pytest.approx(raw, abs=1e-3)
    assert verdict.score == pytest.approx(0.5 * (raw["a"] + 3) - 1, abs=1e-3)
    assert (verdict.decision, verdict.feature) == ("genuine", "a")
    fused = Detector.load(write_version_1(tmp_path / "f.h5", system="logistic-a+b"))
    assert fused.score(oracles.voice()) == pytest.approx(0.5 * (raw["a"] - raw["b"] + 3) - 1, abs=1e-3)


def test_a_false_alarm_rate_sets_the_threshold(tmp_path):
    path = write_version_1(tmp_path / "d.h5")
    strict = Detector.load(path, false_alarm_rate=0.07)
    assert np.mean(np.arange(100) > strict.threshold) == 0.07
    assert strict.assess(oracles.voice()).decision == "spoof"
    for rate, message in ((5, "give 0.01"), (0.001, "100 spoofs, too few .* 0.01 or more")):
        with pytest.raises(InputError, match=message):
            Detector.load(path, false_alarm_rate=rate)


def test_newer_missing_and_foreign_files_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"version 99.*Upgrade"):
        Detector.load(write_version_1(tmp_path / "d.h5", version=99))
    h5py.File(tmp_path / "other.h5", "w").close()
    assert "not a detector" in replaycm("score", "other.h5", ".", cwd=tmp_path, ok=False).stderr
    with pytest.raises(InputError, match="no such file"):
        Detector.load(tmp_path / "gone.h5")


def test_damage_anywhere_is_refused_or_harmless(tmp_path):
    whole = write_version_1(tmp_path / "d.h5").read_bytes()
    expected, refused = Detector.load(tmp_path / "d.h5").assess(oracles.voice()), 0
    places = range(0, len(whole), 199)
    for content in [
        whole[: len(whole) // 2],
        *(whole[:i] + bytes([whole[i] ^ 16]) + whole[i + 1 :] for i in places),
    ]:
        (tmp_path / "damaged.h5").write_bytes(content)
        try:
            assert Detector.load(tmp_path / "damaged.h5").assess(oracles.voice()) == expected
        except InputError:
            refused += 1
    assert refused > len(places) / 2


def test_stored_code_runs_only_when_trusted(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w').close()\ndef extract(samples, sample_rate): return [4.0]"
    path = write_version_1(tmp_path / "d.h5", code=code)
    with pytest.raises(InputError, match=r"level.py.*--trust-code"):
        Detector.load(path)
    assert not (tmp_path / "ran").exists()
    assert Detector.load(path, trust_code=True).assess(oracles.voice()).streams["b"] == 6
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def extract(samples, rate):\n    return 1 / 0", "level.py, line 2: ZeroDivisionError"),
        ("def other(samples, rate): pass", r"must define extract\(samples"),
        ("def extract(samples, rate): return [[[1], [2]]]", r"shape \(1, 2, 1\)"),
        ("def extract(samples, rate): return [float('nan')]", "NaN"),
    ],
)
def test_faults_in_a_users_feature_name_its_file(tmp_path, code, message):
    with pytest.raises(InputError, match=message):
        Detector.load(write_version_1(tmp_path / "d.h5", code=code), trust_code=True).score(oracles.voice())


def test_score_gives_an_error_row_for_what_it_cannot_judge_and_scores_the_rest(tmp_path):
    detector, folder, voice = write_version_1(tmp_path / "d.h5"), tmp_path / "new audio", oracles.voice()
    (folder / "deep").mkdir(parents=True)
    (tmp_path / "empty").mkdir()
    dither = np.random.default_rng(0).integers(-1, 2, 16000) / 32768
    signals = {
        "deep/good.FLAC": voice,
        "brief.wav": voice[:3200],
        "short.wav": voice[:800],
        "silent.wav": dither,
    }
    for name, samples in (signals | {"click.wav": np.r_[np.zeros(9000), 0.9, np.zeros(9000)]}).items():
        soundfile.write(folder / name, samples, 16000)
    soundfile.write(folder / "phone.wav", voice, 8000)
    (folder / "broken.wav").write_text("not audio at all")
    (folder / "notes.txt").write_text("passed over")
    shutil.copy(folder / "brief.wav", tmp_path / "=1+1.wav")

    arguments = ["score", detector, "new audio", "=1+1.wav", "gone.wav", "empty"]
    rows = pd.read_csv(io.StringIO(replaycm(*arguments, cwd=tmp_path, ok=False).stdout), index_col="path")
    assert list(rows) == ["score", "decision", "score_a", "score_b", "feature", "error"]
    rows.index = rows.index.str.removeprefix("new audio/")
    causes = {"short.wav": "too short", "silent.wav": "silent", "click.wav": "silent", "phone.wav": "8000 Hz"}
    causes |= {"broken.wav": "decoded", "gone.wav": "missing", "empty": "No recording"}
    for name, cause in causes.items():
        assert rows.decision[name] == "error" and np.isnan(rows.score[name]) and cause in rows.error[name]
    assert sorted(rows.drop(list(causes)).score.dropna().index) == [
        "'=1+1.wav",
        "brief.wav",
        "deep/good.FLAC",
    ]

    lines = replaycm(
        *arguments, "--format", "jsonl", "--cores", "1", cwd=tmp_path, ok=False
    ).stdout.splitlines()
    by_path = {row["path"]: row for row in map(json.loads, lines)}
    assert len(by_path) == len(rows)
    assert by_path["=1+1.wav"]["score"] == Detector.load(detector).score(read_audio(tmp_path / "=1+1.wav"))


def test_version_1_keeps_its_documented_info(tmp_path):
    info = Detector.load(write_version_1(tmp_path / "d.h5", trim=True)).info
    with h5py.File(tmp_path / "d.h5") as file:
        stored = json.loads(file["meta"][()].tobytes())
    assert {key: info[key] for key in stored} == stored
    assert Preparation(**info["preparation"]) == Preparation(16000, trim=True)


def test_a_file_that_is_open_in_h5py_loads(tmp_path):
    with h5py.File(write_version_1(tmp_path / "d.h5")):
        assert Detector.load(tmp_path / "d.h5").threshold == 0.25


def test_samples_at_another_rate_score_as_their_file_does(tmp_path):
    detector = Detector.load(write_version_1(tmp_path / "d.h5"))
    samples = soxr.resample(oracles.voice(), 16000, 44100)
    soundfile.write(tmp_path / "a.wav", samples, 44100, subtype="FLOAT")
    assert detector.score(samples, sample_rate=44100) == detector.score(read_audio(tmp_path / "a.wav"))
    for rate, message in ((8000, "below the detector's 16000 Hz"), (44.1, "whole number of hertz")):
        with pytest.raises(InputError, match=message):
            detector.assess(samples, sample_rate=rate)


def test_floats_scaled_to_32768_are_refused(tmp_path):
    detector = Detector.load(write_version_1(tmp_path / "d.h5"))
    assert detector.score(5 * oracles.voice()) == pytest.approx(detector.score(oracles.voice()), abs=1e-3)
    with pytest.raises(InputError, match="by 32768"):
        detector.assess(32768 * 0.02 * oracles.voice())


def test_a_users_feature_survives_pickling_and_threads(tmp_path):
    code = (
        "import time\n"
        "def extract(samples, rate):\n"
        "    global kept\n"
        "    kept = len(samples)\n"
        "    time.sleep(0.002)\n"
        "    return [kept]"
    )
    path = write_version_1(tmp_path / "d.h5", code=code)
    detector = Detector.load(path, trust_code=True, false_alarm_rate=0.07)
    expected = detector.assess(oracles.voice())
    copy = pickle.loads(pickle.dumps(detector))
    assert (copy.assess(oracles.voice()), copy.threshold) == (expected, 92)
    lengths = range(4000, 4016)
    with ThreadPoolExecutor(4) as pool:
        verdicts = pool.map(copy.assess, map(oracles.voice, lengths))
    assert [verdict.streams["b"] for verdict in verdicts] == [2 * (length - 1) for length in lengths]


def test_score_takes_every_format_and_says_what_it_passes_over(tmp_path, capsys):
    detector, folder = write_version_1(tmp_path / "d.h5"), tmp_path / "audio"
    folder.mkdir()
    stereo = np.outer(oracles.voice(), [1, -1])
    for name, kind in {
        "a.MP3": "MP3",
        "b.ogg": "OGG",
        "c.aiff": "AIFF",
        "d.sph": "NIST",
        "e.dat": "WAV",
    }.items():
        soundfile.write(folder / name, stereo, 16000, format=kind)
    assert score.main(detector, [folder], "jsonl", None, 1, False, channel=2) == 0
    printed = capsys.readouterr()
    rows = [json.loads(line) for line in printed.out.splitlines()]
    assert [row["path"] for row in rows] == [str(path) for path in sorted(folder.iterdir())[:4]]
    assert rows[0]["score"] == Detector.load(detector).score(read_audio(folder / "a.MP3", channel=2))
    assert "Passed over 1 " in printed.err and "e.dat" in printed.err


def test_score_reads_standard_input(tmp_path):
    write_version_1(tmp_path / "d.h5")
    soundfile.write(tmp_path / "a.flac", oracles.voice(), 16000)
    done = subprocess.run(
        [sys.executable, "-m", "replaycm", "score", "d.h5", "a.flac", "-", "a.flac", "--format", "jsonl"],
        input=(tmp_path / "a.flac").read_bytes(),
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(CHECKOUT / "src")},
        capture_output=True,
        check=True,
    )
    named, piped, _ = map(json.loads, done.stdout.splitlines())
    assert piped == named | {"path": "-"}


def test_upsampled_audio_is_never_genuine(tmp_path):
    detector = Detector.load(write_version_1(tmp_path / "d.h5"))
    upsampled = soxr.resample(soxr.resample(oracles.voice(), 16000, 8000), 8000, 16000)
    detector.threshold = -np.inf
    assert detector.assess(oracles.voice()).decision == "genuine"
    with pytest.raises(InputError, match="above 4000 Hz"):
        detector.assess(upsampled)


def test_a_click_that_is_all_that_trimming_leaves_is_not_judged(tmp_path):
    detector = Detector.load(write_version_1(tmp_path / "d.h5", trim=True))
    hiss = 3e-4 * np.random.default_rng(0).standard_normal(16000)
    with pytest.raises(InputError, match="too short"):
        detector.assess(hiss + (np.arange(16000) == 8000))


def test_a_setting_from_a_later_release_or_an_altered_data_file_is_refused(tmp_path, monkeypatch):
    (data := tmp_path / "weights.txt").write_text("2")
    monkeypatch.setitem(LEVEL, "digests", {str(data): hashlib.sha256(b"1").hexdigest()})
    path = write_version_1(tmp_path / "d.h5", code="def extract(samples, rate): return [1]")
    with pytest.raises(InputError, match=r"weights\.txt is missing, or is not the one"):
        Detector.load(path, trust_code=True).score(oracles.voice())
    monkeypatch.setitem(LFS, "warp", 0.2)
    with pytest.raises(InputError, match=r"no setting warp\. Upgrade"):
        Detector.load(write_version_1(tmp_path / "later.h5"))
