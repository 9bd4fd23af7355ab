import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from replaycm.fusion.cohorts import Cohorts, equation_3, equation_4, held_out_eers
from replaycm.fusion.dlfs import switch
from replaycm.fusion.fitting import Dev, fit, fit_all
from replaycm.fusion.logistic import balanced_logistic, calibrate
from replaycm.fusion.selection import select
from replaycm.fusion.systems import StreamScores, System

halves = st.integers(-12, 12).map(lambda n: n / 2)


def dev_set(strengths, trials=200, speakers=None, seed=0):
    rng, genuine = np.random.default_rng(seed), np.arange(trials) % 3 == 0
    streams = {}
    for index, strength in enumerate(strengths):
        raw = (index + 1) * (rng.standard_normal(trials) + strength * (genuine - 0.5))
        streams[f"s{index}"] = StreamScores(raw, Cohorts.of(raw, genuine, 30).normalise(raw, genuine))
    return Dev(streams, genuine, speakers or [""] * trials)


def test_equation_3_takes_zero_as_spoof():
    assert equation_3(np.array([-1, 0, 1e-9])).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("score", "pool", "size", "in_pool", "expected"),
    [
        (5, [-9, 0, 2], 2, False, 4),  # the cohort is 0 and 2
        (3, [0, 2, 6], 2, False, 2),  # 0 and 6 are equally near: the lower wins
        (2, [-1, 1, 2, 9], 2, True, 2),  # without itself: -1 and 1
        (4, [0, 2], 30, False, 3),  # a small pool is used whole
        (2, [-3, -3, 1, 1], 2, False, 500),  # no spread: a thousandth of the pool's 2
    ],
)
def test_equation_4_worked_on_paper(score, pool, size, in_pool, expected):
    assert equation_4(
        np.array([score], float), np.array(pool, float), size, in_pool=in_pool
    ) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("normalised", "labels", "expected"),
    [
        ([1, 2, 5], [1, 1, 0], (5, True, 2)),  # equation 5: the largest of all, even a dissenter's
        ([-4, -1, 3], [1, 0, 0], (-4, False, 0)),  # equation 5: the smallest of all
        ([-1, -2, -3], [1, 1, 1], (-1, True, 0)),  # labels come from S, not from the sign of N
        ([3, 1, -2, 9], [1, 1, 0, 0], (3, True, 0)),  # equation 6
        ([3, -7, -4, 0], [1, 1, 0, 0], (-4, False, 2)),  # equation 7
        ([2, -2], [1, 0], (-2, False, 1)),  # |a| = |b| goes to spoof
    ],
)
def test_equations_5_to_7_worked_on_paper(normalised, labels, expected):
    result = switch(np.array(normalised, float)[:, None], np.array(labels, bool)[:, None])
    assert tuple(values[0] for values in result) == expected


@given(st.lists(halves, min_size=4, max_size=40), st.lists(halves, min_size=1), st.integers(2, 25))
def test_cohorts_match_the_plain_version(dev, trials, size):
    dev, genuine = np.array(dev), np.arange(len(dev)) % 2 == 0
    cohorts = Cohorts.of(dev, genuine, size)
    expected = [oracles.cohort_score(score, dev, genuine, size) for score in trials]
    np.testing.assert_allclose(cohorts.normalise(np.array(trials)), expected, atol=1e-6)
    expected = [oracles.cohort_score(score, dev, genuine, size, own) for own, score in enumerate(dev)]
    np.testing.assert_allclose(cohorts.normalise(dev, genuine), expected, atol=1e-6)


@given(st.integers(2, 7), st.integers(0, 999))
def test_switching_matches_the_plain_version(streams, seed):
    rng = np.random.default_rng(seed)
    normalised, labels = rng.integers(-4, 5, (streams, 50)).astype(float), rng.random((streams, 50)) < 0.5
    scores, genuine, _ = switch(normalised, labels)
    assert list(zip(scores, genuine, strict=True)) == list(map(oracles.dlfs, normalised.T, labels.T))


def test_cohort_sizes_are_judged_on_70_percent_of_dev():
    from sklearn.model_selection import train_test_split

    dev = dev_set([2])
    raw, genuine = dev.streams["s0"].raw, dev.genuine
    pool, trials = train_test_split(np.arange(200), train_size=60, stratify=genuine, random_state=4)
    for size, eer in zip([3, 15], held_out_eers(raw, genuine, [3, 15], seed=4), strict=True):
        scores = np.array(
            [oracles.cohort_score(score, raw[pool], genuine[pool], size) for score in raw[trials]]
        )
        assert eer == pytest.approx(
            oracles.hull_eer(scores[genuine[trials]], scores[~genuine[trials]]), abs=1e-4
        )


def test_fusion_matches_its_definition():
    dev = dev_set([1, 2], speakers=[f"p{i // 40}" for i in range(200)])
    raw = np.column_stack([stream.raw for stream in dev.streams.values()])
    standard = (raw - raw.mean(axis=0)) / raw.std(axis=0)
    np.testing.assert_allclose(fit("mean-s0+s1", dev).apply(dev.streams).scores, standard.mean(axis=1))

    def peer(rows):
        return LogisticRegression(C=0.2, class_weight="balanced", tol=1e-9).fit(
            standard[rows], dev.genuine[rows]
        )

    system = fit("logistic-s0+s1", dev)
    np.testing.assert_allclose(
        system.apply(dev.streams).scores, peer(slice(None)).decision_function(standard), atol=1e-4
    )
    np.testing.assert_allclose(
        dev.scores(system)[:40], peer(slice(40, None)).decision_function(standard[:40]), atol=1e-4
    )


