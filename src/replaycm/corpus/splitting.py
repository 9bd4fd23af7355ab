"""Split recordings into subsets that share no speaker, so that adding recordings leaves the others be.

A speaker's subset is drawn from the seed and the name alone. With few speakers the draw may leave a subset
without a class, or far too small, and then speakers are moved until it is not. Those moves depend on who
else is there: no rule on names alone can fill three subsets from any three speakers. So a caller that
remembers an earlier split passes it, and only the newcomers are placed.
"""

import hashlib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path

from replaycm.corpus.options import Split
from replaycm.corpus.utterances import Columns
from replaycm.support.errors import InputError

FEWEST_RECORDINGS = {"train": 1, "dev": 2, "eval": 1}  # of each class: a cohort needs one other dev trial
# How far a draw may fall short. Low, since each move makes the split depend on who else is there.
LEAST_OF_SHARE = {"train": 1 / 2, "dev": 1 / 4, "eval": 1 / 4}
_MOST_MOVES = 4  # tried together, where no fewer make the split usable

Classes = tuple[tuple[str, int], ...]  # a group's recordings of each class, counted only as far as matters
Move = tuple[str, str]  # a group, and its new subset


class SplitNotice(str):
    """Says how the subsets were drawn, which no longer holds once folds replace them."""


@dataclass(frozen=True)
class Unsplit:
    """What is to be split. `speakers` may be folders, and are empty where unknown."""

    source: Path | str
    ids: Sequence[str]
    labels: Sequence[str]
    speakers: Sequence[str]
    names: Sequence[str]  # of the files; a replay often has the name of its original
    unit: str = "speaker"

    def groups(self) -> tuple[list[str], list[str]]:
        """Each recording's group: by speaker, as far as they are known, and by the file's name."""
        by_file = [f"file {_plain(name)}" for name in self.names]
        pairs = zip(self.speakers, by_file, strict=True)
        return [f"speaker {_plain(name)}" if name else file for name, file in pairs], by_file


def complete_subsets(
    columns: Columns, recordings: Unsplit, split: Split, earlier: Mapping[str, str]
) -> list[str]:
    """Fill in `columns["subset"]` if there is none, or take a missing dev from train. Return notices."""
    given = columns.get("subset", [])
    if not any(given):
        shares = {"train": 1 - split.dev - split.eval, "dev": split.dev, "eval": split.eval}
        shares = {subset: share for subset, share in shares.items() if share}
        columns["subset"], notices = _split(recordings, shares, split.seed, earlier, "The recordings were")
        return notices
    if "dev" in given or "train" not in given:
        return []
    rows = [row for row, subset in enumerate(given) if subset == "train"]
    parts = (recordings.ids, recordings.labels, recordings.speakers, recordings.names)
    ids, labels, speakers, names = ([cells[row] for row in rows] for cells in parts)
    train = Unsplit(recordings.source, ids, labels, speakers, names, recordings.unit)
    shares = {"train": 1 - split.dev, "dev": split.dev}
    subsets, notices = _split(train, shares, split.seed, earlier, "There is no dev subset, so train was")
    for row, subset in zip(rows, subsets, strict=True):
        given[row] = subset
    return notices


def _split(
    recordings: Unsplit, shares: dict[str, float], seed: int, earlier: Mapping[str, str], subject: str
) -> tuple[list[str], list[str]]:
    unit, speakers = recordings.unit, [_plain(speaker) for speaker in recordings.speakers]
    by_speaker, by_file = recordings.groups()
    groupings = {"file": by_file}
    if (known := len(set(speakers) - {""})) >= len(shares):
        groupings = {unit: by_speaker} | groupings
    before = [earlier.get(name, "") for name in recordings.ids]
    for way, groups in groupings.items():
        placed = _place(groups, recordings.labels, shares, seed, before) if any(before) else None
        if placed := placed or _place(groups, recordings.labels, shares, seed, [""] * len(groups)):
            subsets = [placed[group] for group in groups]
            sizes = ", ".join(f"{subsets.count(subset):,} in {subset}" for subset in shares)
            notices = [f"{subject} split by {way}, with seed {seed}: {sizes}."]
            if way == "file":
                reason = f"Too few {unit}s have each class" if known else "No speakers are named"
                notices.append(
                    f"{reason}, so a voice may be in several subsets, and the figures are optimistic. "
                    f"Give {len(shares)} or more speakers a subfolder each, or a speaker column."
                )
            elif unknown := speakers.count(""):
                notices.append(
                    f"{unknown:,} recordings have no {unit} and were split by file, so the figures may be "
                    "optimistic."
                )
            if moved := sum(old not in ("", new) for old, new in zip(before, subsets, strict=True)):
                notices.append(
                    f"The earlier split no longer fits the speakers and classes, so {moved:,} recordings "
                    "changed subset."
                )
            return subsets, list(map(SplitNotice, notices))
    counts = Counter(label for label, _ in set(zip(recordings.labels, by_file, strict=True)))
    raise InputError(
        f"{recordings.source} cannot be split into {', '.join(shares)}: that takes at least "
        f"{sum(FEWEST_RECORDINGS[subset] for subset in shares)} differently named recordings of each class, "
        f"and it has {' and '.join(f'{count} {label}' for label, count in sorted(counts.items()))}. "
        "Add recordings, or give a table with a subset column."
    )


