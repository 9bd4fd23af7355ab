"""Stops the run, as soon as all is decoded, if any of a corpus's recordings cannot be used."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from replaycm.audio.preparation import common_band_edge
from replaycm.pipeline.audio_shards import AudioNotes, AudioShard
from replaycm.results.corpus_table import CorpusTable
from replaycm.support.errors import InputError, refuse


@dataclass(frozen=True)
class Screened:
    notices: list[str]


@dataclass(frozen=True)
class Noted:
    """A shard that was scored without keeping its audio."""

    notes: AudioNotes


def run(
    audio: list[Path],
    scored_shards: Iterator[Noted],
    after: list[Path],
    table: CorpusTable,
    fitted_on: list[Path],
    sample_rate: int,
    band_edge_hz: float | None,
    is_auto: bool,
) -> Screened:
    """`fitted_on` is the audio of train and dev, where `audio` is a test set's. `after` only has to succeed.

    `is_auto` says that planning chose the band edge, by the rates that it expected.
    """
    offenders, silent, digests, resampled = [], [], dict[str, str](), 0
    for notes in chain((AudioShard(path).notes for path in audio), (one.notes for one in scored_shards)):
        offenders += notes.faults
        silent += notes.silent
        digests |= notes.digests
        resampled += sum(storage.rate != sample_rate for storage in notes.storage)

    copies, notices = _copies_across_subsets(table, digests), list(table.notices)
    if table.mendable:
        offenders += silent + copies
    else:
        if silent:
            names = ", ".join(Path(fault.partition(": The recording")[0]).name for fault in silent[:3])
            notices.append(
                f"{len(silent):,} recordings are silent, and were kept as trials: "
                f"{names}{', ...' * (len(silent) > 3)}"
            )
        if copies:
            notices.append(f"{len(copies):,} recordings are copies of one in another subset.")
    refuse(
        offenders,
        f"{table.title}: {len(offenders):,} of {len(table.columns['path']):,} recordings cannot be used",
        "mend them or remove them from the corpus",
    )
    seen = {digest for path in fitted_on for digest in AudioShard(path).notes.digests.values()}
    if count := sum(digest in seen for digest in digests.values()):
        notices.append(f"{count:,} of its recordings are in train or dev, so its figures are optimistic.")
    if resampled:
        notices += _band_edge_notices(table, resampled, sample_rate, band_edge_hz, is_auto)
    return Screened([f"{table.test_name}: {notice}" for notice in notices] if table.test_name else notices)


def _band_edge_notices(
    table: CorpusTable, resampled: int, sample_rate: int, band_edge_hz: float | None, is_auto: bool
) -> list[str]:
    found = f"{resampled:,} recordings are stored above {sample_rate} Hz"
    if band_edge_hz:
        chosen = is_auto and not table.test_name
        return [
            f"{found}, so all were cut off at {band_edge_hz:g} Hz, lest resampling tell them apart."
        ] * chosen
    cure = f"Set band_edge_hz: {common_band_edge(sample_rate):g}, which gives all the same band."
    if is_auto and not table.test_name:
        raise InputError(f"{table.title}: {found}, unlike the published corpus. {cure}")
    return [f"{found}, and resampling changes the top of their band, which may move their scores. {cure}"]


def _copies_across_subsets(table: CorpusTable, digests: dict[str, str]) -> list[str]:
    ids, paths, subsets = (table.columns[name] for name in ("utterance", "path", "subset"))
    copies, first = [], dict[str, int]()
    for row in sorted(range(len(ids)), key=lambda row: subsets[row] != "train"):
        original = first.setdefault(digests[ids[row]], row) if ids[row] in digests else row
        if subsets[original] != subsets[row]:
            copies.append(
                f"{paths[row]}: the same recording is in two subsets, {subsets[row]} and {subsets[original]} "
                f"({paths[original]}); keep it in one"
            )
    return copies