def test_speakers_of_one_class_each_fall_back_to_stratified_folds():
    dev = dev_set([3, 3], trials=6, speakers=list("abbabb"))
    assert np.isfinite(dev.scores(fit("logistic-s0+s1", dev))).all()


@pytest.mark.parametrize(("streams", "combined", "logistic"), [(1, 0, 0), (4, 11, 11), (7, 120, 6)])
def test_every_subset_is_a_system(streams, combined, logistic):
    systems = list(fit_all(dev_set([1] * streams, trials=60)).systems.values())
    kinds = [system.kind for system in systems]
    expected = {"raw": streams, "cohort": streams, "dlfs": combined, "mean": combined, "logistic": logistic}
    assert {kind: kinds.count(kind) for kind in expected} == expected
    assert len(systems[-1].streams) == streams


def test_cohort_systems_label_by_the_raw_score():
    streams = {"a": StreamScores(np.array([0.5, -0.5]), np.array([-1.0, 1.0]))}
    assert System("cohort-a").apply(streams).genuine.tolist() == [True, False]


@pytest.mark.parametrize(("rival", "expected"), [(0.04, "logistic-a+b"), (0.03, "dlfs-a+b")])
def test_selection_leaves_full_fusion_only_for_a_clear_gain(rival, expected):
    # 100 trials a class at 10%: the standard error is 2.12 points, so a rival must be under 3.64%.
    eers = {"raw-a": 0.2, "raw-b": rival, "dlfs-a+b": rival, "logistic-a+b": 0.1}
    assert select(eers, np.arange(200) < 100)[0] == expected


def test_one_stream_selects_its_raw_score():
    assert select({"raw-a": 0.1, "cohort-a": 0.09}, np.arange(200) < 100)[0] == "raw-a"


def test_calibration_recovers_known_log_likelihood_ratios():
    genuine = np.arange(40000) < 4000
    llrs = 2 * np.random.default_rng(0).standard_normal(40000) + np.where(genuine, 2, -2)
    assert calibrate(5 * llrs + 10, genuine) == pytest.approx((0.2, -2), rel=0.04)


@pytest.mark.parametrize("scores", [[9, 8, -8, -9], [1, 1, 0, 0], [0, 0, 0, 0], [-1, -2, 1, 2]])
def test_calibration_is_finite_and_increasing(scores):
    slope, offset = calibrate(np.array(scores, float), np.arange(4) < 2)
    assert slope > 0 and np.abs(slope * np.array(scores) + offset).max() < 10


@pytest.mark.parametrize("score", [0, 0.1, 0.7, -3.3])
def test_equal_scores_make_no_other_score_certain(score):
    slope, offset = calibrate(np.full(30, score), np.arange(30) < 13)
    assert 0 < slope * (score + 1) + offset < 0.01


@pytest.mark.parametrize("wild", [-1e6, -300, 300, 1e6])
@pytest.mark.parametrize("trial", [0, 1], ids=["genuine", "spoof"])
def test_fusion_and_calibration_withstand_one_wild_score(wild, trial):
    clean, spoilt, fresh = dev_set([2, 2]), dev_set([2, 2]), dev_set([2, 2], seed=1)
    spoilt.streams["s0"].raw[trial] = wild
    expected, fitted = fit_all(clean), fit_all(spoilt)
    assert fitted.selected == "logistic-s0+s1"
    for name in ("logistic-s0+s1", "mean-s0+s1"):
        scores = (one.systems[name].apply(fresh.streams).scores for one in (fitted, expected))
        np.testing.assert_allclose(*scores, atol=0.15)
    assert fitted.calibration == pytest.approx(expected.calibration, abs=0.1)


def test_a_copy_is_held_out_with_its_source():
    dev = dev_set([1], trials=60)
    copied = Dev({}, np.tile(dev.genuine, 3), [""] * 60)
    assert len(copied.folds) == 5
    for held_out in copied.folds:
        rounds = held_out.reshape(3, 60)
        assert rounds.any() and (rounds == rounds[0]).all()


@pytest.mark.parametrize("seed", range(20))
def test_the_regression_is_scikit_learns(seed):
    """With classes of any balance that may separate perfectly, and twin, constant and far-flung streams."""
    rng = np.random.default_rng(seed)
    genuine = np.r_[True, False, rng.random(rng.choice([2, 30, 3000])) < rng.uniform(0.05, 0.95)]
    inputs = rng.standard_t(2, (len(genuine), rng.integers(1, 9))) + rng.choice([0, 1, 50]) * genuine[:, None]
    inputs = np.column_stack([inputs, inputs[:, 0], np.zeros(len(inputs))])
    peer = LogisticRegression(C=0.2, class_weight="balanced", solver="newton-cholesky", tol=1e-12)
    peer.fit(inputs, genuine)
    weights, bias = balanced_logistic(inputs, genuine)
    np.testing.assert_allclose([*weights, bias], [*peer.coef_[0], *peer.intercept_], atol=1e-6)
