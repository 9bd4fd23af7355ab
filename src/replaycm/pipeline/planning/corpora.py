"""A corpus as the rules see it: subsets of trials, each cut into shards."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from replaycm.audio.listing import recordings_below
from replaycm.corpus.replays import replay_id
from replaycm.corpus.utterances import SIMULATED, SUBSETS, Corpus, VerificationFiles
from replaycm.pipeline.config.settings import CorpusSettings, Settings
from replaycm.pipeline.keys.code_identity import key_of
from replaycm.pipeline.lists import Labels, Originals, Recordings, copy_id
from replaycm.pipeline.paths import PLAN
from replaycm.pipeline.planning import resources
from replaycm.pipeline.planning.lengths import LengthGauge
from replaycm.pipeline.planning.resources import AudioSize
from replaycm.pipeline.planning.shard_boundaries import USUAL_SIZE, cached_size, cut
from replaycm.results.corpus_table import CorpusTable, Stamp
from replaycm.results.trials import Trials
from replaycm.support.atomic import write_atomically
from replaycm.support.errors import InputError, refuse
from replaycm.support.serialising import to_json

MISSING_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Shard:
    """The recordings that one job takes.

    They are as stored, or made from a `source` shard: an augmented `copy` of it, the same under a stress
    `condition`, or simulated replays of some `originals` in it.
    """

    recordings: Recordings
    size: AudioSize
    channel: int | None = None
    gauge: LengthGauge | None = None  # the demo's lengths are known
    is_demo: bool = False
    is_speech: bool = True  # or else rooms, loudspeakers or noise, which may be as short as they like
    is_foreign: bool = False  # not as the experiment's own corpus has it, so treated as the detector would
    source: "Shard | None" = None
    copy: int = 0
    condition: str = ""
    originals: Originals | None = None
    attack: int = 0  # which draw of the replays

    @property
    def lineage(self) -> list["Shard"]:
        """From the stored one to itself."""
        return [*(self.source.lineage if self.source else []), self]

    def derived(self, **changes: Any) -> "Shard":
        return replace(replace(self, source=self, originals=None, attack=0), **changes)

    def copied(self, copy: int) -> "Shard":
        """Each copy of a simulated replay has a loudspeaker of its own."""
        return (replace(self, attack=copy) if self.originals else self).derived(copy=copy)


@dataclass(frozen=True, eq=False)
class Subset:
    """Train, dev or a test set. It has no shards if every stream is a score file."""

    trials: Trials
    shards: list[Shard]
    verification: VerificationFiles | None = None
    copies: int = 0  # of each trial; they are in `shards` and `labels`, after the recordings themselves

    @property
    def name(self) -> str:
        return self.trials.subset

    @property
    def labels(self) -> Labels:
        copies = [copy_id(name, copy) for copy in range(1, 1 + self.copies) for name in self.trials.ids]
        return Labels(self.trials.ids + copies, np.tile(self.trials.genuine, 1 + self.copies))

    @property
    def seconds(self) -> float:
        return sum(shard.size.seconds for shard in self.shards)

    def with_copies(self, copies: int) -> Self:
        copied = [shard.copied(copy) for copy in range(1, 1 + copies) for shard in self.shards]
        return replace(self, shards=self.shards + copied, copies=copies)

    def under(self, condition: str) -> "Subset":
        shards = [shard.derived(condition=condition, is_foreign=True) for shard in self.shards]
        return Subset(replace(self.trials, subset=f"{self.name}+{condition}"), shards)


class ShardedCorpus:
    """The recordings are looked for only `with_audio`. `test_name` is the corpus's name under `tests`."""

    def __init__(self, source: Corpus, settings: Settings, *, with_audio: bool, test_name: str = "") -> None:
        self.source, self.test_name, self.is_demo = source, test_name, source.kind == "demo"
        self._settings, self._with_audio = settings, with_audio
        own: CorpusSettings = settings.tests[test_name] if test_name else settings
        self.channel = own.channel or source.channel or settings.channel
        self._columns = {name: column.tolist() for name, column in source.utterances.items()}
        self._given_as = own.corpus

    @cached_property
    def _stamps(self) -> list[Stamp]:
        """On first use, so that what is wrong with the table is said before its files are missed."""
        return _stamps(self._columns["path"], self._given_as) if self._with_audio and not self.is_demo else []

    @cached_property
    def subsets(self) -> dict[str, Subset]:
        """Those that have utterances."""
        names = self.source.utterances["subset"].to_numpy()
        rows = {name: np.flatnonzero(names == name).tolist() for name in SUBSETS}
        return {name: self._subset(name, rows[name]) for name in rows if rows[name]}

    @cached_property
    def class_sizes(self) -> Counter[tuple[str, str]]:
        """By subset and label."""
        return Counter(zip(self._columns["subset"], self._columns["label"], strict=True))

    @property
    def shards(self) -> list[Shard]:
        return [shard for subset in self.subsets.values() for shard in subset.shards]

    def stored_shards(self, subsets: Sequence[str] = SUBSETS) -> list[Shard]:
        """Without the simulated replays."""
        chosen = [subset for name, subset in self.subsets.items() if name in subsets]
        return [shard for subset in chosen for shard in subset.shards if not shard.source]

    def is_all_at(self, sample_rate: int) -> bool:
        """Whether every recording is stored at this rate. Unless the layout says, their headers are read."""
        if self.is_demo or not self._with_audio:
            return True
        if self.source.stored_rates is not None:
            return self.source.stored_rates == {sample_rate}
        return all(_stored_rates(shard.recordings) <= {sample_rate} for shard in self.stored_shards())

    def table(self, demo_folders: Mapping[Shard, str]) -> CorpusTable:
        """The demo's recordings lie in the cache, in a folder a shard."""
        columns, source = self._columns, self.source
        if demo_folders:
            paths = {
                name: f"{folder}/{file}"
                for shard, folder in demo_folders.items()
                for name, file in zip(shard.recordings.ids, shard.recordings.paths, strict=True)
            }
            paths |= {replay_id(name): paths[name] for name in source.replayed}
            columns = columns | {"path": [paths[name] for name in columns["utterance"]]}
        mendable = not source.official and not self.is_demo
        return CorpusTable(
            self.test_name, source.kind, source.title, mendable, source.notices, columns, self._stamps
        )

    def _cells(self, column: str, rows: list[int]) -> list[str]:
        cells = self._columns[column]
        return [cells[row] for row in rows]

    def _subset(self, name: str, rows: list[int]) -> Subset:
        ids, labels, speakers = (self._cells(column, rows) for column in ("utterance", "label", "speaker"))
        trials = Trials(self.test_name or name, ids, labels, speakers)
        size = self._settings.shard_size or self._shard_size(name, len(rows))
        return Subset(trials, self._shards(rows, size) if self._with_audio else [], self._verification(name))

    def _shard_size(self, subset: str, recordings: int) -> int:
        if self.source.parts:  # the same in every role, or folds would share no shards
            return cached_size(len(self.source.parts))
        return cached_size(recordings) if self._settings.cache_tests or subset != "eval" else USUAL_SIZE

    def _shards(self, rows: list[int], size: int) -> list[Shard]:
        replayed = self.source.replayed
        if replayed:
            rows = [row for row in rows if not self._columns[SIMULATED][row]]
        stamps = [self._stamps[row] for row in rows] if self._stamps else []
        gauge = LengthGauge(self._cells("path", rows), stamps, self.channel)
        stored = [
            self._shard(part[shard], gauge)
            for part in self._by_part(rows)
            for shard in cut(self._cells("utterance", part), size)
        ]
        return stored + [
            shard.derived(originals=Originals(ids))
            for shard in stored
            if (ids := [name for name in shard.recordings.ids if name in replayed])
        ]

    def _by_part(self, rows: list[int]) -> list[list[int]]:
        """No shard spans two parts, so every fold has the same shards, and only their roles rotate."""
        if not (part_of := self.source.parts):
            return [rows]
        parts = defaultdict(list)
        for row, name in zip(rows, self._cells("utterance", rows), strict=True):
            parts[part_of[name]].append(row)
        return [parts[part] for part in sorted(parts)]

    def _shard(self, rows: list[int], gauge: LengthGauge) -> Shard:
        ids = self._cells("utterance", rows)
        if self.is_demo:
            files, mean = [f"{name}.wav" for name in ids], self._settings.demo.seconds
            return Shard(Recordings(ids, files, []), AudioSize(len(ids) * mean, 3 * mean), is_demo=True)
        stamps = [self._stamps[row] for row in rows]
        recordings = Recordings(ids, self._cells("path", rows), stamps)
        return Shard(recordings, _size(stamps), self.channel, gauge, is_foreign=bool(self.test_name))

    def _verification(self, subset: str) -> VerificationFiles | None:
        file = None if self.test_name else getattr(self._settings.verification_scores, subset, None)
        if file is None:
            return self.source.verification.get(subset)
        if not Path(file).expanduser().is_file():
            raise InputError(f"verification_scores.{subset}: {file} does not exist. Correct the path.")
        return VerificationFiles(str(Path(file).expanduser()))


