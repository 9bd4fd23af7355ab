import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from replaycm.audio.levelling import levelled
from replaycm.corpus.demo.synthesis import synthesise

RATE = 16000
SPEECH = synthesise("demo_T_0000001", seed=0, seconds=1, sample_rate=RATE)


def tone(hertz, seconds=2.0, rate=RATE):
    return np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate + 1).astype(np.float32)


def decibels(samples):
    return 10 * np.log10(np.mean(np.square(samples)))


@given(
    gain=st.floats(1e-3, 1e3),
    offset=st.floats(-0.1, 0.1),
    later_offset=st.floats(-0.1, 0.1),
    silence=st.sampled_from([0, 2, 333]),
    padding=st.tuples(*[st.just(0) | st.integers(2, 20000)] * 2),
)
def test_gain_offset_and_padding_change_nothing(gain, offset, later_offset, silence, padding):
    changed = gain * (np.pad(np.pad(SPEECH, silence) + offset, padding) + later_offset)
    np.testing.assert_allclose(levelled(changed, RATE), levelled(SPEECH, RATE), atol=1e-5)


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
def test_the_speech_is_kept_in_place_with_a_margin_and_the_silence_goes(rate):
    quiet = 1e-3 * tone(700, 1, rate)
    samples = np.r_[quiet, 0.5 * tone(400, 1, rate), quiet, quiet]
    result = levelled(samples, rate)
    assert result.dtype == np.float32
    assert len(result) / rate == pytest.approx(1 + 2 * (0.128 + 0.025), abs=0.01)
    start = np.argmax(np.abs(result) > 0.03)
    inside = slice(rate // 10, 9 * rate // 10)
    assert np.corrcoef(result[start:][inside], tone(400, 1, rate)[inside])[0, 1] > 0.9999
    assert decibels(result[start:][inside]) == pytest.approx(-26, abs=0.3)


@pytest.mark.parametrize("rate", [8000, 16000, 48000])
def test_the_band_below_80_hz_goes_and_the_rest_stays(rate):
    samples = sum(tone(hertz, rate=rate) for hertz in (20, 50, 74, 80, 106, 1000))
    lines = np.abs(np.fft.rfft(levelled(samples, rate)[rate // 2 :][:rate]))
    gains = 20 * np.log10(lines / lines[1000])
    assert gains[[20, 50, 74]].max() < -60
    assert gains[80] < -25
    assert gains[106] == pytest.approx(0, abs=0.05)


def test_digital_silence_within_the_speech_is_covered_60_db_down():
    result = levelled(np.r_[tone(400, 1), np.zeros(RATE, np.float32), tone(400, 1)], RATE)
    assert decibels(result[20000:28000]) - decibels(result[4000:12000]) == pytest.approx(-60, abs=0.3)


def test_repeated_samples_are_not_taken_for_silence():
    assert len(levelled(np.repeat(tone(400), 2)[:-1], RATE)) == pytest.approx(4 * RATE, abs=10)


@pytest.mark.parametrize("samples", [[0.5], [0, 0.5], [0] * 900, [0.3] * 900, [0] * 500 + [1] + [0] * 500])
def test_anything_gives_some_finite_sound(samples):
    result = levelled(np.array(samples, np.float32), RATE)
    assert 0 < len(result) <= len(samples)
    assert 0 < np.abs(result).max() < 2
