"""The FFTs in blocks and in matrices, against plain ones in double precision."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from replaycm.acoustics.noise import Hum
from replaycm.acoustics.spectra import convolved, equalised, fast_length, signal_of

LENGTHS = st.integers(1, 40) | st.integers(1, 40_000)


def noise(length):
    return np.random.default_rng(length).standard_normal(length, np.float32)


@given(LENGTHS, LENGTHS, st.floats(0, 1))
def test_convolving_in_blocks_is_convolving(length, taps, place):
    samples, response, start = noise(length), noise(taps)[::-1] / taps**0.5, round(place * (taps - 1))
    expected = signal.fftconvolve(samples.astype(float), response.astype(float))[start:][:length]
    np.testing.assert_allclose(convolved(samples, response, start=start), expected, atol=1e-5)


@given(LENGTHS)
def test_the_signal_of_a_spectrum_is_its_inverse_fft(length):
    size = fast_length(length)
    spectrum = noise(2 * (size // 2 + 1)).view(np.complex64)
    expected = np.fft.irfft(spectrum.astype(complex), size, norm="ortho")
    np.testing.assert_allclose(signal_of(spectrum, size), expected, atol=1e-5)


@given(LENGTHS)
def test_a_gain_that_turns_with_frequency_is_a_delay(length):
    samples = noise(length)
    delayed = equalised(samples, 16000, lambda hertz: np.exp(-2j * np.pi * 3 / 16000 * hertz.astype(float)))
    np.testing.assert_allclose(delayed, np.r_[np.zeros(3), samples][:length], atol=1e-5)


@pytest.mark.parametrize("rate", [8000, 11025, 44100])
@pytest.mark.parametrize("seed", range(3))
def test_hum_is_six_harmonics_of_the_mains_and_nothing_else(rate, seed):
    samples = noise(2 * rate)
    spectrum = np.abs(np.fft.rfft(Hum(0)(samples, rate, np.random.default_rng(seed)) - samples))
    hertz = np.flatnonzero(spectrum > 1e-5 * spectrum.max()) / 2
    assert hertz.tolist() in ([mains * order for order in range(1, 7)] for mains in (50, 60))