def sound_shards(folder: str | None, setting: str, shard_size: int | None) -> list[Shard]:
    """A folder of impulse responses or of noise. Of several channels, the first is taken."""
    if folder is None:
        return []
    root = Path(folder).expanduser().resolve()
    if not root.is_dir() or not (files := recordings_below(root)):
        raise InputError(f"{setting}: {folder} is no folder with recordings in it. Correct the path.")
    ids, paths = [file.relative_to(root).as_posix() for file in files], list(map(str, files))
    stamps = _stamps(paths, folder)
    gauge = LengthGauge(paths, stamps, channel=1)
    return [
        Shard(
            Recordings(ids[part], paths[part], stamps[part]),
            _size(stamps[part]),
            channel=1,
            gauge=gauge,
            is_speech=False,
        )
        for part in cut(ids, shard_size or USUAL_SIZE)
    ]


def _size(stamps: Sequence[Stamp]) -> AudioSize:
    seconds = [size / resources.BYTES_A_SECOND for size, _ in stamps]
    return AudioSize(sum(seconds), max(seconds))


def _stamps(paths: list[str], corpus: str) -> list[Stamp]:
    """Each recording's size and modification time, by which the cache knows it."""
    stamps, missing = [], []
    for path in paths:
        try:
            status = os.stat(path)  # noqa: PTH116 (a Path for each would double the time of a rerun)
            stamps.append((status.st_size, status.st_mtime_ns))
        except OSError:
            missing.append(path or "rows with no path")
            stamps.append((0, 0))
    # A few missing files are reported with the other bad audio. This many mean that the folder is wrong.
    if len(missing) > MISSING_SHARE * len(paths):
        problem = f"{corpus}: {len(missing):,} of {len(paths):,} recordings are missing"
        cure = "correct the paths (only streams of type scores work without audio)"
        refuse(list(dict.fromkeys(missing)), problem, cure)
    return stamps


def _stored_rates(recordings: Recordings) -> set[int]:
    """Kept between runs, under the key of the shard's list. An unreadable file is left to `decode`."""
    path = PLAN / "rates" / f"{key_of(to_json(recordings))}.json"
    try:
        return set(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        from replaycm.audio.reading import stored_rate

        rates = set(map(stored_rate, recordings.paths))
    readable = {rate for rate in rates if rate}
    if readable == rates:
        write_atomically(path, json.dumps(sorted(readable)).encode())
    return readable
