"""Stops the run, before the heavy work, if any of a corpus's recordings cannot be used."""

from dataclasses import dataclass
from pathlib import Path

from replaycm.pipeline.audio_shards import AudioShard
from replaycm.results.corpus_table import CorpusTable
from replaycm.support.errors import refuse


@dataclass(frozen=True)
class Screened:
    notices: list[str]


def run(audio: list[Path], table: CorpusTable) -> Screened:
    offenders, digests = [], dict[str, str]()
    for path in audio:
        notes = AudioShard(path).notes
        offenders += notes.faults
        digests |= notes.digests
        if notes.faults:
            path.unlink()  # so that the next run looks again: a cure such as chmod changes no key

    copies, notices = _copies_across_subsets(table, digests), list(table.notices)
    # An official corpus is what it is: its users cannot mend it and still compare their figures.
    if not table.official:
        offenders += copies
    elif copies:
        notices.append(f"{len(copies):,} recordings are copies of one in another subset.")
    refuse(
        offenders,
        f"{table.title}: {len(offenders):,} of {len(table.columns['path']):,} recordings cannot be used",
        "mend them or remove them from the corpus",
    )
    return Screened([f"{table.test_name}: {notice}" for notice in notices] if table.test_name else notices)


def _copies_across_subsets(table: CorpusTable, digests: dict[str, str]) -> list[str]:
    ids, paths, subsets = (table.columns[name] for name in ("utterance", "path", "subset"))
    copies, first = [], dict[str, int]()
    for row in sorted(range(len(ids)), key=lambda row: subsets[row] != "train"):
        if (
            ids[row] in digests
            and subsets[original := first.setdefault(digests[ids[row]], row)] != subsets[row]
        ):
            copies.append(
                f"{paths[row]}: the same recording is in two subsets, {subsets[row]} and {subsets[original]} "
                f"({paths[original]}); keep it in one"
            )
    return copies
