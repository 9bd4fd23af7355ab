"""Decision-level feature switching (section 5.3 of the paper). Arrays are (streams, trials)."""

from typing import NamedTuple

import numpy as np


class Switched(NamedTuple):
    scores: np.ndarray
    genuine: np.ndarray
    optimal: np.ndarray  # the stream that supplied each score


def equation_5(normalised: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The majority's label, and the stream with the largest N if that is genuine, else with the smallest."""
    genuine = 2 * labels.sum(axis=0) > len(labels)
    return genuine, (normalised * np.where(genuine, 1.0, -1.0)).argmax(axis=0)


def equations_6_and_7(normalised: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a tied vote: genuine with a if |a| > |b|, else spoof with b."""
    said_genuine, said_spoof = np.where(labels, normalised, -np.inf), np.where(labels, np.inf, normalised)
    a, b = said_genuine.max(axis=0), said_spoof.min(axis=0)
    genuine = np.abs(a) > np.abs(b)
    return genuine, np.where(genuine, said_genuine.argmax(axis=0), said_spoof.argmin(axis=0))


def switch(normalised: np.ndarray, labels: np.ndarray) -> Switched:
    """From cohort-normalised scores N and the labels of the raw scores (True for genuine)."""
    genuine, optimal = equation_5(normalised, labels)
    tied = 2 * labels.sum(axis=0) == len(labels)
    if tied.any():
        genuine[tied], optimal[tied] = equations_6_and_7(normalised[:, tied], labels[:, tied])
    return Switched(normalised[optimal, np.arange(len(optimal))], genuine, optimal)
