"""The paper's model: one Gaussian mixture for genuine speech and one for spoofs (equations 1 and 2).

Training is imported on use, since it loads Numba, which checking a config does not need.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, Self

import numpy as np
from annotated_types import Ge, Le, MinLen

from replaycm.models.base import ModelSettings, TooLittleDataError, Utterances
from replaycm.models.gmm.mixture import Mixture

FRAMES_A_COMPONENT = 10
IN_MEMORY_BYTES = 2**28  # more frames than this are read from the shards at each iteration


@dataclass(frozen=True)
class Settings(ModelSettings):
    components: Annotated[list[Annotated[int, Ge(1), Le(8192)]], MinLen(1)] = field(
        default_factory=lambda: [64, 128, 256, 512]
    )
    iterations: Annotated[int, Ge(1), Le(1000)] = 20
    seed: Annotated[int, Ge(0), Le(2**32 - 1)] = 0

    def candidates(self) -> list[Self]:
        return [replace(self, components=[size]) for size in sorted(set(self.components))]

    @property
    def size(self) -> int:
        return max(self.components)

    @property
    def passes(self) -> int:
        return self.iterations


def fit(genuine: Utterances, spoof: Utterances, settings: Settings, threads: int) -> dict[str, np.ndarray]:
    if (supported := min(len(genuine), len(spoof)) // FRAMES_A_COMPONENT) < settings.size:
        cure = f"Set it to {supported} or less, or add" if supported else "Add"
        raise TooLittleDataError(
            f"gmm.components: train has too few frames for {settings.size} components. {cure} recordings to "
            "train."
        )
    from replaycm.models.gmm import training

    arrays: dict[str, np.ndarray] = {}
    for label, frames in (("genuine", genuine), ("spoof", spoof)):
        mixture = training.fit(
            frames[:] if len(frames) * frames[:1].nbytes <= IN_MEMORY_BYTES else frames,
            components=settings.size,
            iterations=settings.iterations,
            rng=np.random.default_rng(settings.seed),
            threads=threads,
        ).mixture
        arrays |= {f"{label}_{name}": values for name, values in asdict(mixture).items()}
    return arrays


class Model:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.genuine, self.spoof = (
            Mixture(*(arrays[f"{label}_{name}"] for name in ("weights", "means", "variances")))
            for label in ("genuine", "spoof")
        )
        self.parameters = sum(one.weights.size + 2 * one.means.size for one in (self.genuine, self.spoof))

    def multiply_adds(self, frames: int) -> int:
        """A component's log density is one product with the row [1, x, x²]."""
        return frames * self.parameters

    def score(self, frames: np.ndarray) -> float:
        """Equation 2, averaged over the frames of one utterance."""
        return float(np.mean(self.genuine.log_likelihoods(frames) - self.spoof.log_likelihoods(frames)))
