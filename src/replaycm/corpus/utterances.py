"""What every reader of a corpus returns."""

from dataclasses import dataclass, field
from itertools import compress
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the report needs only the names here
    import pandas as pd

SUBSETS = ("train", "dev", "eval")
COLUMNS = ("utterance", "path", "label", "subset", "speaker")
SIMULATED = "simulated_loudspeaker"  # the column that is filled for simulated replays alone

Columns = dict[str, list[str]]


@dataclass(frozen=True)
class VerificationFiles:
    """A speaker verification system's scores. Since 2021 their trial types and phases are in a key."""

    scores: str
    key: str | None = None
    phase: str | None = None


@dataclass(frozen=True, eq=False)
class Corpus:
    """A corpus, whatever its layout.

    `utterances` is sorted by id and holds only strings: `COLUMNS`, then the conditions. An empty string
    stands for no audio, no label, an unknown speaker, or a condition that does not apply.
    """

    utterances: "pd.DataFrame"
    kind: str
    title: str
    verification: dict[str, VerificationFiles] = field(default_factory=dict)  # by subset
    notices: list[str] = field(default_factory=list)
    official: bool = False  # so its users cannot mend it
    stored_rates: frozenset[int] | None = None  # None where only the files can tell
    channel: int | None = None  # the one usually taken, counted from 1
    replayed: frozenset[str] = frozenset()  # the recordings that have a simulated replay among the rows
    parts: dict[str, int] = field(
        default_factory=dict
    )  # with folds, the one that each recording was dealt to

    @property
    def conditions(self) -> list[str]:
        return list(self.utterances.columns[len(COLUMNS) :])


def utterance_table(columns: Columns) -> "pd.DataFrame":
    """Arrange columns of strings as `Corpus.utterances`; any of `COLUMNS` that is absent is left empty."""
    import numpy as np
    import pandas as pd

    ids = columns["utterance"]
    order = np.array(sorted(range(len(ids)), key=ids.__getitem__), dtype=np.intp)
    whole = dict.fromkeys(COLUMNS, [""] * len(ids)) | columns
    arrays = {name: np.array(cells, dtype=object)[order] for name, cells in whole.items()}
    return pd.DataFrame(arrays, dtype=object, copy=False)


def selected_rows(columns: Columns, wanted: list[bool]) -> Columns:
    return {name: list(compress(cells, wanted)) for name, cells in columns.items()}


def replay_configurations(columns: Columns) -> list[str]:
    """Name each row's environment, playback and recording device together, as ASVspoof 2017 groups them."""
    triples = zip(columns["environment"], columns["playback"], columns["recording"], strict=True)
    return ["-".join(triple) if any(triple) else "" for triple in triples]
