"""Class-balanced logistic regression, whose output is a log-likelihood ratio: for fusion and calibration."""

import numpy as np

MAX_STEPS, TOLERANCE = 100, 1e-6
FUSION_PENALTY = 5.0  # 1 / scikit-learn's C
MIN_SLOPE = 1e-3  # a standard deviation of dev scores


def _regress(
    inputs: np.ndarray, genuine: np.ndarray, weight: np.ndarray, penalty: float
) -> tuple[np.ndarray, float]:
    """Minimise the weighted log loss plus `penalty` · |weights|² / 2 by Newton's method.

    scikit-learn gives the same, but its import alone would leave every other core idle for over a second.
    """
    design, sign = np.column_stack([inputs, np.ones(len(inputs))]), np.where(genuine, 1.0, -1.0)
    ridge = np.r_[np.full(inputs.shape[1], penalty), 1e-12]

    def loss(parameters: np.ndarray) -> float:
        return weight @ np.logaddexp(0, -sign * (design @ parameters)) + ridge @ parameters**2 / 2

    parameters = np.zeros(design.shape[1])
    for _ in range(MAX_STEPS):
        posterior = (1 + np.tanh(design @ parameters / 2)) / 2
        gradient = (weight * (posterior - genuine)) @ design + ridge * parameters
        curvature = (design.T * (weight * posterior * (1 - posterior))) @ design + np.diag(ridge)
        step, current = np.linalg.solve(curvature, gradient), loss(parameters)
        while loss(parameters - step) > current and np.abs(step).max() > TOLERANCE:
            step /= 2
        parameters -= step
        if np.abs(step).max() <= TOLERANCE:
            break
    return parameters[:-1], float(parameters[-1])


def _balance(genuine: np.ndarray) -> np.ndarray:
    return np.where(genuine, 0.5 / genuine.sum(), 0.5 / (~genuine).sum())


def balanced_logistic(inputs: np.ndarray, genuine: np.ndarray) -> tuple[np.ndarray, float]:
    """Weights and bias for standardised (trials, streams). The penalty matters less as the trials grow."""
    return _regress(inputs, genuine, _balance(genuine) * len(genuine), FUSION_PENALTY)


def calibrate(scores: np.ndarray, genuine: np.ndarray) -> tuple[float, float]:
    """The positive slope and the offset that turn scores into log-likelihood ratios.

    Each trial counts a little towards the other class (Platt's targets), so the map stays finite even when
    the classes separate perfectly.
    """
    centre, spread = scores.mean(), scores.std() or 1.0
    doubt = 1 / (min(genuine.sum(), (~genuine).sum()) + 2)
    weight = _balance(genuine)
    (slope,), offset = _regress(
        np.tile((scores - centre) / spread, 2)[:, None],
        np.concatenate([genuine, ~genuine]),
        np.concatenate([weight * (1 - doubt), weight * doubt]),
        penalty=1e-9,
    )
    if slope < MIN_SLOPE:  # no better than chance on dev: keep the order, and claim next to nothing
        slope, offset = MIN_SLOPE, 0.0
    return float(slope / spread), float(offset - slope * centre / spread)
