"""The shipped file itself. tests/test_install.py holds it to its errors on all the real replay."""

import pandas as pd
import soxr

from replaycm import Detector, read_audio


def test_it_loads_with_todays_features():
    assert Detector.load("general").info["streams"].keys() == {"imprint", "spectrogram"}


def test_it_tells_real_replay_whatever_the_gain_and_the_rate(reference_data):
    detector, folder = Detector.load("general"), reference_data / "physical/array"
    for path, label in pd.read_csv(folder / "corpus.csv")[["path", "label"]].to_numpy()[::30]:
        samples = read_audio(folder / path)
        verdict = detector.assess(samples)
        other = detector.assess(soxr.resample(samples / 10, 16000, 48000), sample_rate=48000)
        assert verdict.decision == other.decision == label and abs(verdict.score - other.score) < 0.05
