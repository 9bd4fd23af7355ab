"""A stream's classifier: one mixture for genuine speech and one for spoofs."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np

from replaycm.models.gmm.mixture import Mixture


def to_arrays(genuine: Mixture, spoof: Mixture) -> dict[str, np.ndarray]:
    mixtures = {"genuine": genuine, "spoof": spoof}
    return {
        f"{label}_{name}": values for label in mixtures for name, values in asdict(mixtures[label]).items()
    }


class Model:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.genuine, self.spoof = (
            Mixture(*(arrays[f"{label}_{name}"] for name in ("weights", "means", "variances")))
            for label in ("genuine", "spoof")
        )

    def score(self, frames: np.ndarray) -> float:
        """Equation 2, averaged over the frames of one utterance."""
        return float(np.mean(self.genuine.log_likelihoods(frames) - self.spoof.log_likelihoods(frames)))
