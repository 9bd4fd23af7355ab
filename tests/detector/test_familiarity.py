import csv
from dataclasses import asdict

import numpy as np
import pytest

from replaycm.audio.reading import read_audio
from replaycm.audio.traits import TRAITS, traits_of
from replaycm.corpus.demo.roles import role_of, utterance_id
from replaycm.corpus.demo.synthesis import synthesise
from replaycm.detector.familiarity import COMPARED, Familiarity

RATE = 16000
TIME = np.arange(2 * RATE) / RATE
WHITE = np.random.default_rng(0).standard_normal(len(TIME))


def traits(samples):
    return traits_of(np.asarray(samples, np.float32), RATE)


def demo(subset, count, seconds):
    ids = [utterance_id(subset, index) for index in range(count)]
    audio = [synthesise(name, seed=0, seconds=seconds, sample_rate=RATE) for name in ids]
    return audio, [role_of(name).speaker for name in ids]


def doubted(familiarity, rows):
    return np.mean([familiarity.doubt(row) is not None for row in rows])


def filtered(samples, gain):
    return np.fft.irfft(np.fft.rfft(samples) * gain(np.fft.rfftfreq(len(samples), 1 / RATE)), len(samples))


def telephone(samples):
    return np.round(filtered(samples, lambda hertz: hertz < 3900) * 32768) / 32768


def note(hertz, harmonics=6):
    return sum(np.sin(2 * np.pi * hertz * k * TIME) / k for k in range(1, harmonics + 1))


@pytest.fixture(scope="module")
def training():
    audio, speakers = demo("train", 80, seconds=1.5)
    return np.array([traits(samples) for samples in audio]), speakers


@pytest.fixture(scope="module")
def familiarity(training):
    return Familiarity.fit(*training)


@pytest.fixture(scope="module")
def unheard():
    return demo("eval", 12, seconds=1.5)[0]


@pytest.fixture
def draw(training):
    """Traits of speech with a known distribution: Gaussian, about a mean of each speaker's own."""
    random = np.random.default_rng(0)

    def rows(speakers, each, *, within=5.0, between=0.0):
        groups = np.repeat(np.arange(speakers), each)
        drawn = np.tile(training[0][0], (len(groups), 1))
        drawn[:, COMPARED] += between * random.standard_normal((speakers, len(COMPARED)))[groups]
        drawn[:, COMPARED] += within * random.standard_normal((len(groups), len(COMPARED)))
        return drawn, groups

    return rows


@pytest.mark.parametrize("seconds", [0.6, 1.5])
def test_new_speakers_of_the_demo_are_familiar(seconds):
    audio, speakers = demo("train", 60, seconds)
    fitted = Familiarity.fit([traits(samples) for samples in audio], speakers)
    assert doubted(fitted, map(traits, demo("eval", 100, seconds)[0])) <= 0.03


NOT_SPEECH = {
    "mains hum": (sum(np.sin(2 * np.pi * 50 * k * TIME + k**2) / k for k in range(1, 12)), "hum"),
    "buzz": (note(50, 40), "buzz"),
    "tone": (note(440, 1), "a tone"),
    "chirp": (np.sin(2 * np.pi * (100 + 900 * TIME) * TIME), "a tone"),
    "white noise": (WHITE, "noise"),
    "rumble": (filtered(WHITE, lambda hertz: 50 / (hertz + 50)), "noise"),
    "pulsing noise": (WHITE * (1 + np.sin(2 * np.pi * 4 * TIME)), "noise"),
    "clicks": (30.0 * (np.arange(len(TIME)) % 1500 == 700), "clicks"),
    "two chords": (np.where(TIME < 1, note(131) + note(196), note(440) + note(659)), "held notes"),
}


@pytest.mark.parametrize("name", NOT_SPEECH)
def test_other_sounds_are_not_speech_even_if_training_held_them(name):
    sound, likeness = NOT_SPEECH[name]
    row = traits(0.03 * sound + 1e-4 * WHITE[::-1])
    doubt = Familiarity.fit([row] * 16, range(16)).doubt(row)
    assert likeness in doubt and "not speech" in doubt


def test_speech_in_loud_noise_or_long_silence_is_speech(unheard):
    for samples in unheard:
        noisy = samples + 0.5 * samples.std() * np.resize(WHITE, len(samples))
        sparse = np.pad(samples, 5 * RATE)
        for row in traits(noisy), traits(sparse + 0.03 * samples.std() * np.resize(WHITE, len(sparse))):
            assert Familiarity.fit([row], ["one"]).doubt(row) is None


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda samples: samples * 100, "dB louder"),
        (lambda samples: samples / 50, "dB quieter"),
        (lambda samples: samples + 0.02, "has a DC offset"),
        (lambda samples: np.pad(samples, RATE), "digital silence"),
        (lambda samples: samples + 0.02 * np.resize(note(30, 1), len(samples)), "from 20 to 40 Hz"),
        (telephone, "above 4 kHz"),
    ],
)
def test_the_doubt_names_what_changed(familiarity, unheard, change, words):
    for samples in unheard:
        assert words in familiarity.doubt(traits(change(samples)))


