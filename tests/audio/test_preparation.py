import numpy as np
import oracles
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import firwin, resample_poly

from replaycm import eer, extract
from replaycm.audio.filtering import band_passed
from replaycm.audio.preparation import Preparation, common_band_edge

EDGED = Preparation(band_edge_hz=common_band_edge(16000))
UPSAMPLERS = [
    lambda samples, rate: soxr.resample(samples, 16000, rate),
    lambda samples, rate: resample_poly(samples, rate, 16000),
]


def sixteen_bit(samples):
    return (np.round(samples * 32768) / 32768).astype(np.float32)


@given(st.integers(1, 9000))
def test_the_filter_is_a_centred_convolution(length):
    samples = np.random.default_rng(length).uniform(-1, 1, length).astype(np.float32)
    taps = firwin(257, [0.1, 0.4], window=("kaiser", 10), pass_zero=False, scale=False, fs=1)
    filtered = band_passed(samples, 0.1, 0.4)
    assert filtered.dtype == np.float32
    np.testing.assert_allclose(filtered, np.convolve(samples, taps)[128:-128], atol=2e-6)


def test_without_a_band_edge_only_trimming_is_done():
    samples = np.pad(oracles.voice(), 4000)
    assert Preparation().apply(samples) is samples
    trimmed = Preparation(trim=True).apply(samples)
    assert np.shares_memory(trimmed, samples) and 8000 <= len(trimmed) < 8800


def test_the_band_below_the_edge_is_kept_and_the_band_above_is_always_the_same():
    low, high = (0.5 * np.sin(2 * np.pi * hertz / 16000 * np.arange(16000)) for hertz in (6700, 7300))
    floor = EDGED.apply(np.zeros(16000, np.float32))
    assert floor.std() == pytest.approx(2**-15, rel=0.02)
    prepared = EDGED.apply((low + high).astype(np.float32))
    np.testing.assert_allclose((prepared - floor)[250:-250], low[250:-250], atol=1e-5)
    np.testing.assert_array_equal(prepared, EDGED.apply((low + high).astype(np.float32)))


@pytest.mark.parametrize("name", ["lfs", "lfcc_raw", "cqcc", "ripple"])
def test_how_a_recording_was_stored_cannot_be_learnt(name):
    random = np.random.default_rng(0)
    voices = [sixteen_bit(random.uniform(0.1, 1) * oracles.voice(seed=seed)) for seed in range(60)]
    rates = random.choice([22050, 44100, 48000], len(voices)).tolist()
    copies = [
        soxr.resample(sixteen_bit(UPSAMPLERS[index % 2](voice, rate)), rate, 16000)[: len(voice)]
        for index, (voice, rate) in enumerate(zip(voices, rates, strict=True))
    ]

    def storage_eer(preparation):
        features = np.array([[extract(name, preparation.apply(x)) for x in xs] for xs in (voices, copies)])
        vectors = np.concatenate([features.mean(axis=2), features.std(axis=2)], axis=-1)
        train, test = vectors[:, :30], vectors[:, 30:]
        weights = (train[0] - train[1]).mean(axis=0) / (train.var(axis=1).sum(axis=0) + 1e-4)
        return eer(*(test @ weights))

    # Chance is a little under a half, on the convex hull of 30 + 30 trials.
    assert storage_eer(Preparation()) < 0.2 and storage_eer(EDGED) > 0.35
