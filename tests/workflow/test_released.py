"""What users stored with release 0.1.0. Its detectors are in tests/detector."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from harness import eer_table, snakemake

from replaycm.pipeline.keys.recipe import Recipe
from replaycm.pipeline.planning.experiment import Experiment

MEAN_CHANGE, LARGEST_CHANGE = 2.5, 9  # points of EER; two seeds differ by about 1.2 and 4.5


@pytest.fixture
def released(reference_data):
    return reference_data.parent / "released" / "0.1.0"


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return whole == part


@pytest.mark.parametrize("name", ["paper", "extended-trimmed"])
def test_released_settings_are_a_config_and_keep_their_meaning(released, reference_data, tmp_path, name):
    file = released / f"{name}.settings.yaml"
    stored = yaml.safe_load(file.read_text())
    assert holds(Experiment(stored).resolved(), stored)
    corpus = f"corpus={reference_data}/asvspoof2019-pa/corpus.csv"
    done = snakemake(tmp_path, {}, "--dry-run", "--configfile", file, "--config", corpus)
    assert re.search(rf"^cohorts +{len(stored['streams'])}$", done.stdout, re.MULTILINE)


@pytest.mark.slow
def test_the_default_experiment_is_within_training_noise_of_the_release_and_in_the_memory_that_it_asks_for(
    released, reference_data, tmp_path, monkeypatch
):
    snakemake(tmp_path, {"corpus": str(reference_data / "asvspoof2019-pa/corpus.csv")})
    expected = pd.read_csv(released / "pa-sample.eer.csv").set_index(["system", "subset"])
    found = eer_table(tmp_path, "corpus")
    assert list(found.columns) == list(expected.columns)
    pd.testing.assert_series_equal(found.selected, expected.selected)
    # Training draws other frames than the release did, so the figures differ as two seeds' would.
    changes = np.abs(found.eer - expected.eer)
    assert changes.mean() < MEAN_CHANGE and changes.max() < LARGEST_CHANGE

    monkeypatch.chdir(tmp_path)
    logs = list(tmp_path.glob("results/cache/*/*.log"))
    assert len(logs) > 50
    for log in logs:
        used = int(re.search(r"at most (\d+) MB", log.read_text())[1])
        assert used < Recipe.read(log.stem).needs.mem_mb, log
