import numpy as np
import pytest
from results.experiments import RATE, Made, audio_config, trials

from replaycm.audio.cues import Cues, cues_of, mean_spectrum
from replaycm.metrics.shortcuts import Rule, finding_limit

GENUINE = np.arange(200) % 2 == 0


def tone(seconds, hertz=997):
    return np.sin(2 * np.pi * hertz * np.arange(int(seconds * RATE)) / RATE + 0.1).astype(np.float32)


def test_cues_of_a_known_signal():
    cues = cues_of(np.concatenate([np.zeros(RATE // 2), 0.5 * tone(1), 1e-4 * tone(0.25)]), RATE)
    assert cues.duration == 1.75
    assert (cues.leading_silence, cues.trailing_silence) == pytest.approx((0.5, 0.25), abs=0.025)
    assert cues.zero_run == 500
    assert (cues.level, cues.peak) == pytest.approx((10 * np.log10(0.125 / 1.75), -6.02), abs=0.01)
    assert cues.clipping < 0.1


@pytest.mark.parametrize("gain", [1, 0.1])
def test_clipping_is_seen_even_after_attenuation(gain):
    assert cues_of(gain * np.clip(2 * tone(1), -1, 1), RATE).clipping == pytest.approx(200 / 3, abs=0.5)


@pytest.mark.parametrize("samples", [np.zeros(1), np.zeros(RATE), np.ones(3)])
def test_degenerate_recordings_have_finite_measures(samples):
    assert np.isfinite([*cues_of(samples, RATE), *mean_spectrum(samples, RATE)]).all()


def test_mean_spectrum_peaks_at_a_tone():
    spectrum = mean_spectrum(tone(1, 2000), RATE)
    assert spectrum.argmax() / (len(spectrum) - 1) == 2000 / 8000
    assert spectrum.max() == pytest.approx(-6.02, abs=0.05)


@pytest.mark.parametrize("narrow", [GENUINE, ~GENUINE])
def test_a_cue_that_differs_only_in_spread_is_found(narrow):
    fitting, testing = 3 + np.random.default_rng(0).normal(size=(2, 200)) * np.where(narrow, 0.1, 1)
    assert Rule.fit(fitting, GENUINE).eer(testing, GENUINE) < 0.2


def test_a_cue_that_flips_gets_no_credit():
    values = GENUINE + np.random.default_rng(0).normal(0, 0.1, 200)
    assert Rule.fit(values, GENUINE).eer(1 - values, GENUINE) == pytest.approx(0.5)


@pytest.mark.parametrize("size", [16, 200])
def test_noise_is_rarely_a_finding(size):
    rng, genuine, alarms = np.random.default_rng(0), GENUINE[:size], 0
    for _ in range(100):
        for fitting, testing in rng.normal(size=(len(Cues._fields), 2, size)):
            rule = Rule.fit(fitting, genuine)
            alarms += rule.eer(testing, genuine) < finding_limit(genuine)
            alarms += rule.eer(fitting, genuine) < finding_limit(genuine, fitted=True)
    assert alarms <= 3


def findings(made):
    return {
        row["cue"]: row["finding"] for row in made.rows("tables/shortcuts.csv") if row["finding"] != "none"
    }


def test_planted_silence_is_found_and_trimming_removes_it(tmp_path):
    # Ids sort as dev, eval, train, and shards come as train, dev, eval: labels must follow their recordings.
    rows = trials(train=41, dev=31, eval=80)
    config = audio_config(tmp_path, rows, lambda row: 0.3 if row["label"] == "spoof" else 0.05)
    planted = Made(tmp_path, config)
    assert findings(planted)["leading silence"] == "shortcut"
    assert "trailing silence" not in findings(planted)
    assert "could explain much of this result" in planted.text("verdict")
    assert "leading silence (0.0%)" in planted.summary

    trimmed = Made(tmp_path, config | {"trim": True})
    assert findings(trimmed) == {}
    assert "after trimming" in trimmed.text("audit")


def test_a_clean_corpus_gets_no_warning(tmp_path):
    rows = [row | {"speaker": row["subset"]} for row in trials(train=40, dev=30, eval=80)]
    clean = Made(tmp_path, audio_config(tmp_path, rows, lambda row: 0.05))
    assert findings(clean) == {}
    assert clean.summary == ""
    assert "found no shortcut in" in clean.text("verdict")
    assert 'class="warning"' not in clean.page


def test_a_cue_is_not_turned_round_to_suit_eval(tmp_path):
    def lead(row):
        return 0.3 if (row["label"] == "spoof") == (row["subset"] != "eval") else 0.05

    made = Made(tmp_path, audio_config(tmp_path, trials(train=40, dev=30, eval=80), lead))
    assert findings(made)["leading silence"] == "suspect"
    assert "Suspect, but not confirmed on eval" in made.text("verdict")