def test_telephone_audio_is_doubted_after_16_recordings_unless_they_held_some(training, unheard):
    rows, speakers = training[0][:16], training[1][:16]
    calls = [traits(telephone(samples)) for samples in unheard]
    assert doubted(Familiarity.fit(rows, speakers), calls) == 1
    assert doubted(Familiarity.fit([*rows, *calls[:6]], [*speakers, *"abcdef"]), calls[6:]) == 0


@pytest.mark.parametrize(("speakers", "each"), [(4, 4), (1, 60), (20, 40), (1000, 100)])
def test_few_new_recordings_are_doubted_at_any_size(draw, speakers, each):
    fitted = Familiarity.fit(*draw(speakers, each))
    assert doubted(fitted, draw(1000, 1)[0]) <= 0.02
    assert doubted(fitted, draw(100, 1, within=20)[0]) >= 0.95


def test_the_limit_of_a_large_gaussian_corpus_is_the_chi_squared_quantile(draw):
    from scipy.stats import chi2

    fitted = Familiarity.fit(*draw(500, 100, within=40))
    assert fitted.limit == pytest.approx(chi2.isf(0.006, len(COMPARED)), rel=0.03)


def test_the_limit_allows_for_speakers_that_differ(draw):
    rows, groups = draw(40, 30, within=1, between=4)
    strangers = draw(300, 1, within=1, between=4)[0]
    assert doubted(Familiarity.fit(rows, groups), strangers) <= 0.03
    assert doubted(Familiarity.fit(rows, range(len(rows))), strangers) > 0.5


def test_constant_traits_tolerate_a_small_difference_only(training):
    row, level = training[0][0], np.array(TRAITS) == "level"
    fitted = Familiarity.fit([row] * 16, range(16))
    assert fitted.doubt(row + 3 * level) is None
    assert "20 dB louder" in fitted.doubt(row + 19.5 * level)


@pytest.mark.parametrize("count", [16, 80])
def test_wild_and_silent_recordings_change_nothing(training, unheard, count):
    rows, speakers = training[0][:count], training[1][:count]
    accidents = [np.zeros(RATE), WHITE, np.pad(unheard[0], 3 * RATE), 300 * unheard[1] + 0.5]
    clean = Familiarity.fit(rows, speakers)
    fitted = Familiarity.fit([*rows, *map(traits, accidents)], [*speakers, *speakers[:4]])
    np.testing.assert_equal(asdict(fitted), asdict(clean))


def test_a_corpus_of_several_kinds_knows_each_and_no_other(draw):
    shifts = 40.0 * np.eye(len(TRAITS))[[0, 5, 20, 8]]  # the last is not trained on
    rows, groups = draw(30, 40)
    kinds = np.random.default_rng(1).choice(3, len(rows), p=[0.8, 0.15, 0.05])
    fitted = Familiarity.fit(rows + shifts[kinds], groups)
    shares = [doubted(fitted, draw(200, 1)[0] + shift) for shift in shifts]
    assert max(shares[:2]) <= 0.03
    assert shares[2] <= 0.2
    assert shares[3] >= 0.95


@pytest.mark.parametrize("place", COMPARED)
@pytest.mark.parametrize("step", [-80, 80])
def test_every_trait_has_its_words(training, familiarity, place, step):
    row = training[0][0].copy()
    row[place] += step
    assert "train a detector on such audio" in familiarity.doubt(row)


def test_the_pa_sample_knows_its_own_speakers_and_no_other_corpus(reference_data):
    folder = reference_data / "asvspoof2019-pa"
    with (folder / "corpus.csv").open() as file:
        table = list(csv.DictReader(file))[::2]
    rows = np.array([traits(read_audio(folder / row["path"])) for row in table])
    speakers, held = np.array([row["speaker"] for row in table]), [row["subset"] == "eval" for row in table]
    fitted = Familiarity.fit(rows[np.logical_not(held)], speakers[np.logical_not(held)])
    assert doubted(fitted, rows[held]) <= 0.02
    for other in ("physical/digits", "physical/array", "live-speech"):
        paths = sorted((reference_data / other).rglob("*.flac"))
        doubts = [fitted.doubt(traits(read_audio(path))) for path in paths[:: len(paths) // 30]]
        assert np.mean([doubt is not None and "unlike" in doubt for doubt in doubts]) >= 0.9
