"""Simulated loudspeakers, measured with tones and impulses as real ones are."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

from replaycm.acoustics.levels import active_level
from replaycm.acoustics.loudspeakers import LOUDSPEAKERS, Loudspeaker
from replaycm.acoustics.replay import ReplaySettings, loudspeaker_of, replayed
from replaycm.acoustics.rooms import Reflections
from replaycm.acoustics.spectra import minimum_phase
from replaycm.acoustics.timing import Speed

RATE = 16000
IDEAL = Loudspeaker(resonance_hz=400, low_order=4, high_hz=1e6, step_db=0, colour_db=0, modulation=0, drive=0)
NO_FIRST_RECORDING = ReplaySettings(
    room_probability=0, noise_probability=0, microphone_probability=0, codec_probability=0
)


def tones(*hertz):
    return sum(0.1 * np.sin(2 * np.pi * one * np.arange(2 * RATE) / RATE) for one in hertz).astype(np.float32)


def levels(transform, samples, seed=0):
    """In dB at each whole number of hertz, once the start has died away."""
    output = transform(samples, RATE, np.random.default_rng(seed))
    return 20 * np.log10(np.abs(np.fft.rfft(output[-RATE:])) + 1e-9)


def test_minimum_phase_gives_back_an_analogue_style_filter():
    response = signal.lfilter(*signal.iirpeak(900, 3, fs=RATE), signal.unit_impulse(2048))
    response[0] += 1
    np.testing.assert_allclose(minimum_phase(np.abs(np.fft.rfft(response))), response, atol=1e-6)


@pytest.mark.parametrize("order", [2, 4])
def test_bass_falls_by_six_decibels_an_octave_for_each_order(order):
    found = levels(replace(IDEAL, low_order=order), tones(60, 120, 3000, 6000))
    assert found[120] - found[60] == pytest.approx(6 * order, abs=1)
    assert found[6000] == pytest.approx(found[3000], abs=0.3)


def test_only_bass_modulates_the_treble():
    loudspeaker = replace(IDEAL, modulation=0.3)
    with_bass, without = (levels(loudspeaker, tones(low, 5000)) for low in (100, 4000))
    assert with_bass[5200] - with_bass[5000] > -40
    assert levels(IDEAL, tones(100, 5000))[5200] - with_bass[5000] < -90
    # Of two tones that are equally loud, it is the lower whose harmonics grow.
    both = levels(loudspeaker, tones(300, 2111))
    assert both[900] > both[6333] + 30 and without[5000] > without[3000] + 15


def test_the_smaller_a_loudspeaker_the_thinner_its_bass():
    def bass(loudspeaker):
        found = np.array([levels(loudspeaker, tones(130, 2000), seed) for seed in range(15)])
        return np.median(found[:, 130] - found[:, 2000])

    phone, laptop, portable, monitor = map(bass, LOUDSPEAKERS.values())
    assert phone < laptop < portable < monitor and phone < -40 and abs(monitor) < 4


def test_a_replay_keeps_the_level_and_length_and_depends_on_seed_id_and_copy_alone():
    speech = tones(150, 450, 1200)

    def replay(name="a", copy=0, seed=0):
        return replayed(ReplaySettings(seed=seed), name, copy, speech, RATE)

    assert replay().shape == speech.shape and replay().dtype == np.float32
    assert active_level(replay(), RATE) == pytest.approx(active_level(speech, RATE), rel=1e-3)
    assert (
        len({one.tobytes() for one in (replay(), replay(), replay("b"), replay(copy=1), replay(seed=1))}) == 4
    )
    assert not replayed(ReplaySettings(), "a", 0, np.zeros(800, np.float32), RATE).any()


def test_the_kind_that_the_corpus_table_names_is_the_one_heard():
    settings, treble_only = replace(NO_FIRST_RECORDING, kinds=["monitor"]), [np.array([1, -2, 1], "f")]
    kinds = set()
    for name in "abcdefgh":
        spectrum = np.abs(
            np.fft.rfft(replayed(settings, name, 0, tones(200, 4000), RATE, (), (), treble_only))
        )
        kinds.add(kind := loudspeaker_of(settings, name, with_measured=True))
        assert (spectrum[400] < 0.01 * spectrum[8000]) == (kind == "measured")
    assert kinds == {"monitor", "measured"}


def test_speed_raises_the_pitch_and_shortens_the_recording_alike():
    faster = Speed(1.25)(tones(200), RATE, np.random.default_rng(0))
    assert len(faster) == 2 * RATE / 1.25
    assert np.abs(np.fft.rfft(faster[-RATE:])).argmax() == 250


def test_a_reflection_is_a_weaker_and_later_copy():
    impulse = signal.unit_impulse(200, 10, np.float32)
    echoed = Reflections(1, 0.005, 20)(impulse, RATE, np.random.default_rng(0))
    np.testing.assert_allclose(echoed, impulse + 0.1 * np.roll(impulse, 80), atol=1e-7)
    assert Reflections(1, 0.005, 20)(impulse[:50], RATE, np.random.default_rng(0)).sum() == 1
