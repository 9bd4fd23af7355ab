"""A threshold for a new device, from a few scores and from what dev says about such scores.

Each class's scores follow a skewed logistic distribution, whose exponential tails suit those of networks. Its
median, spread and skew get a posterior on a grid, from priors that dev sets. The error rates are averaged
over that posterior, so a threshold from ten scores is more careful than one from a hundred.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_expit, softmax
from scipy.stats import genlogistic, norm

# Scales and skews are natural logarithms. A spread is the span from the 16th to the 84th percentile, halved:
# for a Gaussian, its deviation. A skew of 0 is symmetric, and a negative one has a long lower tail.
ONE_DEVICE_SPREAD, SPREAD_DOUBT = np.log(0.85), 0.45  # against dev's, which mixes devices
MAX_SKEW, SKEW_DOUBT = 1.2, 0.3
SKEW_PRIOR_SCORES = 100  # dev's skew counts for half if it rests on so many scores
NEW_DEVICE_GAP, GAP_DOUBT = np.log(0.9), 0.25  # classes lie closer on a device that training did not hear
STRAY_SHARE = 0.03  # of recordings, which may be anything
# The recordings may be of one speaker, room or loudspeaker. The median of others differs by so many spreads.
OTHERS = 0.5

# With no replays only misses can be known, so they are bounded: more tightly where a mere guess about the
# replays would raise the trained threshold than where the live scores force it down.
BLIND_MISSES_RAISED, BLIND_MISSES_LOWERED = 0.025, 0.04
# The threshold is not lowered to avoid fewer misses, nor raised on a guess to avoid fewer false alarms.
FEW_ENOUGH_MISSES, FEW_ENOUGH_GUESSED = 0.01, 0.05

MAX_SCORES = 200  # more would only make the model surer of its own shape than it should be
DRAWS = 4000
LEAST_SPREAD = 1e-3


class Rate(NamedTuple):
    """An expected error rate, and its 90% interval, as fractions."""

    expected: float
    low: float
    high: float


class Fit(NamedTuple):
    threshold: float
    misses: Rate
    false_alarms: Rate  # with no replays, a guess from dev alone


@dataclass(frozen=True)
class _Scores:
    """Distributions of scores: one, or one for each element of these arrays."""

    median: np.ndarray
    spread: np.ndarray
    skew: np.ndarray

    @classmethod
    def of_dev(cls, scores: np.ndarray) -> Self:
        """From quantiles, so that dev's wild scores do not count."""
        low, under, median, over, high = np.quantile(scores, [0.05, 0.16, 0.5, 0.84, 0.95])
        skews = np.linspace(-MAX_SKEW, MAX_SKEW, 25)
        lows, medians, highs = genlogistic.ppf([[0.05], [0.5], [0.95]], np.exp(skews))
        upper_share = (high - median) / (high - low) if high > low else 0.5
        skew = np.interp(upper_share, (highs - medians) / (highs - lows), skews)
        trust = len(scores) / (len(scores) + SKEW_PRIOR_SCORES)
        return cls(median, np.maximum((over - under) / 2, LEAST_SPREAD), np.asarray(trust * skew))

    @cached_property
    def _arguments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        shape = np.exp(self.skew)
        under, median, over = (genlogistic.ppf(share, shape) for share in (0.16, 0.5, 0.84))
        scale = 2 * self.spread / (over - under)
        return shape, self.median - scale * median, scale

    def density(self, scores: np.ndarray) -> np.ndarray:
        """(scores, distributions)."""
        return genlogistic.pdf(scores[:, None], *self._arguments)

    def share_below(self, threshold: float) -> np.ndarray:
        shape, location, scale = self._arguments
        return np.exp(shape * log_expit((threshold - location) / scale))  # `genlogistic.cdf` overflows


