"""A perceptron with rectified hidden layers, on one vector an utterance. Frame features are pooled.

It takes a fixed number of steps under a weight penalty. Stopping on a part of train would not work: the rest
holds the same speakers and, with augmentation, copies of the same recordings.
"""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le, Len

from replaycm.models import linear
from replaycm.models.base import ModelSettings, Utterances
from replaycm.models.logistic import Standardised

BATCH = 128
ROUND_STEPS = 25  # between two looks at the weights
LEARNING_RATE = 2e-3
NEGLIGIBLE = 1e-12  # a weight that decays further becomes subnormal, which processors are slow with


@dataclass(frozen=True)
class Settings(ModelSettings):
    layers: Annotated[list[Annotated[int, Ge(1), Le(2048)]], Len(1, 4)] = field(default_factory=lambda: [128])
    penalty: Annotated[float, Gt(0), Le(100)] = 0.5
    steps: Annotated[int, Ge(ROUND_STEPS), Le(10**6)] = 4000
    seed: Annotated[int, Ge(0), Le(2**32 - 1)] = 0


def fit(genuine: Utterances, spoof: Utterances, settings: Settings, threads: int) -> dict[str, np.ndarray]:
    """The classes count equally, so the score is a log-likelihood ratio."""
    from replaycm.support.threads import single_threaded

    train = Standardised.of(genuine, spoof)
    with single_threaded():  # the same bits on any number of cores
        (weights, bias), *later = _trained_layers(train, settings)
    arrays = train.arrays(weights, bias)
    for number, (weights, bias) in enumerate(later, start=1):
        arrays |= {f"weights_{number}": weights, f"bias_{number}": bias}
    return arrays


def _trained_layers(train: Standardised, settings: Settings) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each layer's weights and bias, averaged over the second half of training to even out Adam's jitter."""
    from sklearn.neural_network import MLPClassifier

    network = MLPClassifier(
        tuple(settings.layers),
        # A penalty that fades as 1/n, like `logistic`'s, lets a network memorise a train that is full of
        # copies. scikit-learn divides it by the size of a batch.
        alpha=settings.penalty / np.sqrt(len(train.vectors)) * BATCH,
        batch_size=BATCH,
        learning_rate_init=LEARNING_RATE,
        shuffle=False,
        random_state=settings.seed,
    )
    rounds, rng = -(-settings.steps // ROUND_STEPS), np.random.default_rng(settings.seed)
    averaged = range(rounds // 2, rounds)
    means: list[np.ndarray] = []
    for number in range(rounds):
        rows = _balanced_draw(train.genuine, rng)
        with _interruptible():
            network.partial_fit(
                train.vectors[rows].astype(np.float32), train.genuine[rows], classes=[False, True]
            )
        current = [*network.coefs_, *network.intercepts_]
        means = means or [np.zeros(values.shape) for values in current]
        for mean, values in zip(means, current, strict=True):
            values[np.abs(values) < NEGLIGIBLE] = 0
            if number in averaged:
                mean += values / len(averaged)
    return list(zip(means[: len(means) // 2], means[len(means) // 2 :], strict=True))


def _balanced_draw(genuine: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One round's rows, of each class in turn. Before 1.7, scikit-learn's perceptron takes no weights."""
    draws = [rng.choice(np.flatnonzero(members), ROUND_STEPS * BATCH // 2) for members in (genuine, ~genuine)]
    return np.column_stack(draws).ravel()


@contextmanager
def _interruptible() -> Iterator[None]:
    """scikit-learn turns Ctrl-C into a warning, after which other weights than the seed's would be cached."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Training interrupted")
        try:
            yield
        except UserWarning as warning:
            raise warning.__context__ or warning from None


class Model(linear.Model):
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        super().__init__(arrays)
        self.bias = arrays["bias"]
        count = sum(name.startswith("weights_") for name in arrays)
        self.later = [
            (arrays[f"weights_{number}"], arrays[f"bias_{number}"]) for number in range(1, count + 1)
        ]
        self.parameters += sum(weights.size + bias.size for weights, bias in self.later)

    def score(self, frames: np.ndarray) -> float:
        values = self.projected(frames) + self.bias
        for weights, bias in self.later:
            values = np.maximum(values, 0) @ weights + bias
        return float(values[0])

    def multiply_adds(self, frames: int) -> int:
        return super().multiply_adds(frames) + sum(weights.size for weights, _ in self.later)
