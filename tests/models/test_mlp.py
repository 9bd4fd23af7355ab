import sys
from dataclasses import replace

import numpy as np
import pytest
from harness import CHECKOUT, run
from models.test_logistic import Utterances
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from replaycm.models import gmm, linear, logistic, mlp

SMALL = mlp.Settings(layers=[8, 4], steps=50)


def fitted(genuine, spoof, settings=SMALL, threads=1):
    return mlp.fit(Utterances(genuine), Utterances(spoof), settings, threads)


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape).astype(np.float32)


def test_the_score_is_a_curved_log_likelihood_ratio_whatever_the_priors_and_the_units():
    # For Gaussians at 0 with deviations 1 and 2, it is ln 2 - 3x²/8. Then come noise and a constant.
    rng, units = np.random.default_rng(0), np.array([1e-3, 1e3, 0])
    genuine, spoof = rng.normal(0, 1, (4000, 1, 3)), rng.normal(0, [2, 1, 1], (16000, 1, 3))
    model = mlp.Model(fitted(genuine * units + 5, spoof * units + 5, mlp.Settings(layers=[32], steps=1000)))
    places = np.array([-2, -1, 0, 1, 2])
    scores = [model.score(np.array([[x, 0.5, 0]]) * units + 5) for x in places]
    assert scores == pytest.approx(np.log(2) - 3 * places**2 / 8, abs=0.25)


def test_numpy_scores_as_scikit_learn_does(monkeypatch):
    networks, partial_fit = [], MLPClassifier.partial_fit
    monkeypatch.setattr(
        MLPClassifier,
        "partial_fit",
        lambda self, *data, **rest: networks.append(partial_fit(self, *data, **rest)),
    )
    frames = 3 * noise(60, 7, 4) + 2
    model = mlp.Model(fitted(frames[:20], frames[20:]))  # two rounds, so the average is of the last alone
    pooled = np.hstack([frames.mean(axis=1), frames.std(axis=1)])
    spoof, genuine = networks[-1].predict_proba((pooled - pooled.mean(axis=0)) / pooled.std(axis=0)).T
    assert list(map(model.score, frames)) == pytest.approx(np.log(genuine / spoof), abs=1e-4)


def test_the_seed_decides_the_weights_and_the_threads_do_not():
    def weights(seed, threads):
        with threadpool_limits(threads):
            arrays = fitted(*noise(2, 50, 1, 300), mlp.Settings(steps=25, seed=seed), threads)
        return b"".join(values.tobytes() for values in arrays.values())

    assert weights(0, 1) == weights(0, 2) != weights(1, 1)


def test_the_penalty_keeps_it_from_learning_noise():
    genuine, spoof = noise(2, 20, 1, 40)
    weak, strong = (
        mlp.Model(fitted(genuine, spoof, mlp.Settings(layers=[16], steps=200, penalty=penalty)))
        for penalty in (0.01, 10)
    )
    assert min(map(weak.score, genuine)) > 1 > max(abs(strong.score(frames)) for frames in genuine)


def test_an_interrupt_is_not_swallowed(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPClassifier, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fitted(*noise(2, 5, 1, 3))


def test_scoring_does_not_load_scikit_learn(tmp_path):
    arrays = fitted(*noise(2, 5, 1, 3))
    np.savez(tmp_path / "arrays.npz", **arrays)
    script = (
        "import sys, numpy; from replaycm.models.base import load_classifier\n"
        "score = load_classifier('mlp', dict(numpy.load('arrays.npz'))).score(numpy.ones((1, 3)))\n"
        "print(score, 'sklearn' in sys.modules)"
    )
    printed = run([sys.executable, "-c", script], cwd=tmp_path, PYTHONPATH=str(CHECKOUT / "src")).stdout
    assert printed.split() == [str(mlp.Model(arrays).score(np.ones((1, 3)))), "False"]


@pytest.mark.parametrize(
    ("module", "settings", "frames", "parameters", "multiply_adds"),
    [
        (linear, linear.Settings(), 1, 3 + 1, 3),
        (logistic, logistic.Settings(), 10, 6 + 1, 10 * 6 + 6),
        (mlp, SMALL, 1, 4 * 8 + 9 * 4 + 5, 3 * 8 + 8 * 4 + 4),
        (mlp, replace(SMALL, layers=[1]), 10, 7 + 2, 10 * 6 + 6 + 1),
    ],
)
def test_sizes_and_costs_worked_out_on_paper(module, settings, frames, parameters, multiply_adds):
    model = module.Model(module.fit(*map(Utterances, noise(2, 20, frames, 3)), settings, 1))
    assert (model.parameters, model.multiply_adds(frames)) == (parameters, multiply_adds)


def test_the_size_and_cost_of_a_gmm_pair():
    parts = {"weights": np.full(4, 0.25), "means": np.zeros((4, 3)), "variances": np.ones((4, 3))}
    model = gmm.Model({f"{label}_{name}": parts[name] for label in ("genuine", "spoof") for name in parts})
    assert (model.parameters, model.multiply_adds(10)) == (2 * (4 + 12 + 12), 560)
