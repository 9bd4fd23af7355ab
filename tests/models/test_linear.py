import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import replaycm
from replaycm.models import linear


class Utterances(list):
    @property
    def lengths(self):
        return np.array([len(frames) for frames in self])


def trained(genuine, spoof, shrinkage):
    return linear.Model(
        linear.fit(Utterances(genuine), Utterances(spoof), linear.Settings(shrinkage), threads=1)
    )


def peer(genuine, spoof):
    labels = np.arange(len(genuine) + len(spoof)) < len(genuine)
    return LinearDiscriminantAnalysis(solver="lsqr").fit(np.vstack([genuine, spoof]), labels)


def test_it_is_scikit_learns_discriminant_whatever_the_blocks(monkeypatch):
    monkeypatch.setattr(linear, "BLOCK_UTTERANCES", 43)
    rng = np.random.default_rng(0)
    genuine, spoof = rng.standard_normal((2, 300, 5)) @ rng.standard_normal((5, 5)) + 1e3
    genuine += 0.5
    model = trained(genuine[:, None], spoof[:, None], 1e-12)
    expected = peer(genuine, spoof).decision_function(spoof)
    np.testing.assert_allclose([model.score(row[None]) for row in spoof], expected, atol=1e-4)
    with pytest.raises(replaycm.InputError, match="one vector an utterance in training"):
        model.score(spoof[:2])


def test_frames_are_pooled_into_their_mean_and_deviation():
    genuine, spoof = np.random.default_rng(0).standard_normal((2, 100, 20, 3))
    spoof *= 1.3
    pooled = [np.hstack([frames.mean(axis=1), frames.std(axis=1)]) for frames in (genuine, spoof)]
    model = trained(genuine, spoof, 1e-12)
    expected = peer(*pooled).decision_function(pooled[1])
    np.testing.assert_allclose([model.score(frames) for frames in spoof], expected, atol=1e-6)
    assert np.isfinite(model.score(spoof[0, :1]))


def test_the_rounding_errors_that_mean_subtraction_leaves_get_no_weight():
    genuine, spoof = np.random.default_rng(0).standard_normal((2, 30, 20, 3)).astype(np.float32)
    model = trained(*(frames - frames.mean(axis=1, keepdims=True) for frames in (genuine, 2 * spoof)), 0.05)
    assert np.abs(model.weights[:3]).max() < 1e-3 < np.abs(model.weights[3:]).min()


def test_it_takes_more_dimensions_than_utterances_and_constant_columns():
    genuine, spoof = np.random.default_rng(0).standard_normal((2, 3, 1, 40)) * (np.arange(40) > 0)
    model = trained(genuine, spoof, 0.05)
    assert model.score(genuine[0]) > 0 > model.score(spoof[0])
