"""Do the intervals hold their 95%? Worlds in which the true difference is known are drawn many times."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, ttest_rel

from replaycm.cli.compare import Side, _finding
from replaycm.corpus.folds import subset_of
from replaycm.metrics import intervals
from replaycm.metrics.repeats import seed_margin
from replaycm.results.comparison import Pairing, ScoredRun
from replaycm.results.study.runs import RunKey

WORLDS = 150
LEAST_COVERAGE = 0.91  # 95%, less two standard errors of so many worlds


@pytest.fixture(autouse=True)
def fewer_resamples(monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 50)


def trials_of(count, first=0):
    numbers = np.arange(first, first + count)
    cells = {"label": np.where(numbers % 2, "spoof", "genuine"), "speaker": (numbers // 40).astype(str)}
    return pd.DataFrame(cells, numbers.astype(str))


def run_of(trials, scores, seed=0, fold=0):
    table = pd.DataFrame({"selected": scores}, trials.index)
    return ScoredRun(RunKey({}, seed, fold), "raw-a", {"eval": trials}, {"eval": table})


def covers(first, second, truth):
    difference = Pairing(first, second, "eval").differences()["selected"]
    return difference.low <= truth <= difference.high


def seeded_sides(rng, trials, gaps, seeds, noise=0.3):
    """Each side's classes lie a gap apart, which each seed moves. Speakers and trials add unit variance."""
    sign, speaker = np.where(trials.label == "genuine", 0.5, -0.5), trials.speaker.astype(int).to_numpy()
    shared = 0.9 * rng.normal(size=len(trials))
    sides = []
    for gap, count in zip(gaps, seeds, strict=True):
        own = 0.3 * rng.normal(size=len(trials)) + np.sqrt(0.1) * rng.normal(size=speaker.max() + 1)[speaker]
        sides.append(
            [run_of(trials, sign * rng.normal(gap, noise) + shared + own, seed) for seed in range(count)]
        )
    return sides


def expected_eer(gap, noise=0.3):
    return 100 * norm.cdf(-gap / 2 / np.sqrt(1 + noise**2 / 4))


@pytest.mark.parametrize(("gaps", "seeds"), [((2, 2.5), (3, 3)), ((2, 2), (5, 3)), ((2, 2), (1, 5))])
def test_with_seeds(gaps, seeds):
    rng, trials = np.random.default_rng(0), trials_of(800)
    truth = expected_eer(gaps[1]) - expected_eer(gaps[0])
    coverage = np.mean([covers(*seeded_sides(rng, trials, gaps, seeds), truth) for _ in range(WORLDS)])
    print(f"coverage {coverage:.3f}")
    assert coverage >= LEAST_COVERAGE


def test_single_runs_do_not_hold_it_and_say_so():
    rng, trials = np.random.default_rng(0), trials_of(800)
    worlds = [seeded_sides(rng, trials, (2, 2), (1, 1)) for _ in range(40)]
    misled = [sides for sides in worlds if not covers(*sides, 0)]
    assert len(misled) > 10

    def finding(*settings):
        sides = (
            Side(letter, "", own, runs) for letter, own, runs in zip("AB", settings, misled[0], strict=True)
        )
        return _finding(*sides, Pairing(*misled[0], "eval").differences()["selected"])

    assert finding({"trim": True}, {"trim": False}).endswith("is better, leaving training noise out")
    assert finding({"gmm.seed": 0}, {"gmm.seed": 1}).endswith(
        "only a seed differs, so this is training noise"
    )
    assert "is better" in finding({"seed": 0, "augment": None}, {"seed": 1, "augment.copies": 1})


def test_a_single_run_borrows_no_certainty_from_seeds_that_do_nothing():
    (single,), (steady,) = seeded_sides(np.random.default_rng(0), trials_of(80), (2, 2), (1, 1))
    repeated = [replace(steady, key=RunKey({}, seed)) for seed in range(3)]
    assert not Pairing([single], repeated, "eval").differences()["selected"].has_training_noise


def test_a_real_difference_is_still_found():
    rng, trials = np.random.default_rng(0), trials_of(800)
    assert np.mean([not covers(*seeded_sides(rng, trials, (2, 3.2), (5, 5)), 0) for _ in range(30)]) > 0.8


def folded_sides(rng, trials, folds=5, dimensions=30):
    """Two equally good features, each with a classifier that is really trained on the other parts."""
    sign, parts = np.where(trials.label == "genuine", 1, -1), trials.speaker.astype(int).to_numpy() % folds
    sides = []
    for _ in range(2):
        voices = 0.3 * rng.normal(size=(trials.speaker.nunique(), dimensions))[trials.speaker.astype(int)]
        vectors = 0.17 * sign[:, None] + voices + rng.normal(size=(len(trials), dimensions))
        sides.append([])
        for fold in range(folds):
            subsets = np.array([subset_of(part, fold, folds) for part in range(folds)])[parts]
            weights = sign[subsets == "train"] @ vectors[subsets == "train"]
            is_eval = subsets == "eval"
            sides[-1].append(run_of(trials[is_eval], vectors[is_eval] @ weights, fold=fold))
    return sides


def test_with_folds():
    rng, trials = np.random.default_rng(0), trials_of(400)
    coverage = np.mean([covers(*folded_sides(rng, trials), 0) for _ in range(WORLDS)])
    print(f"coverage {coverage:.3f}")
    assert coverage >= LEAST_COVERAGE


def test_paired_seeds_give_students_interval():
    first, second = np.random.default_rng(0).normal(10, 1, (2, 4))
    low, high = ttest_rel(second, first).confidence_interval()
    assert seed_margin(first, second, are_paired=True) == pytest.approx((high - low) / 2)
