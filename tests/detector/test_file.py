"""Writing a detector in the current format, its probes, and what it does about how audio was stored."""

import json
import sys
from dataclasses import replace

import h5py
import numpy as np
import oracles
import pytest
import soundfile
import soxr

from replaycm import Detector, InputError, extract
from replaycm.audio.cues import mean_spectrum
from replaycm.audio.preparation import Preparation
from replaycm.audio.resampling_gap import gap_filled, max_gap_depth
from replaycm.audio.traits import traits_of
from replaycm.cli import score
from replaycm.corpus.demo.roles import utterance_id
from replaycm.corpus.demo.synthesis import synthesise
from replaycm.detector.familiarity import Familiarity
from replaycm.detector.file import StoredDetector, StoredStream, read_detector, to_bytes
from replaycm.detector.probe import agrees, probe_signal
from replaycm.features.base import Extractor
from replaycm.features.definitions import BUILT_IN, resolve
from replaycm.features.user_sources import with_sources
from replaycm.fusion.cohorts import Cohorts
from replaycm.fusion.systems import Calibration, System

EDGED = Preparation(16000, trim=True, band_edge_hz=7000.0)


def write(path, feature=None, dimensions=69, **changes):
    """One stream, whose score is the mean of 3/8 of each frame's squared length, less a constant."""
    arrays = {}
    for label, variance in (("genuine", 4.0), ("spoof", 1.0)):
        arrays[f"{label}_weights"] = np.ones(1)
        arrays[f"{label}_means"] = np.zeros((1, dimensions))
        arrays[f"{label}_variances"] = np.full((1, dimensions), variance)
    cohorts = Cohorts(np.array([1.0, 3.0]), np.array([-4.0, -2.0]), 30)
    stored = StoredDetector(
        system=System("raw-a"),
        streams={"a": StoredStream(feature or resolve("lfs", {}, 16000), "gmm", arrays, cohorts)},
        preparation=Preparation(),
        channel=None,
        calibration=Calibration(2.0, -1.0),
        threshold=0.25,
        dev_spoof_scores=np.arange(100.0)[::-1],
        familiarity=None,
        corpus="made here",
        synthetic=False,
        dev_figures={"eer": 10.0},
    )
    path.write_bytes(to_bytes(replace(stored, **changes)))
    return path


def test_version_2_holds_what_the_manual_says_and_scores_as_worked_out(tmp_path):
    path = write(tmp_path / "d.h5", preparation=EDGED, channel=2)
    with h5py.File(path) as file:
        assert file.attrs["replaycm_detector_format"] == 2
        assert file["arrays/probes/a"].shape[1] == 69
        np.testing.assert_array_equal(file["arrays/dev_spoof_scores"], np.arange(100))
        meta = json.loads(file["meta"][()].tobytes())
    assert meta["preparation"] == {
        "sample_rate": 16000,
        "trim": True,
        "band_edge_hz": 7000,
        "level": False,
        "max_gap_depth": None,
    }
    assert (meta["channel"], meta["calibration"]) == (2, {"slope": 2, "offset": -1})
    frames = oracles.slopes(oracles.log_energies(EDGED.apply(oracles.voice()), "linear", 70, 512), 3)
    raw = 3 / 8 * frames.var(axis=0).sum() - 69 * np.log(2)
    assert Detector.load(path).score(oracles.voice()) == pytest.approx(2 * raw - 1, abs=1e-3)
    assert to_bytes(read_detector(path)) == path.read_bytes()


def test_score_uses_the_stored_channel_unless_given_another(tmp_path, capsys):
    path, channels = write(tmp_path / "d.h5", channel=2), [oracles.voice(seed=seed) for seed in (0, 1)]
    soundfile.write(tmp_path / "a.wav", np.transpose(channels), 16000, subtype="FLOAT")
    for option, samples in ((1, channels[0]), (None, channels[1])):
        score.main(path, [tmp_path / "a.wav"], "jsonl", None, 1, False, channel=option)
        assert json.loads(capsys.readouterr().out)["score"] == Detector.load(path).score(samples)


def test_an_edited_built_in_feature_is_refused(tmp_path, monkeypatch):
    path = write(tmp_path / "d.h5")
    monkeypatch.setattr("replaycm.features.slope.extract", lambda *given: 1.01 * original(*given))
    original = sys.modules["replaycm.features.filterbank"].extract
    with pytest.raises(InputError, match="feature a no longer gives the values"):
        Detector.load(path)


