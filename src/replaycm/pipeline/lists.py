"""What planning writes down for the stages that come first."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Recordings:
    """One shard's files. `stamps` has their sizes and times, and is empty for the demo's generated audio."""

    ids: list[str]
    paths: list[str]
    stamps: list[tuple[int, int]]


@dataclass(frozen=True)
class Labels:
    """Of train or dev: the only labels that the stages up to fusion are given."""

    ids: list[str]
    genuine: np.ndarray


@dataclass(frozen=True)
class Speakers:
    """Of dev's recordings; empty where unknown."""

    names: list[str]
