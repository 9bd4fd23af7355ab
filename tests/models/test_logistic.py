import numpy as np
import pytest

from replaycm.models import logistic


class Utterances(list):
    @property
    def lengths(self):
        return np.array([len(frames) for frames in self])


def trained(genuine, spoof, **settings):
    arrays = logistic.fit(Utterances(genuine), Utterances(spoof), logistic.Settings(**settings), threads=1)
    return logistic.Model(arrays)


def test_the_score_is_the_log_likelihood_ratio_whatever_the_priors_and_the_units():
    # For unit Gaussians at +1 and -1, it is 2x. The second column is noise, and the third is constant.
    rng, units = np.random.default_rng(0), np.array([1e-3, 1e3, 0])
    genuine, spoof = rng.normal([1, 0, 0], 1, (4000, 1, 3)), rng.normal([-1, 0, 0], 1, (16000, 1, 3))
    model = trained(genuine * units + 5, spoof * units + 5)
    scores = [model.score(np.array([[x, 1, 0]]) * units + 5) for x in (-1, 0, 1)]
    assert scores == pytest.approx([-2, 0, 2], abs=0.15)


def test_the_penalty_shrinks_the_weights_even_when_the_classes_separate():
    genuine, spoof = np.random.default_rng(0).standard_normal((2, 3, 1, 40))
    weak, strong = (trained(genuine, spoof, penalty=penalty) for penalty in (0.1, 100))
    assert weak.score(genuine[0]) > 5 * strong.score(genuine[0]) > 0 > strong.score(spoof[0])


def test_frames_are_pooled_and_rounding_errors_get_no_weight():
    genuine, spoof = np.random.default_rng(0).standard_normal((2, 50, 20, 3)).astype(np.float32)
    genuine, spoof = (frames - frames.mean(axis=1, keepdims=True) for frames in (genuine, 3 * spoof))
    model = trained(genuine[1:], spoof[1:])
    assert not model.weights[:3].any()
    assert model.score(genuine[0]) > 0 > model.score(spoof[0])
