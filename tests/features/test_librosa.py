import inspect
import sys
from contextlib import chdir
from pathlib import Path

import librosa
import numpy as np
import oracles
import pytest
import yaml
from harness import CHECKOUT, run
from results.experiments import audio_config, planned, run_jobs, trials

from replaycm import Detector, InputError, extract, read_audio
from replaycm.detector.file import FORMAT_ATTRIBUTE, FORMAT_VERSION
from replaycm.features.librosa import FUNCTIONS
from replaycm.pipeline.keys.recipe import Recipe
from replaycm.pipeline.planning.experiment import Experiment
from replaycm.support import records

FRAMES = {"n_fft": 512, "hop_length": 160}
QUICK = ("melspectrogram", "rms", "spectral_centroid", "spectral_flatness")  # others compile or load more


def ours(function, samples, rate=16000, **settings):
    return extract("own", samples, sample_rate=rate, type="librosa", function=function, **settings)


def test_every_frame_level_function_of_the_oldest_librosa_is_offered():
    functions = dict(inspect.getmembers(librosa.feature, inspect.isfunction))
    of_audio = {name for name, function in functions.items() if "y" in inspect.signature(function).parameters}
    assert of_audio - {"tempo", "hybrid_tempogram"} == FUNCTIONS.keys()  # librosa 0.11 lacks the second


@pytest.mark.filterwarnings("ignore:n_fft")
@pytest.mark.parametrize(
    "function", [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in FUNCTIONS]
)
def test_frames_are_librosas_own_at_the_given_rate(function):
    options = {"intervals": "equal"} if function == "chroma_vqt" else {}
    rate = {} if function in ("rms", "spectral_flatness", "zero_crossing_rate") else {"sr": 32000}
    expected = getattr(librosa.feature, function)(y=oracles.voice(), **rate, **options).T
    expected = np.abs(expected) if function == "fourier_tempogram" else expected
    np.testing.assert_allclose(ours(function, oracles.voice(), 32000, options=options), expected, rtol=1e-6)


def test_options_then_the_log_deltas_and_normalisation():
    options = FRAMES | {"n_mels": 20, "htk": True}
    power = librosa.feature.melspectrogram(y=oracles.voice(), sr=16000, window=("kaiser", 8), **options)
    static = np.log(power + 1e-10)
    expected = np.vstack([static, librosa.feature.delta(static, width=5, mode="nearest")]).T
    options["window"] = ["kaiser", 8]
    found = ours("melspectrogram", oracles.voice(), options=options, log=True, deltas=1, normalize="cms")
    np.testing.assert_allclose(found, expected - expected.mean(axis=0), atol=1e-4)


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("{}", "function: this setting is required"),
        ("{function: spectral_centriod}", "function: .* Did you mean spectral_centroid"),
        ("{function: delta}", "function: 'delta' is not a frame-level function"),
        ("{function: mfcc, options: {n_mel: 9}}", "options.n_mel: .* Did you mean n_mels"),
        ("{function: mfcc, options: {sr: 8000}}", "options.sr: .* Remove it"),
        ("{function: rms, options: {hop_length: 2020-01-01}}", "options.hop_length: give a number"),
        ("{function: rms, options: {hop_length: 0}}", "options: librosa.feature.rms fails .* hop_length"),
        ("{function: melspectrogram, options: {window: han_}}", "options: .* fails .*han_"),
        ("{function: melspectrogram, options: {n_fft: 64}}", "options: .* Empty filters"),
        ("{function: melspectrogram, options: {n_mels: 0}}", "options: "),
        ("{function: poly_features, log: true}", "log: poly_features gives negative values"),
    ],
)
def test_a_wrong_function_or_option_is_refused_with_the_settings(definition, message):
    with pytest.raises(InputError, match=rf"^features\.own\.{message}"):
        Experiment(
            {"streams": ["own"], "features": {"own": {"type": "librosa", **yaml.safe_load(definition)}}}
        )


def test_librosa_is_not_loaded_for_a_definition_that_is_not_in_use(tmp_path):
    script = (
        "import sys; from replaycm.pipeline.planning.experiment import Experiment\n"
        "Experiment({'features': {'own': {'type': 'librosa', 'function': 'rms'}}})\n"
        "print('librosa' in sys.modules)"
    )
    assert (
        run([sys.executable, "-c", script], cwd=tmp_path, PYTHONPATH=str(CHECKOUT / "src")).stdout
        == "False\n"
    )


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The folder of an experiment with one such stream, its config, and its files."""
    folder = tmp_path_factory.mktemp("librosa")
    config = audio_config(folder, trials(train=12, dev=12, eval=4), lambda row: 0.05)
    own = {"type": "librosa", "function": "spectral_centroid", "options": FRAMES, "deltas": 1}
    config |= {"streams": ["own"], "features": {"own": own}}
    with chdir(folder):
        tables, detector = run_jobs(config, "tables", "detector")
    (folder / "detector.h5").write_bytes(detector.files["detector.h5"])
    return folder, config, tables.files


def test_its_detector_needs_no_trust_and_repeats_the_workflows_scores(made):
    folder, _, files = made
    detector = Detector.load(folder / "detector.h5")
    for name, score in map(str.split, files["scores/raw-own/eval.txt"].decode().splitlines()):
        assert detector.assess(read_audio(folder / f"{name}.wav")).streams == {"own": float(score)}


def test_librosas_version_is_in_the_key_of_this_feature_alone(made):
    folder, config, _ = made
    with chdir(folder):
        experiment, rules = planned(config | {"streams": ["own", "lfs"]})
        paths = (
            rules.features_path(experiment, one, experiment.dev.shards[0])
            for one in experiment.streams.values()
        )
        versions = [Recipe.read(Path(path).stem).code.libraries.get("librosa") for path in paths]
    assert versions == [None, librosa.__version__]


@pytest.mark.parametrize(
    "change",
    [
        {"function": "inverse.mel_to_audio"},
        {"function": "__getattr__"},
        {"function": "stack_memory"},
        {"function": ["rms"]},
        {"options": {"S": [1]}},
        {"options": {"window": {"a": 1}}},
        {"options": ["n_fft"]},
    ],
)
def test_a_stored_detector_reaches_only_the_listed_functions_with_plain_options(made, tmp_path, change):
    with records.open_hdf5(made[0] / "detector.h5") as file:
        record = records.read(file)
    record.meta["streams"]["own"]["feature"] |= change
    (tmp_path / "edited.h5").write_bytes(records.to_bytes(record, **{FORMAT_ATTRIBUTE: FORMAT_VERSION}))
    with pytest.raises(InputError, match=r"not a frame-level|no option of|give a"):
        Detector.load(tmp_path / "edited.h5")
