"""`spectrogram` and `cepstrogram`, against SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from replaycm import InputError, extract

NOISE = np.random.default_rng(0).normal(0, 0.1, 16000).astype(np.float32)


def test_it_is_scipys_spectrogram_with_a_floor_below_the_mean_power():
    window = signal.windows.hann(514)[1:-1]
    hertz, _, density = signal.spectrogram(
        NOISE, 16000, window, noverlap=512 - 160, detrend=False, return_onesided=False
    )
    power = 16000 * density[(hertz >= 100) & (hertz <= 7000)].T
    found = extract("spectrogram", NOISE, frame_ms=32, hop_ms=10, low_hz=100, high_hz=7000, floor_db=20)
    np.testing.assert_allclose(found, np.log(power + np.mean(NOISE**2) / 100), atol=1e-4)


@given(st.integers(2, 257))
def test_bands_start_a_bin_apart_and_each_keeps_the_level_of_a_flat_spectrum(bands):
    click = signal.unit_impulse(512, "mid", np.float32)
    bins, banded = (extract("spectrogram", click, frame_ms=32, bands=count) for count in (None, bands))
    np.testing.assert_allclose(banded, np.full((1, bands), bins.mean()), atol=1e-4)
    if bands > 2:
        lowest = [extract("spectrogram", NOISE, frame_ms=32, bands=count)[:, 0] for count in (None, bands)]
        np.testing.assert_allclose(*lowest, atol=1e-4)


def test_the_last_band_lies_at_the_top():
    tone = 0.1 * np.sin(2 * np.pi * 6990 * np.arange(4000) / 16000)
    assert extract("spectrogram", tone, bands=60, high_hz=7000).mean(axis=0).argmax() == 59


def test_an_echo_is_a_peak_of_the_cepstrogram_at_its_delay():
    echoed = NOISE + 0.7 * np.roll(NOISE, 80)
    cepstra = extract("cepstrogram", echoed, coefficients=200)
    assert cepstra.shape[1] == 200 and 1 + cepstra.mean(axis=0)[1:].argmax() == 80


@pytest.mark.parametrize("name", ["spectrogram", "cepstrogram"])
@pytest.mark.parametrize("samples", [NOISE[:3], np.zeros(2000, "f")])
def test_a_click_and_silence_give_finite_frames(name, samples):
    assert np.isfinite(extract(name, samples)).all()


@pytest.mark.parametrize("changes", [{"low_hz": 9000}, {"bands": 600}, {"coefficients": 600}])
def test_impossible_settings_are_refused_by_name(changes):
    with pytest.raises(InputError, match=rf"features\.cepstrogram\.{min(changes)}"):
        extract("cepstrogram", NOISE, **changes)
