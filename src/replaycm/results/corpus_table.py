"""A corpus as the results describe it."""

from dataclasses import dataclass

Stamp = tuple[int, int]  # a file's size, and its modification time in nanoseconds


@dataclass(frozen=True)
class CorpusTable:
    """`columns` has a row an utterance. `stamps` is empty unless features read the user's recordings."""

    test_name: str  # its name under `tests`; empty for the experiment's own corpus
    kind: str
    title: str
    mendable: bool  # an official corpus is not: its users could no longer compare their figures
    notices: list[str]
    columns: dict[str, list[str]]
    stamps: list[Stamp]

    @property
    def synthetic(self) -> bool:
        return self.kind == "demo"
