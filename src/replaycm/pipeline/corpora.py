"""A corpus as the rules see it: subsets of trials, each cut into shards."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from replaycm.pipeline import resources, shard_boundaries
from replaycm.pipeline.lists import Labels, Recordings
from replaycm.pipeline.resources import AudioSize
from replaycm.pipeline.settings import CorpusSettings, Settings
from replaycm.results.corpus_table import CorpusTable, Stamp
from replaycm.results.trials import Trials
from replaycm.support.errors import InputError, refuse

if TYPE_CHECKING:
    from replaycm.corpus.utterances import Corpus

MISSING_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Shard:
    """The recordings that one job takes."""

    corpus: "ShardedCorpus"
    recordings: Recordings
    size: AudioSize


@dataclass(frozen=True, eq=False)
class Subset:
    """Train, dev or a test set. It has no shards if every stream is a score file."""

    corpus: "ShardedCorpus"
    trials: Trials
    shards: list[Shard]

    @property
    def name(self) -> str:
        return self.trials.subset

    @property
    def labels(self) -> Labels:
        return Labels(self.trials.ids, self.trials.genuine)

    @property
    def seconds(self) -> float:
        return sum(shard.size.seconds for shard in self.shards)


class ShardedCorpus:
    """Only `with_audio` are the recordings looked for. `test_name` is a corpus's name under `tests`."""

    def __init__(
        self, source: "Corpus", settings: Settings, *, with_audio: bool, test_name: str = ""
    ) -> None:
        self.source, self.settings, self.with_audio, self.test_name = source, settings, with_audio, test_name
        self.own_settings: CorpusSettings = settings.tests[test_name] if test_name else settings
        self.is_demo = source.kind == "demo"
        self._columns = {name: column.tolist() for name, column in source.utterances.items()}
        self._stamps = (
            _stamps(self._columns["path"], self.own_settings.corpus)
            if with_audio and not self.is_demo
            else []
        )

    @cached_property
    def subsets(self) -> dict[str, Subset]:
        """Those that have utterances."""
        names = self.source.utterances["subset"].to_numpy()
        rows = {name: np.flatnonzero(names == name).tolist() for name in ("train", "dev", "eval")}
        return {name: self._subset(name, rows[name]) for name in rows if rows[name]}

    @property
    def shards(self) -> list[Shard]:
        return [shard for subset in self.subsets.values() for shard in subset.shards]

    def _cells(self, column: str, rows: list[int]) -> list[str]:
        cells = self._columns[column]
        return [cells[row] for row in rows]

    def _subset(self, name: str, rows: list[int]) -> Subset:
        trials = Trials(
            self.test_name or name,
            *(self._cells(column, rows) for column in ("utterance", "label", "speaker")),
        )
        parts = shard_boundaries.cut(trials.ids, self.settings.shard_size) if self.with_audio else []
        return Subset(self, trials, [self._shard(rows[part]) for part in parts])

    def _shard(self, rows: list[int]) -> Shard:
        ids = self._cells("utterance", rows)
        if self.is_demo:
            mean = self.settings.demo.seconds
            return Shard(
                self,
                Recordings(ids, [f"{name}.wav" for name in ids], []),
                AudioSize(len(ids) * mean, 3 * mean),
            )
        stamps = [self._stamps[row] for row in rows]
        seconds = [size / resources.BYTES_A_SECOND for size, _ in stamps]
        return Shard(
            self, Recordings(ids, self._cells("path", rows), stamps), AudioSize(sum(seconds), max(seconds))
        )

    def verification_scores(self, subset: str) -> str | None:
        """The file of a speaker verification system's scores for this subset, if there is one."""
        if self.test_name:
            subset = "eval"
        elif file := getattr(self.settings.verification_scores, subset, None):
            if not Path(file).expanduser().is_file():
                raise InputError(f"verification_scores.{subset}: {file} does not exist. Correct the path.")
            return str(Path(file).expanduser())
        found = self.source.verification_scores.get(subset)
        return str(found) if found else None

    def table(self, demo_folders: Mapping[Shard, str]) -> CorpusTable:
        """The demo's recordings lie in the cache, in a folder a shard."""
        columns, source = self._columns, self.source
        if demo_folders:
            paths = {
                name: f"{folder}/{file}"
                for shard, folder in demo_folders.items()
                for name, file in zip(shard.recordings.ids, shard.recordings.paths, strict=True)
            }
            columns = columns | {"path": [paths[name] for name in columns["utterance"]]}
        return CorpusTable(
            self.test_name,
            source.kind,
            source.title,
            source.kind != "table",
            source.notices,
            columns,
            self._stamps,
        )


def _stamps(paths: list[str], corpus: str) -> list[Stamp]:
    """Each recording's size and modification time, by which the cache knows it."""
    stamps, missing = [], []
    for path in paths:
        try:
            status = os.stat(path)  # noqa: PTH116 (a Path for each would double the time of a rerun)
            stamps.append((status.st_size, status.st_mtime_ns))
        except OSError:
            missing.append(path or "a row with no path")
            stamps.append((0, 0))
    # A few missing files are reported with the other bad audio. This many mean that the folder is wrong.
    if len(missing) > MISSING_SHARE * len(paths):
        problem = f"{corpus}: {len(missing):,} of {len(paths):,} recordings are missing"
        refuse(missing, problem, "correct the paths (only streams of type scores work without audio)")
    return stamps
