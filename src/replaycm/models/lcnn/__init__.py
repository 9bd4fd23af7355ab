"""A light CNN with max-feature-map activations, on any feature with frames.

Only training imports PyTorch, which is the extra `replaycm[neural]`.
"""

import math
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Gt, Le, MultipleOf

from replaycm.models.base import ModelSettings, TrainingNeeds, Utterances, has_several_frames
from replaycm.models.lcnn.scoring import Model
from replaycm.support.errors import InputError

__all__ = ["Model", "Settings", "fit"]

# For one value of a crop, and generously: a scheduler kills a job that overruns.
_SECONDS = {"small": 2e-6, "medium": 4e-6, "paper": 6e-6}
_MEGABYTES = {"small": 1e-3, "medium": 1.5e-3, "paper": 1.5e-3}
_GUESSED_DIMENSIONS = 1024  # planning does not know a feature's
_BASE_MEGABYTES = 1000  # PyTorch, and the frames that are kept in memory
_GPU_SPEED_UP = 10
_GPU_MEGABYTES = 4000  # of the host's memory, for CUDA's libraries


@dataclass(frozen=True)
class Settings(ModelSettings):
    network: Literal["small", "medium", "paper"] = "small"
    crop_frames: Annotated[int, Ge(2), Le(4096)] = 32
    crop_dimensions: Annotated[int, Ge(2)] | None = 128
    batch: Annotated[int, Ge(2), Le(4096), MultipleOf(2)] = 32
    steps: Annotated[int, Ge(1), Le(10**8)] = 2500
    round_steps: Annotated[int, Ge(1), Le(10**6)] = 250
    patience: Annotated[int, Ge(1)] = 8
    learning_rate: Annotated[float, Gt(0), Le(1)] = 0.003
    weight_decay: Annotated[float, Ge(0), Le(1)] = 0.05
    seed: Annotated[int, Ge(0), Le(2**32 - 1)] = 0
    device: Literal["cpu", "cuda"] = "cpu"
    threads: Annotated[int, Ge(1), Le(256)] = 1

    stops_on_dev: ClassVar[bool] = True

    def check(self) -> None:
        if find_spec("torch") is None:
            raise InputError(
                "lcnn is trained with PyTorch, which is not installed. Run pip install 'replaycm[neural]', "
                "or in a checkout pip install '.[neural]'."
            )

    def crop_shape(self, dimensions: int) -> tuple[int, int]:
        """The paper's network has its weights in a dense layer over the whole feature, so it sees it all."""
        most = None if self.network == "paper" else self.crop_dimensions
        return self.crop_frames, min(dimensions, most or dimensions)

    @property
    def needs(self) -> TrainingNeeds:
        values = self.batch * math.prod(self.crop_shape(_GUESSED_DIMENSIONS))
        on_gpu = self.device == "cuda"
        return TrainingNeeds(
            seconds=self.steps * values * _SECONDS[self.network] / (_GPU_SPEED_UP if on_gpu else 1),
            megabytes=_BASE_MEGABYTES + (_GPU_MEGABYTES if on_gpu else values * _MEGABYTES[self.network]),
            threads=self.threads,
            gpus=int(on_gpu),
        )


def fit(
    genuine: Utterances,
    spoof: Utterances,
    settings: Settings,
    threads: int,
    *,
    dev: tuple[Utterances, Utterances],
    checkpoint: Path,
) -> dict[str, np.ndarray]:
    if not has_several_frames(genuine, spoof):
        raise InputError(
            "model: lcnn takes frames, and this feature gives one vector an utterance. Use mlp, logistic or "
            "linear."
        )
    from replaycm.models.lcnn.training import trained

    return trained((genuine, spoof), dev, settings, checkpoint)
