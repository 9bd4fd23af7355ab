import re
from dataclasses import fields

import pytest
import yaml
from harness import CHECKOUT, snakemake

from replaycm import InputError
from replaycm.acoustics.augmentation import AugmentSettings
from replaycm.corpus.options import Split
from replaycm.features.base import feature_type
from replaycm.features.definitions import BUILT_IN, type_names
from replaycm.features.user_sources import GATHERED
from replaycm.models.base import model_kinds, model_module
from replaycm.pipeline.config import settings
from replaycm.pipeline.config.merging import experiment_configs
from replaycm.pipeline.config.streams import ImportedStream
from replaycm.pipeline.planning.experiment import Experiment


def resolved(config):
    return Experiment(config).resolved()


@pytest.mark.slow  # not slow, but `make test` must pass for a user who has edited the file
def test_the_commented_config_holds_the_defaults():
    (config,) = experiment_configs(yaml.safe_load((CHECKOUT / "config.yaml").read_text()))
    assert resolved(config) == resolved({})


@pytest.mark.parametrize(
    "preset", sorted(CHECKOUT.glob("workflow/presets/*.yaml")), ids=lambda path: path.stem
)
def test_presets_are_valid_and_resolved_settings_load_again(preset, monkeypatch):
    monkeypatch.setattr("replaycm.models.lcnn.find_spec", lambda name: name)  # valid also without PyTorch
    spelt_out = resolved(yaml.safe_load(preset.read_text()))
    again = resolved(yaml.safe_load(yaml.safe_dump(spelt_out)))
    assert yaml.safe_dump(again) == yaml.safe_dump(spelt_out)


def test_resolved_settings_can_be_edited_at_the_top_level():
    edited = resolved({"features": {"mfs": {"gmm": {"seed": 7}}, "lfs": None}})
    edited["gmm"]["components"] = 8
    model = Experiment(edited).streams["mfs"].model_settings
    assert (model.components, model.seed) == ([8], 7)


def test_text_from_the_command_line_means_the_same():
    text = {"streams": "mfs,lfs", "gmm": {"components": ["4", "8"]}, "trim": "true", "experiment": 2019}
    text["features"] = {"mfs": {"width": "5", "fft": "null", "normalize": "none", "gmm": {"components": "2"}}}
    typed = {"streams": ["lfs", "mfs"], "gmm": {"components": [4, 8]}, "trim": True, "experiment": "2019"}
    typed["features"] = {"mfs": {"width": 5, "fft": None, "normalize": "none", "gmm": {"components": 2}}}
    assert resolved(text) == resolved(typed)
    assert [stream.model_settings.components for stream in Experiment(text).streams.values()] == [[4, 8], [2]]


def test_built_in_names_and_keywords_may_be_in_capitals():
    config = "{corpus: Demo, streams: [MFS, Lfs], features: {MFS: {normalize: CMVN, scale: Linear}}}"
    assert resolved(yaml.safe_load(config)) == resolved(yaml.safe_load(config.lower()))


