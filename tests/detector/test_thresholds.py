"""The devices here have skew-normal scores, which the estimator does not assume."""

import numpy as np
import pytest
from scipy.stats import skewnorm

from replaycm.detector.thresholds import fit_threshold

DEV = skewnorm(-4, 8, 3).rvs(500, random_state=0), skewnorm(3, -8, 3).rvs(500, random_state=1)
NONE = np.zeros(0)


def fit(genuine, spoof=NONE):
    return fit_threshold(genuine, spoof, *DEV, 0.0)


def test_ten_recordings_mend_a_shifted_device_and_the_interval_is_honest():
    live, replay = skewnorm(-4, 1, 3), skewnorm(3, -15, 3)
    fits = [fit(live.rvs(10, random_state=seed)) for seed in range(10)]
    misses = live.cdf([one.threshold for one in fits])
    assert live.cdf(0) > 0.7 and misses.mean() < 0.05
    assert replay.sf([one.threshold for one in fits]).mean() < 0.05
    assert sum(one.misses.low <= true <= one.misses.high for one, true in zip(fits, misses, strict=True)) >= 8


def test_one_outlier_on_either_side_hardly_moves_the_threshold():
    scores = skewnorm(-4, 1, 3).ppf(np.linspace(0.05, 0.95, 10))
    for wild in (-60, 60):
        assert fit(np.append(scores, wild)).threshold == pytest.approx(fit(scores).threshold, abs=0.5)


def test_close_scores_of_one_speaker_do_not_draw_the_threshold_into_the_others():
    everyone = skewnorm(-4, 8, 3)
    assert everyone.cdf(fit(np.linspace(5, 7, 10)).threshold) < 0.05


def test_replays_move_the_threshold_to_where_the_densities_cross():
    live, replay = skewnorm(0, 9, 1.5), skewnorm(0, 3, 1.5)
    found = fit(live.rvs(300, random_state=0), replay.rvs(300, random_state=1))
    assert found.threshold == pytest.approx(6, abs=0.4)
    assert found.false_alarms.low < replay.sf(found.threshold) < found.false_alarms.high


def test_one_bad_loudspeaker_does_not_lower_the_threshold_for_good_ones():
    assert fit(np.linspace(7, 10, 10), np.linspace(-32, -28, 5)).threshold >= 0


def test_equal_scores_give_a_threshold_below_them():
    assert -1 < fit_threshold(np.zeros(10), NONE, np.ones(2), np.ones(2), 1.0).threshold < 0
