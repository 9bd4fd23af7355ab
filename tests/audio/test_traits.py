import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from replaycm.audio.traits import TRAITS, traits_of
from replaycm.corpus.demo.synthesis import synthesise

RATE = 16000


def named(samples, rate=RATE):
    return dict(zip(TRAITS, traits_of(np.asarray(samples, np.float32), rate), strict=True))


def decibels(power):
    return 10 * np.log10(power)


def white(seconds, rate=RATE):
    return np.random.default_rng(0).standard_normal(round(seconds * rate))


def sine(hertz, seconds, rate=RATE):
    return np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


@pytest.fixture(scope="module")
def babble():
    return synthesise("demo_T_0000001", seed=0, seconds=2, sample_rate=RATE)


@pytest.mark.parametrize("rate", [8000, 16000, 22050, 44100, 96000])
def test_tones_give_their_powers_at_any_rate(rate):
    traits = named(0.2 * sine(1000, 1, rate) + 0.002 * sine(55, 1, rate) + 0.02, rate)
    assert traits["level"] == pytest.approx(decibels(0.2**2 / 2), abs=0.05)
    assert traits["offset"] == pytest.approx(decibels(0.02**2 / (0.2**2 / 2)), abs=0.05)
    assert traits["power from 640 to 1280 Hz"] == pytest.approx(0, abs=0.05)
    assert traits["power from 40 to 70 Hz"] == pytest.approx(-40, abs=0.2)
    assert traits["power from 2560 to 4200 Hz"] == pytest.approx(-90)
    assert traits["length"] == pytest.approx(0, abs=0.2)


def test_white_noise_fills_each_band_by_its_width():
    traits = named(0.1 * white(20))  # long enough for several blocks of frames
    widths = {"from 160 to 320 Hz": 160, "from 7200 to 8000 Hz": 800, "at the top of its band": 200}
    for band, width in widths.items():
        assert traits[f"power {band}"] == pytest.approx(decibels(width / (3800 - 150)), abs=0.4)
    assert traits["power from 8000 to 12000 Hz"] == pytest.approx(-90)


def test_the_background_is_what_the_pauses_hold():
    noise = 0.1 * white(4)
    noise[: 2 * RATE] *= 0.01
    traits = named(noise)
    # The loud half alone sets the level and the length, and the whole sets the mean power.
    assert traits["length"] == pytest.approx(decibels(2), abs=0.1)
    share = decibels((4200 - 2560) / (3800 - 150))
    assert traits["power from 2560 to 4200 Hz"] == pytest.approx(share - 3, abs=0.3)
    assert traits["background from 2560 to 4200 Hz"] == pytest.approx(share - 40, abs=0.7)


def test_digital_silence_is_counted_and_padding_only_at_the_start():
    noise = 0.1 * white(3)
    before, after = named(np.pad(noise, (RATE, 0))), named(np.pad(noise, (0, RATE)))
    assert [before["silence"], after["silence"]] == pytest.approx([25, 25], abs=1)
    assert before["padding"] == pytest.approx(decibels(1000 / 16), abs=0.1)
    assert after["padding"] == named(noise)["silence"] == 0


@given(st.floats(-30, 30))
def test_gain_moves_only_the_level(babble, gain):
    expected = named(babble)
    expected["level"] += gain
    assert named(babble * 10 ** (gain / 20)) == pytest.approx(expected, abs=0.01)


def test_a_knock_does_not_turn_the_speech_into_a_pause(babble):
    knocked = babble.copy()
    knocked[4000:4160] += 100 * babble.std() * white(0.01)
    assert named(knocked)["length"] == pytest.approx(named(babble)["length"], abs=0.5)


@given(
    rate=st.sampled_from([8000, 11025, 16000, 48000, 96000]),
    seconds=st.floats(0.025, 0.4),
    size=st.sampled_from([0, 1e-40, 1e-9, 1, 32768, 3e38]),
    kind=st.sampled_from(["noise", "constant", "first", "last", "alternating"]),
)
def test_traits_are_finite_whatever_the_samples(rate, seconds, size, kind):
    places = np.arange(round(rate * seconds))
    samples = {
        "noise": np.tanh(white(seconds, rate)),
        "constant": places >= 0,
        "first": places == 0,
        "last": places == places[-1],
        "alternating": (-1) ** places,
    }[kind]
    with np.errstate(over="raise", divide="raise", invalid="raise"):
        assert np.isfinite(list(named(size * samples, rate).values())).all()
