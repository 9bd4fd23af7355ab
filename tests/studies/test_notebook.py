import json
import shutil
import sys
from contextlib import chdir

import numpy as np
import pytest
from harness import run, snakemake
from results.experiments import run_jobs
from scipy.special import logsumexp
from scipy.stats import norm
from test_manual import blocks

from replaycm import InputError, eer, extract, load_experiment, read_audio


@pytest.fixture(scope="module")
def experiment(folder, config):
    plain = {name: config[name] for name in ("gmm", "demo")} | {"streams": ["mfs", "lfs", "colour"]}
    with chdir(folder):
        run_jobs(plain, "tables")
    snakemake(folder, plain, "--", "results/demo/eer.csv")
    return load_experiment(folder / "results/demo")


def test_the_manuals_examples(experiment, folder):
    code = "\n".join(blocks("docs/notebook.md", "python"))
    output = run(
        [sys.executable, "-c", code], cwd=folder, MPLBACKEND="agg", PYTHONPATH=":".join(sys.path)
    ).stdout
    spoofs = experiment.utterances.query("subset == 'eval' and label == 'spoof'")
    assert spoofs.path[experiment.scores("eval", "selected")[spoofs.index].idxmax()] in output
    assert (folder / "mfs.png").exists() and "{'features.mfs.width': 5} 1 2 " in output


@pytest.mark.parametrize("subset", ["train", "eval"])
def test_features_and_scores_are_those_of_the_recording(experiment, folder, subset):
    features, rows = experiment.features("mfs", subset), experiment.utterances.query("subset == @subset")
    assert list(features) == list(rows.index) == list(experiment.scores(subset).index)
    name, model = rows.index[5], experiment.models["mfs"]
    frames = extract("mfs", read_audio(folder / rows.path[name]))
    np.testing.assert_allclose(features[name], frames, atol=1e-4)

    def log_likelihood(gmm):
        densities = norm.logpdf(frames[:, None], gmm.means, np.sqrt(gmm.variances)).sum(axis=2)
        return logsumexp(densities, axis=1, b=gmm.weights).mean()

    expected = log_likelihood(model.genuine) - log_likelihood(model.spoof)
    assert experiment.scores(subset)["raw-mfs"][name] == pytest.approx(expected, abs=1e-3)


def test_every_system_has_the_eer_of_its_scores(experiment):
    for row in experiment.eer.itertuples():
        scores = experiment.scores(row.subset, row.system)
        is_genuine = experiment.utterances.label[scores.index] == "genuine"
        assert 100 * eer(scores[is_genuine], scores[~is_genuine]) == pytest.approx(row.eer, abs=1e-5)
    assert len(experiment.tables["table3_dlfs"]) == 4


def test_a_folder_without_its_cache_gives_what_it_holds(experiment, folder, tmp_path):
    copy = load_experiment(shutil.copytree(folder / "results/demo", tmp_path / "copy"))
    assert copy.scores("eval").equals(experiment.scores("eval")) and copy.eer.equals(experiment.eer)
    with pytest.raises(InputError, match="needs the cache"):
        copy.features("mfs", "train")


@pytest.mark.parametrize("field", ["record_code", "runs"])
def test_the_cache_of_another_version_is_not_read(experiment, folder, tmp_path, field):
    (tmp_path / "cache").symlink_to(folder / "results/cache")
    path = shutil.copytree(folder / "results/demo", tmp_path / "old") / "manifest.json"
    assert load_experiment(path.parent).models["mfs"]
    path.write_text(
        json.dumps({key: value for key, value in json.loads(path.read_text()).items() if key != field})
    )
    with pytest.raises(InputError, match="another version"):
        load_experiment(path.parent).models["mfs"]


def test_wrong_names_get_the_right_ones(experiment, folder):
    with pytest.raises(InputError, match="Did you mean mfs"):
        experiment.features("mfss", "train")
    with pytest.raises(InputError, match=r"Did you mean dlfs-lfs\+mfs"):
        experiment.scores("eval", "dlfs-lfs+mf")
    with pytest.raises(InputError, match=r"6 runs match. Pick one by .* seed \(0, 1\), fold \(0, 1, 2\)"):
        load_experiment(folder / "results/widths").run({"features.mfs.width": 2})
    assert experiment.tables.get("nothing") is None