def test_an_edited_library_of_a_users_feature_is_refused_and_only_trust_runs_it(tmp_path, monkeypatch):
    (library := tmp_path / "installed").mkdir()
    (library / "gains.py").write_text("GAIN = 1.0")
    (tmp_path / "own.py").write_text(
        "import gains\ndef extract(samples, rate): return [gains.GAIN * samples.std()]"
    )
    monkeypatch.syspath_prepend(library)
    feature = with_sources("a", resolve("a", {"type": "python", "file": str(tmp_path / "own.py")}, 16000))
    path = write(tmp_path / "d.h5", feature, 1)
    Detector.load(path, trust_code=True)
    del sys.modules["gains"]
    (library / "gains.py").write_text("GAIN = 1.05")
    with pytest.raises(InputError, match="--trust-code"):
        Detector.load(path)
    assert "gains" not in sys.modules
    with pytest.raises(InputError, match="no longer gives the values"):
        Detector.load(path, trust_code=True)
    del sys.modules["gains"]


@pytest.mark.parametrize("preparation", [Preparation(), EDGED])
@pytest.mark.parametrize("name", BUILT_IN)
def test_the_probe_allows_for_rounding(name, preparation):
    features, signal = Extractor(resolve(name, {}, 16000), 16000), probe_signal(16000)
    wobble = 1 + 2e-7 * np.random.default_rng(0).standard_normal(len(signal))  # a few float32 steps
    rounded = (signal * wobble).astype(np.float32)
    assert agrees(features(preparation.apply(rounded)), features(preparation.apply(signal)))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("mfcc", {"preemphasis": 0.95}),
        ("mfs", {"high_hz": 7990}),
        ("lfs", {"fft": 1024}),
        ("cqcc", {"first_octave_points": 15}),
        ("ripple", {"smoothing_hz": 520}),
        ("echo", {"shortest_ms": 1.05}),
    ],
)
def test_the_probe_shows_small_changes(name, change):
    signal = probe_signal(16000)
    assert not agrees(extract(name, signal, **change), extract(name, signal))


def test_the_probe_signal_never_changes():
    signal = probe_signal(16000)
    assert len(signal) == 24000
    assert signal[0] == pytest.approx(0.02 * 1.62434536)  # RandomState(1)'s first normal number
    assert signal[[100, 12000, 20000]] == pytest.approx([-0.066515, 4.2799e-05, -0.00063547], rel=1e-4)


@pytest.mark.parametrize("rate", [22050, 48000])
def test_a_full_band_detector_fills_the_gap_that_resampling_leaves(tmp_path, rate):
    voices = [oracles.voice(32000, seed) for seed in range(4)]
    depth = max_gap_depth(np.array([mean_spectrum(voice, 16000) for voice in voices]))
    plain, filling = (
        Detector.load(write(tmp_path / "d.h5", preparation=Preparation(max_gap_depth=given)))
        for given in (None, depth)
    )
    stored = soxr.resample(voices[0], 16000, rate)
    expected = plain.score(voices[0])
    assert filling.score(voices[0]) == expected
    errors = [abs(detector.score(stored, sample_rate=rate) - expected) for detector in (plain, filling)]
    assert errors[1] < errors[0] / 2
    resampled = soxr.resample(stored, rate, 16000)
    change = mean_spectrum(gap_filled(resampled, 16000, depth), 16000) - mean_spectrum(voices[0], 16000)
    assert abs(change[:230]).max() < 0.1 and abs(change).max() < 8
    assert max_gap_depth(mean_spectrum(resampled, 16000)[None]) is None


def test_the_band_edge_does_not_hide_upsampled_audio(tmp_path):
    speech = [synthesise(utterance_id("train", n), seed=0, seconds=1.5, sample_rate=16000) for n in range(41)]
    known = Familiarity.fit([traits_of(EDGED.apply(samples), 16000) for samples in speech[1:]], range(40))
    detector = Detector.load(write(tmp_path / "d.h5", preparation=EDGED, familiarity=known, threshold=-1e9))
    assert detector.assess(speech[0])[1] == "genuine" and detector.assess(speech[0]).reason is None
    verdict = detector.assess(soxr.resample(soxr.resample(speech[0], 16000, 8000), 8000, 16000))
    assert verdict.decision == "unsure" and "above 4 kHz" in verdict.reason