def test_a_built_in_feature_changes_key_by_key_and_can_be_spelt_out():
    spelt_out = {"type": "slope", "scale": "mel", "filters": 100, "width": 5, "fft": 1024}
    config = {"streams": ["mfs", "own"], "features": {"mfs": {"width": 5}, "own": spelt_out}}
    streams = Experiment(config).streams
    assert streams["mfs"].feature == streams["own"].feature


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("{stream: [mfs]}", "stream: there is no such setting. Did you mean streams"),
        ("{gmm: {component: 8}}", "gmm.component: .* Did you mean components"),
        ("{gmm: 512}", "gmm: 512 is not allowed. Give a mapping"),
        ("{gmm: {components: [64, 0]}}", "gmm.components: 0 is not allowed"),
        ("{gmm: {components: []}}", "gmm.components"),
        ("{gmm: {iterations: yes}}", "gmm.iterations: True is not allowed"),
        ("{cohort: {size: 1}}", "cohort.size: 1 is not allowed"),
        ("{trim: maybe}", "trim: 'maybe'"),
        ("{experiment: 1.10}", "experiment: 1.1 .* read as a number"),
        ("{streams: []}", "streams"),
        ("{streams: [mfss]}", "streams: mfss .* Did you mean mfs"),
        ("{streams: [mfs, mfs]}", "mfs is listed twice"),
        ("{streams: [a+b]}", "cannot be a name"),
        ("{streams: [a, b, c, d, e, f, g, h, i, j, k, l, m]}", "the limit is 12"),
        ("{features: {mfss: {width: 2}}}", "features.mfss: .* Did you mean mfs"),
        ("{features: {mfs: {filter: 2}}}", "features.mfs.filter: .* Did you mean filters"),
        ("{features: {mfs: {width: 101}}}", "features.mfs.width: 101 is more than"),
        ("{features: {mfs: {filters: 400, fft: 512}}}", "features.mfs.filters: .* raise fft"),
        ("{features: {mfs: {fft: 256}}}", "features.mfs.fft: .* 400 samples"),
        ("{features: {mfs: {fft: 1000}}}", "features.mfs.fft: .* Use 1024"),
        ("{features: {mfs: {high_hz: 9000}}}", "features.mfs.high_hz"),
        ("{features: {mfs: {low_hz: 8000}}}", "features.mfs.low_hz"),
        ("{features: {mfcc: {coefficients: 41}}}", "features.mfcc.coefficients"),
        ("{features: {cqcc: {normalize: cmn}}}", "features.cqcc.normalize: 'cmn'"),
        ("{features: {ripple: {splits_hz: [900, 300]}}}", "features.ripple.splits_hz"),
        ("{features: {echo: {bands: 200}}}", "features.echo.bands"),
        ("{features: {echo: {gmm: {seed: 1}}}}", "features.echo.gmm: .* linear"),
        ("{features: {mfs: {gmm: {sead: 1}}}}", "features.mfs.gmm.sead: .* Did you mean seed"),
        ("{features: {x: {type: slop}}}", "features.x.type: .* Did you mean slope"),
        ("{features: {x: {type: scores}}}", "features.x.dev: this setting is required"),
        ("{features: {mfs: {model: gmn}}}", "features.mfs.model: .* Did you mean gmm"),
        ("{stress: [noise-20]}", "stress: .* Did you mean noise-20db"),
        ("{augment: {copis: 2}}", "augment.copis: .* Did you mean copies"),
        ("{augment: {snr_db: [30, 10]}}", "augment.snr_db: give the lowest value first"),
        ("{band_edge_hz: high}", "band_edge_hz: 'high' is not allowed. Give auto, always, null"),
        ("{band_edge_hz: 8000}", "band_edge_hz: 8000 leaves no room"),
        ("{split: {dev: 0.6, eval: 0.5}}", "split: .* leave nothing for train"),
        ("{tests: {a: {phase: hidden}}}", "tests.a.corpus: this setting is required"),
        ("{tests: {eval: other.csv}}", "tests: 'eval' cannot name a test set"),
        ("{tests: {a+b: other.csv}}", "tests: 'a.b' cannot name a test set"),
        ("{tests: {a: {corpos: other.csv}}}", "tests.a.corpos: .* Did you mean corpus"),
        (
            "{streams: [x], features: {x: {type: python, file: no.py}}}",
            "features.x.file: no.py does not exist",
        ),
    ],
)
def test_bad_settings_are_refused_by_name(config, message):
    with pytest.raises(InputError, match=message):
        Experiment(yaml.safe_load(config))


@pytest.mark.parametrize("name", ["cache", "Cache", "a/b", "..", ""])
def test_an_experiment_is_one_folder_name(name):
    with pytest.raises(InputError, match="experiment"):
        Experiment({"experiment": name})


def test_a_bad_setting_stops_the_workflow_before_any_job(tmp_path):
    done = snakemake(tmp_path, {}, "--config", "gmm={iteration: 3}", ok=False)
    assert "gmm.iteration: there is no such setting" in done.output
    assert not (tmp_path / "results").exists()


def test_every_setting_is_documented():
    page = (CHECKOUT / "docs/settings.md").read_text()
    sections = [
        settings.Settings,
        settings.CohortSettings,
        settings.DemoSettings,
        ImportedStream,
        AugmentSettings,
        Split,
    ]
    sections += [model_module(kind).Settings for kind in model_kinds()]
    sections += [feature_type(name).Settings for name in type_names()]
    names = {field.name for section in sections for field in fields(section)} - set(GATHERED)
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))))
    assert {*names, *BUILT_IN} - documented == set()


@pytest.mark.parametrize(("rate", "edge"), [(8000, 3500), (16000, 7000), (48000, 21000)])
def test_the_extended_preset_has_a_band_edge_at_any_rate(rate, edge):
    preset = yaml.safe_load((CHECKOUT / "workflow/presets/extended.yaml").read_text())
    assert Experiment(preset | {"sample_rate": rate}).preparation.band_edge_hz == edge
