"""`imprint` and its two parts, on signals whose rooms and filters are known."""

import numpy as np
import pytest
from scipy import signal

import replaycm
from replaycm.features.signal import long_frames

RATE = 16000


def bursts(seed, seconds=6):
    """Noise that is on for 100 ms in every 400."""
    noise = np.random.default_rng(seed).standard_normal(seconds * RATE)
    return 0.02 * noise * (1e-3 + (np.arange(len(noise)) % 6400 < 1600))


def echoed(samples, delay_ms, gain):
    return samples + gain * np.roll(samples, delay_ms * RATE // 1000)


def in_room(samples, seed):
    response = np.random.default_rng(seed).standard_normal(4000) * 1e-3 ** (np.arange(4000) / 4000)
    response /= np.linalg.norm(response)
    response[0] = 1
    return signal.fftconvolve(samples, response / 2)


def shared_ripple(samples):
    """The product of the rising and the falling ripple: by band of frequency, and by band of delay."""
    vector = replaycm.extract("persistence", samples)[0]
    return 0.2 * np.sinh(vector[5:10]), 0.05 * np.sinh(vector[24:28])


@pytest.mark.parametrize(("delay_ms", "band"), [(2, 0), (8, 1), (16, 2)])
def test_an_echo_gives_the_ripple_that_theory_says_at_its_delay(delay_ms, band):
    # ln|1 + g·exp(iθ)|² is 2g·cos θ - g²·cos 2θ + ..., whose power is about 2g².
    # A frame sees less of an echo, by the overlap of its window with the delayed one.
    window = signal.windows.hann(2048)
    gain = 0.4 * (window[16 * delay_ms :] @ window[: -16 * delay_ms]) / (window @ window)
    noise = 0.02 * np.random.default_rng(0).standard_normal(30 * RATE)
    by_band, by_delay = shared_ripple(echoed(noise, delay_ms, 0.4))
    assert by_band[2:] == pytest.approx(2 * gain**2, rel=0.2)
    assert by_delay[band] == pytest.approx(2 * gain**2, rel=0.2)
    assert np.delete(by_delay, band).max() < 0.03


@pytest.mark.parametrize("seed", range(3))
def test_a_second_room_adds_to_the_ripple_that_persists(seed):
    once = in_room(bursts(seed), seed + 10)
    live, replayed = (shared_ripple(samples)[0][2:].mean() for samples in (once, in_room(once, seed + 20)))
    assert replayed > 1.5 * live > 0


def test_colour_follows_a_filters_response():
    noise = 0.02 * np.random.default_rng(0).standard_normal(40 * RATE)
    sections = signal.butter(2, 400, "highpass", fs=RATE, output="sos")
    flat, thin = (replaycm.extract("colour", x)[0, :32] for x in (noise, signal.sosfilt(sections, noise)))
    centres = np.geomspace(90, 6800, 65)[1::2]
    expected = np.log(np.abs(signal.sosfreqz(sections, centres, fs=RATE)[1]) ** 2)
    np.testing.assert_allclose(flat, 0, atol=0.25)
    np.testing.assert_allclose((thin - flat)[6:], expected[6:], atol=0.2)
    np.testing.assert_allclose(thin - flat, expected, atol=0.6)


def test_imprint_is_its_parts_side_by_side():
    samples = in_room(bursts(0, seconds=1), 1)
    parts = [
        replaycm.extract("persistence", samples),
        replaycm.extract("persistence", samples, frame_ms=64, delay_splits_ms=[4, 12]),
        replaycm.extract("colour", samples),
    ]
    np.testing.assert_array_equal(replaycm.extract("imprint", samples), np.hstack(parts))


def test_gain_the_bands_ends_and_the_blocks_change_nothing(monkeypatch):
    samples = in_room(bursts(0, seconds=3), 1)[: 3 * RATE] + 1e-3 * bursts(1, 3)[::-1]
    samples += 1e-3 * np.random.default_rng(2).standard_normal(len(samples))
    expected = replaycm.extract("imprint", samples)
    np.testing.assert_allclose(replaycm.extract("imprint", samples / 10), expected, atol=2e-3)
    whistle = 0.01 * np.sin(2 * np.pi * 7600 / RATE * np.arange(len(samples)))
    np.testing.assert_allclose(replaycm.extract("imprint", samples + whistle + 1e-3), expected, atol=0.02)
    monkeypatch.setattr(long_frames, "BLOCK_POINTS", 1)
    np.testing.assert_allclose(replaycm.extract("imprint", samples), expected, atol=1e-4)


@pytest.mark.parametrize("rate", [8000, 11025, 48000, 96000])
@pytest.mark.parametrize("changes", [{}, {"frame_ms": 64, "bands": 64}])
def test_imprint_works_at_any_rate(rate, changes):
    assert np.isfinite(replaycm.extract("imprint", bursts(0, 1), sample_rate=rate, **changes)).all()


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("persistence", {"edges_hz": [900, 300]}),
        ("persistence", {"edges_hz": [100, 900, 300]}),
        ("persistence", {"edges_hz": [7000, 7500]}),
        ("persistence", {"delay_splits_ms": [4, 70]}),
        ("persistence", {"smoothing_hz": 2}),
        ("colour", {"low_hz": 7000}),
        ("colour", {"bands": 200, "frame_ms": 16}),
    ],
)
def test_impossible_settings_are_named(name, changes):
    with pytest.raises(replaycm.InputError, match=f"features.{name}.{next(iter(changes))}"):
        replaycm.extract(name, bursts(0, 1), **changes)
