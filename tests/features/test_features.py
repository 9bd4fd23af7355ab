import numpy as np
import oracles
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from oracles import voice
from scipy.fft import dct
from scipy.signal import fftconvolve

import replaycm
from replaycm.audio.trimming import trim
from replaycm.features.definitions import BUILT_IN
from replaycm.features.signal.logarithm import log_in_place
from replaycm.features.signal.spectrum import whole_spectrum
from replaycm.models.gmm import Model

DIMENSIONS = {"mfs": 99, "lfs": 69, "cqcc": 90, "ripple": 85, "ripple_short": 85, "echo": 32}
DIMENSIONS |= {"persistence": 37, "colour": 64, "imprint": 135, "spectrogram": 513, "cepstrogram": 513}
# Of `voice()`: the frames, then the first, the second and the last value of the middle frame.
PINNED = {
    "mfs": (48, -0.013, 0.028, -1.053),
    "lfs": (48, -0.033, 0.005, 0.385),
    "mfcc": (48, 2.298, 0.171, -0.003),
    "lfcc": (48, 2.626, 1.544, 0.073),
    "imfcc": (48, 0.788, 1.739, 0.03),
    "cqcc": (59, 13.737, 5.445, -0.143),
    "cqcc_v2": (59, 1.188, 0.342, -0.214),
    "lfcc_raw": (48, -4.277, 9.356, 0.072),
    "spectrogram": (14, -10.159, -9.371, -11.877),
    "cepstrogram": (14, -185.399, 31.638, -0.13),
    "persistence": (1, 4.985, 4.017, -0.131),
    "colour": (1, -3.373, 1.801, -6.021),
    "imprint": (1, 4.985, 4.017, -6.021),
    "ripple": (1, 4.812, 2.419, -0.348),
    "ripple_short": (1, 4.963, 2.187, -0.05),
    "echo": (1, -3.306, -3.527, -0.005),
}


def centred(frames):
    return frames - frames.mean(axis=0)


@pytest.mark.parametrize(("name", "bank"), [("mfs", ("mel", 100, 1024)), ("lfs", ("linear", 70, 512))])
@pytest.mark.parametrize("width", [2, 3, 6])
def test_slopes_match_librosa_and_a_polynomial_fit(name, bank, width):
    expected = centred(oracles.slopes(oracles.log_energies(voice(), *bank), width))
    np.testing.assert_allclose(replaycm.extract(name, voice(), width=width), expected, atol=2e-3)


@pytest.mark.parametrize(
    ("name", "bank"), [("mfcc", ("mel", 40)), ("lfcc", ("linear", 70)), ("imfcc", ("inverted", 40))]
)
def test_cepstra_match_librosa(name, bank):
    static = dct(oracles.log_energies(voice(), *bank, 512), norm="ortho")[:, :20]
    np.testing.assert_allclose(
        replaycm.extract(name, voice()), centred(oracles.with_deltas(static, 2)), atol=1e-3
    )


@pytest.mark.parametrize(
    ("frame_ms", "points"), [(2, 32), (4, 64), (8, 128), (10, 256), (128, 2048), (200, 4096)]
)
def test_every_fft_size_matches_librosa(frame_ms, points):
    settings = {"filters": 10, "coefficients": 10, "deltas": 0, "frame_ms": frame_ms, "hop_ms": 7}
    energies = oracles.log_energies(voice(), "linear", 10, points, length=16 * frame_ms, hop=112)
    np.testing.assert_allclose(
        replaycm.extract("lfcc_raw", voice(), **settings), dct(energies, norm="ortho"), atol=1e-3
    )


@pytest.mark.parametrize("length", [40, 400, 3200, 7919, 16001])
def test_cqcc_matches_the_plain_transform(length):
    expected = centred(oracles.with_deltas(oracles.cqcc(voice(length)), 3))
    np.testing.assert_allclose(replaycm.extract("cqcc", voice(length)), expected, atol=0.01)


def test_cqcc_of_a_long_recording_matches_without_normalisation():
    samples = voice(90001)
    frames = replaycm.extract("cqcc", samples, deltas=0, normalize="none")
    np.testing.assert_allclose(frames, oracles.cqcc(samples), atol=0.02)


def test_cqcc_v2_has_log_energy_and_unit_variance():
    expected = centred(oracles.with_deltas(oracles.cqcc(voice(), 20, log_energy=True), 3))
    np.testing.assert_allclose(
        replaycm.extract("cqcc_v2", voice()), expected / expected.std(axis=0, ddof=1), atol=2e-3
    )


