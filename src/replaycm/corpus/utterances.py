"""What every reader of a corpus returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the report needs only the names here
    import pandas as pd

SUBSETS = ("train", "dev", "eval")
COLUMNS = ("utterance", "path", "label", "subset", "speaker")


@dataclass(frozen=True, eq=False)
class Corpus:
    """A corpus, whatever its layout.

    `utterances` is sorted by id and holds only strings: `COLUMNS`, then the conditions. An empty string
    stands for no audio, no label, an unknown speaker, or a condition that does not apply.
    `verification_scores` maps a subset to the speaker verification scores that came with the corpus.
    """

    utterances: "pd.DataFrame"
    kind: str
    title: str
    verification_scores: dict[str, Path] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @property
    def conditions(self) -> list[str]:
        return list(self.utterances.columns[len(COLUMNS) :])


def utterance_table(columns: dict[str, list[str]]) -> "pd.DataFrame":
    """Arrange columns of strings as `Corpus.utterances`; any of `COLUMNS` that is absent is left empty."""
    import pandas as pd

    ids = columns["utterance"]
    table = pd.DataFrame({name: [""] * len(ids) for name in COLUMNS} | columns, dtype=object)
    return table.take(sorted(range(len(ids)), key=ids.__getitem__)).reset_index(drop=True)


def replay_configurations(columns: dict[str, list[str]]) -> list[str]:
    """Name each row's environment, playback and recording device together, as ASVspoof 2017 groups them."""
    triples = zip(columns["environment"], columns["playback"], columns["recording"], strict=True)
    return ["-".join(triple) if any(triple) else "" for triple in triples]
