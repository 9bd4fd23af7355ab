"""Class-balanced logistic regression, whose output is a log-likelihood ratio: for fusion and calibration."""

import numpy as np

FUSION_PENALTY = 5.0  # 1 / scikit-learn's C
MIN_SLOPE = 1e-3  # a standard deviation of dev scores


def _regress(
    inputs: np.ndarray, genuine: np.ndarray, weight: np.ndarray, penalty: float
) -> tuple[np.ndarray, float]:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-8)
    model.fit(inputs, genuine, sample_weight=weight)
    return model.coef_[0], float(model.intercept_[0])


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
