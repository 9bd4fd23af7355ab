"""Class-balanced logistic regression, whose output is a log-likelihood ratio: for fusion and calibration."""

import numpy as np

from replaycm.fusion.systems import Calibration

FUSION_C = 0.2
MIN_SLOPE = 1e-3  # for a standard deviation of dev scores
WILD_DISTANCE = 4
FEWEST_FOR_QUARTILES = 5
MAX_NEWTON_STEPS = 100
CONVERGED = 1e-12  # the share of the loss that is left to gain


def is_ordinary(scores: np.ndarray, genuine: np.ndarray) -> np.ndarray:
    """False for a wild score, such as a silent recording's. A single one would decide a fit, so none enters.

    The span from the lower to the upper quartile of both classes is the yardstick. A wild score lies more
    than `WILD_DISTANCE` spans outside it.
    """
    if min(genuine.sum(), (~genuine).sum()) < FEWEST_FOR_QUARTILES:
        return np.ones_like(genuine)
    low = min(np.quantile(scores[members], 0.25, method="higher") for members in (genuine, ~genuine))
    high = max(np.quantile(scores[members], 0.75, method="lower") for members in (genuine, ~genuine))
    reach = WILD_DISTANCE * (high - low)
    return (low - reach <= scores) & (scores <= high + reach) if reach > 0 else np.ones_like(genuine)


def _regress(
    inputs: np.ndarray, genuine: np.ndarray, weight: np.ndarray, c: float
) -> tuple[np.ndarray, float]:
    """scikit-learn's problem, by Newton's method. Importing it would take most of the job's time."""
    signed = np.column_stack([inputs, np.ones(len(inputs))]) * np.where(genuine, 1, -1)[:, None]
    penalty = np.r_[np.full(inputs.shape[1], 1 / c), 0]  # none on the bias

    def loss(at: np.ndarray) -> float:
        return weight @ np.logaddexp(0, -signed @ at) + penalty @ at**2 / 2

    point = np.zeros(len(penalty))
    for _ in range(MAX_NEWTON_STEPS):
        doubt = (1 - np.tanh(signed @ point / 2)) / 2  # the probability of the wrong class
        gradient = penalty * point - signed.T @ (weight * doubt)
        hessian = (signed.T * (weight * doubt * (1 - doubt))) @ signed + np.diag(penalty)
        step, before = np.linalg.solve(hessian, gradient), loss(point)
        if gradient @ step <= CONVERGED * before:
            point -= step
            break
        while loss(point - step) > before:
            step /= 2
        point -= step
    return point[:-1], float(point[-1])


def _balance(genuine: np.ndarray) -> np.ndarray:
    """Trial weights that sum to a half in each class."""
    return np.where(genuine, 0.5 / genuine.sum(), 0.5 / (~genuine).sum())


def balanced_logistic(inputs: np.ndarray, genuine: np.ndarray) -> tuple[np.ndarray, float]:
    """Weights and bias for standardised (trials, streams). The penalty matters less as the trials grow."""
    return _regress(inputs, genuine, _balance(genuine) * len(genuine), FUSION_C)


def calibrate(scores: np.ndarray, genuine: np.ndarray) -> Calibration:
    """Fit the map to log-likelihood ratios.

    Each trial counts a little towards the other class (Platt's targets), so the map stays finite even when
    the classes separate perfectly.
    """
    ordinary = is_ordinary(scores, genuine)
    scores, genuine = scores[ordinary], genuine[ordinary]
    centre = scores.mean()
    spread = scores.std() if np.ptp(scores) else 1.0  # rounding gives equal scores a deviation
    doubt = 1 / (min(genuine.sum(), (~genuine).sum()) + 2)
    weight = _balance(genuine)
    (slope,), offset = _regress(
        np.tile((scores - centre) / spread, 2)[:, None],
        np.concatenate([genuine, ~genuine]),
        np.concatenate([weight * (1 - doubt), weight * doubt]),
        c=1e9,
    )
    if slope < MIN_SLOPE:  # no better than chance on dev: keep the order, and claim next to nothing
        slope, offset = MIN_SLOPE, 0.0
    return Calibration(float(slope / spread), float(offset - slope * centre / spread))
