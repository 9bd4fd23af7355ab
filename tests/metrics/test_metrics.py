import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import replaycm
from replaycm.metrics import intervals
from replaycm.metrics.costs import act_dcf, cllr, measures, tandem_costs
from replaycm.metrics.curves import Curve, pooled
from replaycm.metrics.intervals import Bootstrap

tied_scores = st.lists(st.integers(-6, 6), min_size=1, max_size=40)


@pytest.mark.parametrize(
    ("genuine", "spoof", "expected"),
    [
        ([2, 3], [0, 1], 0),
        ([1, 1], [1, 1, 1], 0.5),
        ([0, 1], [2, 3], 0.5),
        ([1, 3], [0, 2], 0.25),
        ([1, 2], [1], 1 / 3),
    ],
)
def test_eer_worked_on_paper(genuine, spoof, expected):
    assert replaycm.eer(genuine, spoof) == pytest.approx(expected)


@given(tied_scores, tied_scores, st.integers(0, 4))
def test_eer_matches_llreval(genuine, spoof, shift):
    genuine = np.add(genuine, shift)
    assert replaycm.eer(genuine, spoof) == pytest.approx(oracles.hull_eer(genuine, spoof), abs=1e-4)


@pytest.mark.parametrize(("genuine", "spoof"), [([], [1]), ([1], []), ([np.nan], [1])])
def test_eer_needs_both_classes(genuine, spoof):
    with pytest.raises(replaycm.InputError, match="one genuine and one spoof"):
        replaycm.eer(genuine, spoof)


def test_measures_worked_on_paper():
    scores, genuine = pooled([-1, 2, 3, 4], [-3, -2, 1, 2.5])
    figures = measures(scores, scores > 0, genuine, (0.1, 0.8, 0.4))
    expected = {
        "eer": 25,
        "accuracy": 62.5,
        "misses": 1,
        "false_alarms": 2,
        "eer_nearest": 25,
        "min_dcf": 0.5,
    }
    assert figures == pytest.approx(expected | {"min_tdcf_2019": 0.5, "min_tdcf_2021": 0.6})
    assert Curve.of(scores, genuine).eer_threshold() == 1.5
    assert act_dcf(scores, genuine) == pytest.approx(1.9 / 4 + 1 / 2)
    assert cllr(np.zeros(8), genuine) == pytest.approx(1)
    assert cllr(np.where(genuine, -1e4, 1e4), genuine) == pytest.approx(1e4 / np.log(2))


def test_tandem_costs_accept_scores_at_the_threshold():
    c0, c1, c2 = tandem_costs(np.array([3.0, 4]), np.array([0.0, 1]), np.array([0.5, 1]))
    assert (c0, c1, c2) == pytest.approx((0.095 / 2, 0.9405 - 0.095 / 2, 0.25))


def test_a_batch_of_systems_gives_each_ones_figures():
    scores = np.random.default_rng(0).integers(8, size=(20, 50)) + (genuine := np.arange(50) < 20)
    expected = [oracles.hull_eer(row[genuine], row[~genuine]) for row in scores]
    np.testing.assert_allclose(Curve.of(scores, genuine).eer(), expected, atol=1e-4)


@pytest.mark.parametrize(("speakers", "true_eer"), [(0, 0.15), (0, 0.03), (10, 0.15)])
def test_intervals_cover_a_known_eer_about_95_percent_of_the_time(speakers, true_eer):
    rng, genuine, covered = np.random.default_rng(0), np.arange(200) % 2 == 0, []
    speaker = np.arange(200) // 20
    bootstrap = Bootstrap(genuine, speaker.astype(str) if speakers else None)
    assert bootstrap.unit == ("speakers" if speakers else "trials")
    systems = rng.standard_normal((300, 200))
    if speakers:  # each speaker is easier or harder as a whole
        systems = 0.9 * systems + np.sqrt(0.19) * rng.standard_normal((300, 10))[:, speaker]
    systems = (systems + norm.isf(true_eer)) * np.where(genuine, 1, -1)
    for eers in bootstrap.eers(list(systems)):
        _, low, high = bootstrap.interval(eers)
        covered.append(low <= true_eer <= high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.035)  # 300 samples: three standard errors


def test_paired_differences_see_a_small_gain_that_the_intervals_do_not():
    rng, genuine = np.random.default_rng(0), np.arange(1000) < 500
    worse = rng.standard_normal(1000) + 2 * genuine
    bootstrap = Bootstrap(genuine)
    first, second = bootstrap.eers([worse, worse + 0.2 * genuine])
    assert bootstrap.interval(first).low < bootstrap.interval(second).high
    assert bootstrap.difference(first, second).low > 0
    assert bootstrap.difference(first, first) == (0, 0, 0)


def test_no_errors_do_not_give_an_interval_of_no_width():
    bootstrap = Bootstrap(genuine := np.arange(200) < 100)
    assert bootstrap.interval(bootstrap.eers([genuine * 1.0])[0]) == pytest.approx((0, 0, 0.015))


@pytest.mark.parametrize("by_speaker", [False, True])
def test_each_resample_has_the_eer_of_its_repeated_trials(by_speaker, monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 40)
    rng = np.random.default_rng(1)
    genuine, speaker = rng.random(300) < 0.4, rng.integers(10, size=300)
    scores = rng.integers(20, size=300) + 5.0 * genuine
    eers = Bootstrap(genuine, list(map(str, speaker)) if by_speaker else None).eers([scores])[0]

    rng = np.random.default_rng(0)
    if by_speaker:
        drawn = [
            np.concatenate([np.flatnonzero(speaker == one) for one in row])
            for row in rng.integers(10, size=(40, 10))
        ]
    else:
        classes = np.flatnonzero(genuine), np.flatnonzero(~genuine)
        drawn = np.hstack([own[rng.integers(len(own), size=(40, len(own)))] for own in classes])
    expected = [oracles.hull_eer(scores[rows][genuine[rows]], scores[rows][~genuine[rows]]) for rows in drawn]
    np.testing.assert_allclose(eers[1:], expected, atol=1e-4)


def test_fewer_thresholds_hardly_move_an_interval(monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 100)
    genuine = np.arange(40_000) % 2 == 0
    scores, bootstrap = np.random.default_rng(0).normal(size=40_000) + genuine, Bootstrap(genuine)
    thinned = bootstrap.interval(bootstrap.eers([scores])[0])
    monkeypatch.setattr(intervals, "MAX_THRESHOLDS", 40_000)
    exact = bootstrap.interval(bootstrap.eers([scores])[0])
    assert thinned != exact
    assert thinned == pytest.approx(exact, abs=0.02 * (exact.high - exact.low))
