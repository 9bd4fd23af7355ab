"""Finding rows among millions by sorting their hashes, in a fraction of a dict's time and memory."""

from collections.abc import Sequence

import numpy as np

NO_MATCH = -1


def fingerprints(*columns: Sequence[str]) -> np.ndarray:
    """64 bits a row, as many as a cache key has. They hold only within one process."""
    hashes = np.zeros(len(columns[0]), np.int64)
    for cells in columns:
        hashes *= 1_000_003
        hashes += np.fromiter(map(hash, cells), np.int64, len(cells))
    return hashes


def are_distinct(rows: np.ndarray) -> bool:
    return bool(np.diff(np.sort(rows)).all())


def places_of(wanted: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Where each wanted fingerprint is among the known ones, or `NO_MATCH`."""
    if np.array_equal(wanted, known):
        return np.arange(len(known))
    places = np.full(len(wanted), NO_MATCH)
    if len(known):
        order, asked = np.argsort(known), np.argsort(wanted)
        nearest = order[np.searchsorted(known[order], wanted[asked]) % len(known)]
        places[asked] = np.where(known[nearest] == wanted[asked], nearest, NO_MATCH)
    return places
