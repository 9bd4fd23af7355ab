"""95% intervals for a difference in EER between two systems that were each trained several times."""

import numpy as np
from scipy.special import stdtrit


def _t(count: int) -> float:
    return float(stdtrit(count - 1, 0.975))


def seed_margin(first: np.ndarray, second: np.ndarray, *, are_paired: bool) -> float:
    """Half the interval of the difference of the means, from an EER a seed. Zero for two single runs."""
    few, many = sorted((first, second), key=len)
    if len(many) == 1:
        return 0.0
    if are_paired:
        return _margin_of_mean(second - first)
    if len(few) == 1:  # its noise cannot be seen, and is taken to be like the other's
        return _margin_of_mean(many) * float(np.sqrt(1 + len(many)))
    return float(np.hypot(_margin_of_mean(first), _margin_of_mean(second)))


def fold_margin(differences: np.ndarray, eval_to_train: float) -> float:
    """Half the interval of the mean of the folds' differences.

    Folds train on much the same recordings, so they agree more than independent runs would. Nadeau and
    Bengio (2003) make up for that with the ratio of the sizes of eval and train.
    """
    return _margin_of_mean(differences) * float(np.sqrt(1 + len(differences) * eval_to_train))


def _margin_of_mean(values: np.ndarray) -> float:
    return _t(len(values)) * float(values.std(ddof=1) / np.sqrt(len(values)))