def test_cqcc_v2_gives_the_published_matlab_scores(reference_data):
    folder = reference_data / "asvspoof2017"
    model = Model(np.load(folder / "cqcc_v2_gmms.npz"))
    published = dict(
        line.split() for path in folder.glob("scores/gmm.*") for line in path.read_text().splitlines()
    )
    recordings = sorted(folder.glob("wav/*.wav"))
    assert len(recordings) == 11
    for path in recordings:
        score = model.score(replaycm.extract("cqcc_v2", replaycm.read_audio(path)))
        assert score == pytest.approx(float(published[path.stem]), abs=0.002)


def test_the_quick_logarithm_is_the_logarithm():
    values = np.r_[np.geomspace(1e-37, 1e38, 10_000), np.linspace(0.5, 2, 10_000)].astype(np.float32)
    np.testing.assert_allclose(log_in_place(values.copy()), np.log(values.astype(np.float64)), rtol=3e-7)
    assert np.isnan(log_in_place(np.array([np.inf, np.nan], np.float32))).all()


@given(st.integers(1, 5000) | st.integers(20_000, 50_000))
@example(2**15 - 1)
@example(40_500)  # fast, and an odd number of columns
@example(48_000)
def test_the_whole_spectrum_is_the_dft(length):
    samples = np.random.default_rng(length).standard_normal(length)
    np.testing.assert_allclose(whole_spectrum(samples), np.fft.rfft(samples), rtol=0, atol=1e-9 * length**0.5)


@pytest.mark.parametrize("name", BUILT_IN)
def test_regression(name):
    frames = replaycm.extract(name, voice())
    assert frames.dtype == np.float32
    assert frames.shape == (PINNED[name][0], DIMENSIONS.get(name, 60))
    np.testing.assert_allclose(frames[len(frames) // 2, [0, 1, -1]], PINNED[name][1:], atol=5e-3)


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("rate", [8000, 16000])
def test_silence_constants_and_single_samples_give_finite_features(name, rate):
    for samples in (
        np.zeros(5000),
        np.ones(5000),
        np.r_[np.zeros(3000), voice(999)],
        np.array([0.5]),
        voice(399),
    ):
        frames = replaycm.extract(name, samples, sample_rate=rate)
        assert len(frames) and np.isfinite(frames).all()


def test_normalised_silence_is_zero():
    assert not replaycm.extract("mfcc", np.zeros(5000), normalize="cmvn").any()


def test_a_second_room_deepens_the_ripple():
    rng = np.random.default_rng(0)
    rooms = rng.standard_normal((2, 400)) * np.exp(-np.arange(400) / 100)
    once = fftconvolve(1e-3 * rng.standard_normal(80000), rooms[0])
    depths = [replaycm.extract("ripple", signal)[0, 4] for signal in (once, fftconvolve(once, rooms[1]))]
    # The log responses of rooms in series add, and so do their variances.
    assert np.sinh(depths[1]) / np.sinh(depths[0]) == pytest.approx(2, rel=0.2)


def test_an_echo_shows_in_its_own_band_whatever_the_gain():
    noise = 0.05 * np.random.default_rng(0).standard_normal(64000)
    echoed = noise + 0.7 * np.roll(noise, 240)  # 15 ms: the fifth band runs from 11.3 to 20.7 ms
    plain, heard = replaycm.extract("echo", noise)[0], replaycm.extract("echo", echoed)[0]
    assert np.argmax((heard - plain)[:8]) == 4
    np.testing.assert_allclose(replaycm.extract("echo", echoed / 8)[0], heard, atol=0.01)


def test_trim_keeps_frames_within_25_db_of_the_loudest():
    levels = np.repeat([0.0, 10 ** (-30 / 20), 10 ** (-24.9 / 20), 1, 0, 1], 1600)
    kept = trim(np.r_[levels, np.zeros(1600)], 16000)
    assert kept[0] == levels[3200]
    assert len(kept) == 9440 + 400 - 3200  # the last frame to touch the speech starts at 9,440
    assert len(trim(np.zeros(1000), 16000)) > 0


@pytest.mark.parametrize(
    ("name", "samples", "settings", "message"),
    [
        ("mfc", voice(), {}, "Did you mean mfcc"),
        ("mfs", voice(), {"widht": 2}, "Did you mean width"),
        ("mfs", np.zeros((100, 2)), {}, "one channel"),
        ("mfs", [], {}, "not empty"),
        ("mfs", np.zeros(500, np.int16), {}, "32768"),
        ("mfs", [0.1, np.nan], {}, "NaN"),
    ],
)
def test_bad_calls_name_the_cure(name, samples, settings, message):
    with pytest.raises(replaycm.InputError, match=message):
        replaycm.extract(name, samples, **settings)
