"""A shard's decoded audio."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from replaycm.audio.storage import Storage
from replaycm.pipeline.shard_files import ShardFile, write_shard
from replaycm.support.errors import refuse


@dataclass
class AudioNotes:
    """What decoding found. For a recording with a fault, the shard holds a stand-in."""

    storage: list[Storage] = field(default_factory=list)  # for each recording in the shard
    faults: list[str] = field(default_factory=list)
    silent: list[str] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)  # of the samples, by id


def write_audio(path: Path, signals: Iterable[tuple[str, np.ndarray]], notes: AudioNotes) -> None:
    write_shard(path, ((name, samples[:, None]) for name, samples in signals), notes)


class AudioShard:
    def __init__(self, path: Path) -> None:
        self._file = ShardFile(path)
        self.ids = self._file.ids
        self.notes = self._file.notes(AudioNotes)

    def __len__(self) -> int:
        return len(self.ids)

    def samples(self, place: int) -> np.ndarray:
        return self._file.read(*self._file.offsets[place : place + 2])[:, 0]

    def __iter__(self) -> Iterator[tuple[str, np.ndarray]]:
        """Each utterance's id and samples."""
        return ((self.ids[place], self.samples(place)) for place in range(len(self)))


class Sounds(Sequence[np.ndarray]):
    """The recordings of several shards, each read when it is drawn."""

    def __init__(self, paths: Iterable[Path]) -> None:
        shards = list(map(AudioShard, paths))
        faults = [fault for shard in shards for fault in shard.notes.faults]
        refuse(faults, "Some recordings cannot be used", "mend or remove them")
        self._places = [(shard, place) for shard in shards for place in range(len(shard))]

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, number: Any) -> Any:
        shard, place = self._places[number]
        return shard.samples(place)
