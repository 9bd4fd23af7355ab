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
class Originals:
    """The recordings of one shard that get a simulated replay."""

    ids: list[str]


@dataclass(frozen=True)
class Labels:
    """Of train or dev: the only labels that the stages up to fusion are given."""

    ids: list[str]
    genuine: np.ndarray


@dataclass(frozen=True)
class Speakers:
    """Who speaks in each recording of train or dev; empty where that is unknown."""

    ids: list[str]
    names: list[str]


def copy_id(source: str, copy: int) -> str:
    """Of an augmented copy. No utterance's own id has a space."""
    return f"{source} {copy}"


def source_id(name: str) -> str:
    return name.partition(" ")[0]
