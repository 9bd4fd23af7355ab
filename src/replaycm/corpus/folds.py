"""Cross-validation: a corpus dealt into parts that share no speaker, and one rotation of those parts."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from replaycm.corpus.folder_names import file_names, speaker_folders
from replaycm.corpus.options import CorpusOptions
from replaycm.corpus.splitting import FEWEST_RECORDINGS, SplitNotice, Unsplit, draw
from replaycm.corpus.utterances import Corpus
from replaycm.corpus.vocabulary import label_meanings
from replaycm.support.errors import InputError

FEWEST_PARTS = 3


def parts_for(folds: int) -> int:
    """Two folds take four parts, since the half that is not eval must give both train and dev."""
    return folds if folds >= FEWEST_PARTS else 4


def subset_of(part: int, fold: int, folds: int) -> str:
    return "eval" if part % folds == fold else "dev" if part == (fold + 1) % parts_for(folds) else "train"


def eval_to_train(folds: int) -> float:
    """The ratio of their sizes."""
    subsets = [subset_of(part, 0, folds) for part in range(parts_for(folds))]
    return subsets.count("eval") / subsets.count("train")


def in_fold(corpus: Corpus, options: CorpusOptions, fold: int, folds: int) -> Corpus:
    """Every labelled recording, in the subset that this fold gives it in place of its own."""
    table = corpus.utterances[corpus.utterances["label"] != ""].reset_index(drop=True)
    ids, labels, speakers = (table[name].tolist() for name in ("utterance", "label", "speaker"))
    paths = table["path"].tolist()
    unit = "speaker" if any(speakers) and corpus.kind != "folder" else "folder"
    if not any(speakers):
        start = len(os.path.commonpath({path.rpartition("/")[0] or "/" for path in paths if path} or "/"))
        speakers = speaker_folders([path[start:] for path in paths], labels, label_meanings(options.labels))
    recordings = Unsplit(corpus.title, ids, labels, speakers, file_names(paths), unit)
    parts, notices = _parts(recordings, folds, options.split.seed)
    if unlabelled := len(corpus.utterances) - len(table):
        notices.append(f"{unlabelled:,} recordings have no label, and are in no fold.")
    table["subset"] = [subset_of(part, fold, folds) for part in parts]
    return replace(
        corpus,
        utterances=table,
        kind="demo"
        if corpus.kind == "demo"
        else "folds",  # published figures are for the corpus's own subsets
        verification={},
        notices=[*(notice for notice in corpus.notices if not isinstance(notice, SplitNotice)), *notices],
        parts=dict(zip(ids, parts, strict=True)),
    )


def _parts(recordings: Unsplit, folds: int, seed: int) -> tuple[list[int], list[str]]:
    title, labels, speakers, unit = (
        str(recordings.source),
        recordings.labels,
        recordings.speakers,
        recordings.unit,
    )
    by_speaker, by_file = recordings.groups()
    done = f"The recordings were dealt into {folds} folds by {{}}, whatever subsets the corpus names."
    if any(speakers):
        if parts := _dealt(by_speaker, labels, parts_for(folds), seed):
            notices = [done.format(unit)]
            if unit == "folder":
                notices.append(
                    "Each folder is taken for a speaker. If folders share a voice, the figures are "
                    "optimistic."
                )
            if unknown := speakers.count(""):
                notices.append(
                    f"{unknown:,} have no {unit} and went by file, so the figures may be optimistic."
                )
            return parts, notices
        _refuse_if_fewer_would_do(title, f"{unit}s", by_speaker, labels, folds, seed)
    if parts := _dealt(by_file, labels, parts_for(folds), seed):
        reason = f"Too few {unit}s have each class" if any(speakers) else "No speakers are named"
        doubt = f"{reason}, so a voice may be in several folds, and the figures are optimistic."
        return parts, [done.format("file"), doubt]
    _refuse_if_fewer_would_do(title, "recordings", by_file, labels, folds, seed)
    raise InputError(f"folds: {title} has too few recordings of a class for any folds. Add recordings.")


def _refuse_if_fewer_would_do(
    title: str, unit: str, groups: list[str], labels: Sequence[str], folds: int, seed: int
) -> None:
    for fewer in range(parts_for(folds) - 1, FEWEST_PARTS - 1, -1):
        if _dealt(groups, labels, fewer, seed):
            raise InputError(
                f"folds: {title} has too few {unit} to give both classes to each of {folds} folds. "
                f"Set folds: {fewer}, or add {unit}."
            )


def _dealt(groups: Sequence[str], labels: Sequence[str], count: int, seed: int) -> list[int] | None:
    """Each recording's part, or None if a part could not serve as dev.

    Groups with the same classes lie together in the pack, so every part gets its share of each class.
    """
    classes = defaultdict(set)
    for group, label in zip(groups, labels, strict=True):
        classes[group].add(label)
    pack = sorted(
        classes, key=lambda group: (sorted(classes[group]), seed and draw(seed, "fold", group), group)
    )
    part_of = {group: place % count for place, group in enumerate(pack)}
    parts = [part_of[group] for group in groups]
    sizes = Counter(zip(parts, labels, strict=True))
    fewest = min(sizes[part, label] for part in range(count) for label in set(labels))
    return parts if fewest >= FEWEST_RECORDINGS["dev"] else None
