"""A shard's decoded audio."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from replaycm.pipeline.shard_files import ShardFile, write_shard
from replaycm.support.errors import refuse


@dataclass
class AudioNotes:
    """What decoding found. A recording with a fault is not in the shard."""

    faults: list[str] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)  # of the samples, by id


def write_audio(path: Path, signals: Iterable[tuple[str, np.ndarray]], notes: AudioNotes) -> None:
    write_shard(path, ((name, samples[:, None]) for name, samples in signals), notes)


class AudioShard:
    def __init__(self, path: Path) -> None:
        self._file = ShardFile(path)
        self.notes = self._file.notes(AudioNotes)

    def __iter__(self) -> Iterator[tuple[str, np.ndarray]]:
        """Each utterance's id and samples."""
        refuse(self.notes.faults, "Some recordings cannot be used", "mend them or remove their rows")
        return zip(self._file.ids, (frames[:, 0] for frames in self._file), strict=True)