def _plain(name: str) -> str:
    """The same for Zoë and zoë, however the file system spells the accent."""
    return unicodedata.normalize("NFC", name).casefold()


def draw(seed: int, purpose: str, group: str) -> float:
    digest = hashlib.sha256(f"{seed} {purpose} {group}".encode()).digest()
    return int.from_bytes(digest[:6]) / 2**48


def _drawn_subset(group: str, shares: Mapping[str, float], seed: int) -> str:
    # Eval comes first, so that another dev share leaves eval as it was.
    place, eval_share = draw(seed, "subset", group), shares.get("eval", 0)
    return "eval" if place < eval_share else "dev" if place < eval_share + shares["dev"] else "train"


def _place(
    groups: Sequence[str], labels: Sequence[str], shares: dict[str, float], seed: int, before: Sequence[str]
) -> dict[str, str] | None:
    """Each group's subset, with those placed `before` left there; None if a subset would lack a class."""
    kept = {(group, subset) for group, subset in zip(groups, before, strict=True) if subset in shares}
    fixed = dict(kept)
    if len(fixed) < len(kept):
        return None
    counts: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for (group, label), count in sorted(Counter(zip(groups, labels, strict=True)).items()):
        counts[group].append((label, min(count, max(FEWEST_RECORDINGS.values()))))
    placed = {group: fixed.get(group) or _drawn_subset(group, shares, seed) for group in counts}
    balance = _Balance({group: tuple(classes) for group, classes in counts.items()}, placed, shares)
    if any(balance.shortfall()):
        balance.improve(sorted(counts.keys() - fixed.keys(), key=lambda group: draw(seed, "move", group)))
    return None if any(balance.shortfall()[:2]) else placed


class _Balance:
    """Moves groups between subsets, in `placed`, for as long as that lessens what the subsets lack."""

    def __init__(self, classes: dict[str, Classes], placed: dict[str, str], shares: dict[str, float]) -> None:
        self._classes, self._placed, self._subsets = classes, placed, list(shares)
        self._groups, self._recordings = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for group in placed:
            self._count(group, 1)
        totals = Counter(label for counts in classes.values() for label, _ in counts)
        self._wanted = {
            (subset, label): round(total * share * LEAST_OF_SHARE[subset])
            for subset, share in shares.items()
            for label, total in totals.items()
        }

    def shortfall(self) -> tuple[int, int, int]:
        """The gravest first: absent classes, recordings too few to run, and groups short of the shares."""
        return (
            sum(not self._groups[cell] for cell in self._wanted),
            sum(max(0, FEWEST_RECORDINGS[cell[0]] - self._recordings[cell]) for cell in self._wanted),
            sum(max(0, wanted - self._groups[cell]) for cell, wanted in self._wanted.items()),
        )

    def improve(self, movable: Sequence[str]) -> None:
        """Move as few groups at a time as helps. Of equally good moves, take the first in `movable`."""
        at_once = 1
        while any(now := self.shortfall()) and at_once <= (_MOST_MOVES if any(now[:2]) else 1):
            best = min(self._options(movable, at_once), key=self._shortfall_after, default=())
            if self._shortfall_after(best) < now:
                self._apply(best)
                at_once = 1
            else:
                at_once += 1

    def _options(self, movable: Sequence[str], at_once: int) -> Iterator[Sequence[Move]]:
        """Groups with the same subset and classes are alike, so the first few of each kind will do."""
        kinds: dict[tuple[str, Classes], list[str]] = defaultdict(list)
        for group in movable:
            kinds[self._placed[group], self._classes[group]].append(group)
        moves = [
            [(group, subset) for subset in self._subsets if subset != self._placed[group]]
            for alike in kinds.values()
            for group in alike[: min(at_once, 2)]
        ]
        for chosen in combinations(moves, at_once):
            yield from product(*chosen)

    def _shortfall_after(self, moves: Sequence[Move]) -> tuple[int, int, int]:
        undo = [(group, self._placed[group]) for group, _ in moves]
        self._apply(moves)
        shortfall = self.shortfall()
        self._apply(undo)
        return shortfall

    def _apply(self, moves: Sequence[Move]) -> None:
        for group, subset in moves:
            self._count(group, -1)
            self._placed[group] = subset
            self._count(group, 1)

    def _count(self, group: str, sign: int) -> None:
        for label, count in self._classes[group]:
            self._groups[self._placed[group], label] += sign
            self._recordings[self._placed[group], label] += sign * count
