"""Whether one cue, such as a recording's length, gives its class away."""

from typing import NamedTuple, Self

import numpy as np

from replaycm.audio.cues import Cues
from replaycm.audio.storage import Storage
from replaycm.metrics.curves import Curve

FALSE_FINDING_RATE = 0.01
WEAKEST_FINDING = 0.40  # as an EER: a large corpus makes even a harmless difference significant
TWO_SIDED_MARGIN = 0.02  # of EER, so that noise does not displace the plainer rule


class Rule(NamedTuple):
    """A detector made of one cue: its value, or its distance from `centre`, times `sign`."""

    sign: int
    centre: float | None = None

    @classmethod
    def fit(cls, values: np.ndarray, genuine: np.ndarray) -> Self:
        """Genuine is higher, lower, close to its own median, or far from the spoofs': whichever does best."""
        centres = [float(np.median(values[members])) for members in (genuine, ~genuine)]
        rules = [cls(1), cls(-1), cls(-1, centres[0]), cls(1, centres[1])]
        return min(
            rules, key=lambda rule: rule.eer(values, genuine) + TWO_SIDED_MARGIN * (rule.centre is not None)
        )

    def eer(self, values: np.ndarray, genuine: np.ndarray) -> float:
        scores = values if self.centre is None else np.abs(values - self.centre)
        return float(Curve.of(self.sign * scores, genuine).eer())


def genuine_shares(categories: np.ndarray, genuine: np.ndarray, fitting: np.ndarray) -> np.ndarray:
    """A cue such as the codec as a number: the genuine share of the `fitting` trials with its value."""
    _, kind = np.unique(categories, return_inverse=True)
    counts, hits = (
        np.bincount(kind[fitting], weights, kind.max() + 1) for weights in (None, genuine[fitting])
    )
    return np.where(counts > 0, hits / np.maximum(counts, 1), genuine[fitting].mean())[kind]


def finding_limit(genuine: np.ndarray, *, fitted: bool = False) -> float:
    """The EER below which a cue is a finding. `fitted` says that its rule was chosen on these very trials.

    1 - 2 EER is at most the one-sided Kolmogorov-Smirnov distance between the classes, whose tail is known.
    """
    tests = len(Cues._fields + Storage._fields) * (4 if fitted else 1)
    spread = 1 / genuine.sum() + 1 / (~genuine).sum()
    distance = np.sqrt(np.log(tests / FALSE_FINDING_RATE) * spread / 2)
    return float(np.clip((1 - distance) / 2, 0, WEAKEST_FINDING))