def fit_threshold(
    genuine: np.ndarray,
    spoof: np.ndarray,
    dev_genuine: np.ndarray,
    dev_spoof: np.ndarray,
    trained_threshold: float,
) -> Fit:
    """The least expected sum of the two error rates, within limits on the misses. `spoof` may be empty."""
    random = np.random.default_rng(0)
    dev_live, dev_replay = _Scores.of_dev(dev_genuine), _Scores.of_dev(dev_spoof)
    live = _posterior(genuine, dev_live, random)
    if len(spoof):
        # Dev's replays spread over many loudspeakers, and these may come from one.
        prior = replace(dev_replay, spread=np.minimum(dev_replay.spread, dev_live.spread))
        replay = _posterior(spoof, prior, random)
    else:
        gap = max(0, dev_live.median - dev_replay.median) * random.lognormal(NEW_DEVICE_GAP, GAP_DOUBT, DRAWS)
        spread = dev_replay.spread * random.lognormal(ONE_DEVICE_SPREAD, SPREAD_DOUBT, DRAWS)
        replay = _Scores(live.median - gap, spread, dev_replay.skew)

    threshold = _best_threshold(live, replay, trained_threshold, is_blind=not len(spoof))
    return Fit(threshold, _rate(live.share_below(threshold)), _rate(1 - replay.share_below(threshold)))


def _best_threshold(live: _Scores, replay: _Scores, trained: float, *, is_blind: bool) -> float:
    top, reach = float(np.median(live.median)), 50 * float(live.spread.max())

    def missing(share: float) -> float:
        return brentq(lambda place: live.share_below(place).mean() - share, top - reach, top + reach)

    lowest, highest = min(trained, missing(FEW_ENOUGH_MISSES)), top
    if is_blind:
        highest = float(np.clip(trained, missing(BLIND_MISSES_RAISED), missing(BLIND_MISSES_LOWERED)))
    places = np.linspace(lowest, highest, 200)
    misses = np.array([live.share_below(place).mean() for place in places])
    false_alarms = np.array([1 - replay.share_below(place).mean() for place in places])
    if is_blind:
        false_alarms = np.maximum(
            false_alarms, min(FEW_ENOUGH_GUESSED, np.interp(trained, places, false_alarms))
        )
    return float(places[np.argmin(misses + false_alarms)])


def _posterior(scores: np.ndarray, dev: _Scores, random: np.random.Generator) -> _Scores:
    """`DRAWS` distributions. A device may shift the scores by any amount, so the median has a flat prior."""
    if len(scores) > MAX_SCORES:
        scores = np.quantile(scores, (np.arange(MAX_SCORES) + 0.5) / MAX_SCORES)
    own = _Scores.of_dev(scores)
    usual = np.log(dev.spread) + ONE_DEVICE_SPREAD
    widest = max(float(dev.spread), float(own.spread))
    axes = (
        own.median + 5 * widest / np.sqrt(len(scores)) * np.linspace(-1, 1, 41),
        np.linspace(usual - 4 * SPREAD_DOUBT, np.log(widest) + 3 * SPREAD_DOUBT, 41),
        dev.skew + SKEW_DOUBT * np.linspace(-2, 2, 5),
    )
    median, log_spread, skew = (axis.ravel() for axis in np.meshgrid(*axes))
    densities = _Scores(median, np.exp(log_spread), skew).density(scores)
    evidence = np.log((1 - STRAY_SHARE) * densities + STRAY_SHARE / (10 * widest)).sum(axis=0)
    prior = norm.logpdf(log_spread, usual, SPREAD_DOUBT) + norm.logpdf(skew, dev.skew, SKEW_DOUBT)
    # Evenly through the cumulative weights, which is steadier than drawing at random.
    drawn = np.searchsorted(np.cumsum(softmax(evidence + prior)), (random.permutation(DRAWS) + 0.5) / DRAWS)
    # Scores that lie close together say nothing about how far those of others lie from them.
    shifts = OTHERS * np.exp(np.maximum(log_spread[drawn], usual)) * random.standard_normal(DRAWS)
    return _Scores(median[drawn] + shifts, np.exp(log_spread[drawn]), skew[drawn])


def _rate(shares: np.ndarray) -> Rate:
    low, high = np.quantile(shares, [0.05, 0.95])
    return Rate(float(shares.mean()), float(low), float(max(high, shares.mean())))
