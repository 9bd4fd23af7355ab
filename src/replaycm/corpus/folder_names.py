"""What a recording's path says of it, as in train/live/anna/01.wav."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from replaycm.corpus import fields
from replaycm.corpus.vocabulary import SUBSET_WORDS, spelling


def file_names(paths: Sequence[str]) -> list[str]:
    return fields.utterance_ids([path.rpartition("/")[2] for path in paths])


def folder_words(folder: str, meanings: Mapping[str, str]) -> set[str]:
    """The meanings of those names on the way to a folder that have one."""
    return {meanings[word] for word in map(spelling, folder.split("/")) if word in meanings}


def speaker_folders(paths: Sequence[str], labels: Sequence[str], meanings: Mapping[str, str]) -> list[str]:
    """The folder that stands for each recording's speaker, or "" where there is none.

    Replays are often filed by device, under the names of their originals. Those get their original's folder.
    """
    parents = [path.rpartition("/")[0] for path in paths]
    by_parent = {parent: _speaker_folder(parent, meanings) for parent in set(parents)}
    folders, names = [by_parent[parent] for parent in parents], file_names(paths)
    originals = defaultdict(set)
    for folder, name, label in zip(folders, names, labels, strict=True):
        if label == "genuine":
            originals[name].add(folder)
    live = {spelling(folder) for found in originals.values() for folder in found} - {""}
    return [
        min(originals[name]) if spelling(folder) not in live and len(originals[name]) == 1 else folder
        for folder, name in zip(folders, names, strict=True)
    ]


def _speaker_folder(parent: str, meanings: Mapping[str, str]) -> str:
    """The next folder down from the class's, or else the nearest that names no class or subset."""
    names = [name for name in parent.split("/") if name.strip(".") and spelling(name) not in SUBSET_WORDS]
    classes = [depth for depth, name in enumerate(names) if spelling(name) in meanings]
    below = names[classes[-1] + 1 :] if classes else []
    others = [name for name in names if spelling(name) not in meanings]
    return below[0] if below else others[-1] if others else ""
