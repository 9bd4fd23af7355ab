"""Each transform is measured as an instrument would measure it, with SciPy where that helps."""

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from replaycm.acoustics.chains import OneOf, Sometimes, apply, generator
from replaycm.acoustics.codecs import Codec
from replaycm.acoustics.devices import TELEPHONE_BAND, Band, Device, Microphone
from replaycm.acoustics.levels import Clipping, Gain, Offset, Saturation
from replaycm.acoustics.noise import Noise, RecordedNoise
from replaycm.acoustics.rooms import MeasuredResponse, Room
from replaycm.acoustics.timing import Crop, Padding, Resampling
from replaycm.corpus.demo.voice import speak

RATE = 16000
LOUDSPEAKER = Device((110, 1000), (2, 6), (4000, 16000), (2, 6), resonance_db=(2, 4))


def run(transform, samples, seed=0, rate=RATE):
    return transform(np.asarray(samples, dtype=np.float32), rate, np.random.default_rng(seed))


def tone(hertz, seconds=1.0):
    return 0.1 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)


def babble(rate=RATE):
    samples = speak(rate + 37, rate, speaker=np.random.default_rng(1), take=np.random.default_rng(2))
    return 0.5 * samples / np.abs(samples).max()


def decibels(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)))


def gains(transform, seed=0):
    """In dB, at each whole number of hertz."""
    impulse = signal.unit_impulse(RATE, "mid")
    return 20 * np.log10(np.abs(np.fft.rfft(run(transform, impulse, seed))) + 1e-12)


@pytest.mark.parametrize("snr", [0, 20, 45])
@pytest.mark.parametrize("silence", [0, 3 * RATE])
@pytest.mark.parametrize("kind", ["white", "brown", "long recording", "short recording"])
def test_the_snr_is_that_of_the_speech_whatever_the_silence(snr, silence, kind):
    recording = 5 + np.random.default_rng(0).normal(size=10 * RATE)
    transform = {
        "white": Noise(snr, colour=0),
        "brown": Noise(snr, colour=2),
        "long recording": RecordedNoise([recording], snr),
        "short recording": RecordedNoise([recording[:5000]], snr),
    }[kind]
    samples = np.pad(tone(400), silence)
    assert decibels(tone(400)) - decibels(run(transform, samples) - samples) == pytest.approx(snr, abs=0.1)


@pytest.mark.parametrize("colour", [0, 1, 2])
def test_noise_falls_by_3_db_an_octave_for_each_step_of_colour(colour):
    samples = tone(400, seconds=8)
    hertz, power = signal.welch(run(Noise(0, colour), samples) - samples, RATE, nperseg=1024)
    slope = np.polyfit(np.log2(hertz[10:-1]), 10 * np.log10(power[10:-1]), 1)[0]
    assert slope == pytest.approx(-3.01 * colour, abs=0.1)


def test_recorded_noise_is_a_stretch_of_one_of_the_recordings():
    transform, samples = RecordedNoise([tone(1000, 3), tone(3000, 0.1)], 10), tone(400)
    heard = {np.abs(np.fft.rfft(run(transform, samples, seed) - samples)).argmax() for seed in range(10)}
    assert heard == {1000, 3000}


@pytest.mark.parametrize("rate", [8000, 48000])
@pytest.mark.parametrize(("seconds", "direct"), [(0.15, 12), (0.4, 0), (1.2, -5)])
def test_a_room_has_its_decay_time_and_its_direct_sound(rate, seconds, direct):
    response = run(Room(seconds, direct), signal.unit_impulse(2 * rate), rate=rate).astype(float)
    remaining = np.cumsum(response[:0:-1] ** 2)[::-1]  # Schroeder's integral, after the direct sound
    curve = 10 * np.log10(remaining / remaining[0] + 1e-30)
    assert 2 * (np.argmax(curve < -35) - np.argmax(curve < -5)) / rate == pytest.approx(seconds, rel=0.1)
    assert 10 * np.log10(response[0] ** 2 / remaining[0]) == pytest.approx(direct, abs=0.01)
    assert np.sum(response**2) == pytest.approx(1, abs=1e-4)


def test_a_measured_response_is_convolved_with_its_peak_in_place():
    response = np.random.default_rng(0).normal(size=3000) * np.exp(-np.arange(3000) / 500)
    response[40] = -30
    expected = np.convolve(babble(), response / np.linalg.norm(response))[40:][: len(babble())]
    np.testing.assert_allclose(run(MeasuredResponse([7 * response]), babble()), expected, atol=1e-6)


@pytest.mark.parametrize(("edge", "order"), [(60, 1), (100, 2), (500, 6)])
def test_a_high_pass_is_butterworths(edge, order):
    hertz = np.arange(edge // 2, 7000)
    _, expected = signal.freqs(*signal.butter(order, edge, "highpass", analog=True), hertz)
    measured = gains(Band(edge, order=order))[hertz]
    np.testing.assert_allclose(measured, 20 * np.log10(np.abs(expected)), atol=0.1)


def test_the_telephone_band_runs_from_300_to_3400_hz():
    measured = gains(TELEPHONE_BAND)
    assert np.flatnonzero(measured > -3.01)[[0, -1]] == pytest.approx([300, 3400], rel=0.005)
    assert max(measured[:200].max(), measured[5100:].max()) < -40


def test_a_device_has_its_edges_its_tilt_and_its_resonances():
    flat = gains(Device(200, 4, 5000, 8, resonance_db=0))
    assert np.flatnonzero(flat > -3.01)[[0, -1]] == pytest.approx([200, 5000], rel=0.01)
    tilt = gains(Device(200, 4, 5000, 8, resonance_db=0, tilt_db=-2)) - flat
    assert tilt[[500, 1000, 4000]] == pytest.approx([2, 0, -4], abs=0.02)
    bumps = [(gains(Device(200, 4, 5000, 8, resonance_db=3), seed) - flat)[300:5000] for seed in range(30)]
    assert 1.5 < np.std(bumps) < 4


def test_loudspeakers_lose_the_bass_that_microphones_keep():
    def bass(device):
        return np.median([np.diff(gains(device, seed)[[1000, 120]]) for seed in range(30)])

    assert bass(LOUDSPEAKER) < -20
    assert bass(Microphone()) > -4


def test_gain_offset_clipping_and_padding():
    samples = tone(400).astype(np.float32)
    np.testing.assert_allclose(run(Gain(-20), samples), samples / 10, atol=1e-8)
    np.testing.assert_allclose(run(Offset(0.02), samples), samples + 0.02)
    np.testing.assert_allclose(run(Clipping(20), samples), np.clip(samples, -0.01, 0.01), atol=1e-8)
    np.testing.assert_array_equal(run(Padding(0.5), samples), np.r_[np.zeros(8000), samples, np.zeros(8000)])


def test_saturation_makes_the_harmonics_of_its_taylor_series():
    peak = 0.1 * 2**0.5  # of a sine whose RMS level is the drive
    lines = np.abs(np.fft.rfft(run(Saturation(0.1, bias=0), tone(400))))
    assert lines[1200] / lines[400] == pytest.approx(peak**2 / 12, rel=0.02)
    lines = np.abs(np.fft.rfft(run(Saturation(0.1, bias=0.1), tone(400))))
    assert lines[800] / lines[400] == pytest.approx(np.tanh(0.1) * peak / 2, rel=0.02)
    assert lines[400] == pytest.approx(0.1 * RATE / 2, rel=0.01)


@given(st.integers(0, 1000), st.sampled_from([0.25, 2.0]))
def test_a_crop_lies_within_the_speech_or_around_it(seed, seconds):
    samples = np.pad(np.linspace(0.5, 1, RATE, dtype=np.float32), 3 * RATE)
    crop = run(Crop(seconds), samples, seed)
    assert len(crop) == seconds * RATE
    assert crop.tobytes() in samples.tobytes()
    assert np.count_nonzero(crop) >= min(len(crop), RATE) - 400


@pytest.mark.parametrize(("rate", "edge"), [(8000, 4000), (11025, 5512), (44100, 8000)])
def test_resampling_keeps_the_band_that_both_rates_hold(rate, edge):
    measured = gains(Resampling(rate))
    assert np.abs(measured[: round(0.9 * edge)]).max() < 0.1
    assert measured[edge:].max() < -60


@pytest.mark.parametrize("rate", [8000, 16000, 20000, 44100])
@pytest.mark.parametrize("name", ["opus", "aac", "mp3"])
def test_a_codec_is_aligned_to_the_sample_and_to_both_ends(name, rate):
    samples = babble(rate)[rate // 4 : -rate // 4]
    coded = run(Codec(name, 48), samples, rate=rate)
    assert len(coded) == len(samples)
    lags = signal.correlation_lags(len(coded), len(samples))
    assert lags[signal.correlate(coded, samples).argmax()] == 0
    for part in (slice(None), slice(rate // 50), slice(-rate // 50, None)):
        assert 5 < decibels(samples[part]) - decibels((coded - samples)[part]) < 70


@pytest.mark.parametrize("name", ["opus", "aac", "mp3"])
def test_a_codec_loses_more_at_a_lower_rate_and_does_not_clip(name):
    loud = 8 * babble()
    low, high = (run(Codec(name, kilobits), loud) for kilobits in (16, 64))
    assert 1 - np.corrcoef(low, loud)[0, 1] > 2 * (1 - np.corrcoef(high, loud)[0, 1])
    assert np.abs(high).max() == pytest.approx(4, rel=0.1)


def test_mp3_is_what_another_decoder_reads_from_a_file(tmp_path):
    frame = av.AudioFrame.from_ndarray(babble()[None], format="fltp", layout="mono")
    frame.sample_rate, frame.pts = RATE, 0
    with av.open(tmp_path / "coded.mp3", "w") as file:
        stream = file.add_stream("libmp3lame", rate=RATE, layout="mono", bit_rate=32000)
        file.mux([*stream.encode(frame), *stream.encode(None)])
    expected, _ = soundfile.read(tmp_path / "coded.mp3")
    np.testing.assert_allclose(run(Codec("mp3", 32), babble()), expected[: len(babble())], atol=1e-3)


def test_chains_keep_their_order_and_their_odds():
    assert apply([Offset(1), Gain(20)], np.zeros(1), RATE, generator()) == pytest.approx(10)
    transform = Sometimes(0.4, OneOf([Offset(1), Offset(2)]))
    outcomes = [int(run(transform, [0], seed)[0]) for seed in range(2000)]
    assert np.bincount(outcomes) / 2000 == pytest.approx([0.6, 0.2, 0.2], abs=0.03)


@pytest.mark.parametrize(
    "transform",
    [
        *(Room(), MeasuredResponse([np.arange(900.0)]), MeasuredResponse([np.zeros(9)])),
        *(Noise(), RecordedNoise([np.arange(900.0)]), RecordedNoise([np.zeros(9)])),
        *(Microphone(), LOUDSPEAKER, TELEPHONE_BAND, Resampling(11025)),
        *(Gain((-9, 9)), Offset((0, 1)), Clipping(), Saturation()),
        *(Codec(name, (8, 256)) for name in ("opus", "aac", "mp3")),
    ],
    ids=lambda transform: type(transform).__name__,
)
@pytest.mark.parametrize(("length", "level"), [(1, 0.1), (200, 0.1), (1601, 0.1), (1601, 0)])
def test_any_input_gives_as_many_finite_floats_and_the_same_again(transform, length, level):
    samples = level * np.random.default_rng(0).standard_normal(length, dtype=np.float32)
    samples.flags.writeable = False
    result = run(transform, samples)
    assert (result.dtype, result.shape) == (np.float32, samples.shape)
    assert np.isfinite(result).all()
    assert result.tobytes() == run(transform, samples).tobytes()
