"""A user's own corpus: a folder with a subfolder for each class."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from replaycm.audio.listing import files_below
from replaycm.corpus import fields
from replaycm.corpus.folder_names import file_names, folder_words, speaker_folders
from replaycm.corpus.options import CorpusOptions
from replaycm.corpus.splitting import Unsplit, complete_subsets
from replaycm.corpus.text import repeats
from replaycm.corpus.utterances import Columns, Corpus, selected_rows, utterance_table
from replaycm.corpus.vocabulary import SUBSET_WORDS, label_meanings, spelling
from replaycm.support.errors import InputError, refuse

_EXAMPLES = 3
_CLUTTER = (".ds_store", "thumbs.db", "desktop.ini")


def read_folder(
    folder: Path, options: CorpusOptions, earlier: Mapping[str, str], *, may_be_all_live: bool = False
) -> Corpus:
    """The recordings in class folders, in the subsets that their folders name, or else split."""
    listed, notices = list_folder(folder, options.labels)
    if may_be_all_live and not any(listed["label"]):
        listed["label"] = ["genuine"] * len(listed["label"])
        notices.append(
            f"No folder names a class, so all {len(listed['label']):,} recordings count as live speech. "
            "If some are replays, put the classes in the subfolders live and replayed."
        )
    columns = selected_rows(listed, [bool(label) for label in listed["label"]])
    if strays := _unlabelled(listed):
        if len(set(columns["label"])) < 2:
            raise _no_class_folders(folder, strays)
        notices.append(
            f"{len(strays):,} recordings are in no class folder and are left out: {_some(strays)}. "
            "The setting labels gives other folders a class."
        )
    if any(columns["subset"]):
        refuse(
            [
                name
                for name, subset in zip(columns["utterance"], columns["subset"], strict=True)
                if not subset
            ],
            f"{folder}: some recordings are in folders such as train or test, but these are not",
            "move them into one, or rename those folders",
        )
    names = file_names(columns["path"])
    recordings = Unsplit(folder, columns["utterance"], columns["label"], columns["speaker"], names, "folder")
    notices += complete_subsets(columns, recordings, options.split, earlier)
    return Corpus(utterance_table(columns), "folder", folder.resolve().name, notices=notices)


def read_whole_folder(folder: Path, options: CorpusOptions) -> Corpus:
    columns, notices = list_folder(folder, options.labels)
    if strays := _unlabelled(columns):
        notices.append(
            f"{len(strays):,} of the {len(columns['label']):,} recordings are in no class folder, such as "
            f"live or replayed, so they get scores and no error rates: {_some(strays)}."
        )
    columns["subset"] = ["eval"] * len(columns["label"])
    return Corpus(utterance_table(columns), "folder", folder.resolve().name, notices=notices)


def list_folder(folder: Path, labels: Mapping[str, str]) -> tuple[Columns, list[str]]:
    """Every recording, with the label, subset and speaker that its folders give it, if any; and notices."""
    root, meanings = folder.resolve(), label_meanings(labels)
    recordings, others = files_below(root)
    paths = _usable_paths(root, recordings)
    relative = [path[len(str(root)) :].lstrip("/") for path in paths]
    ids = fields.utterance_ids(relative)
    refuse(
        [f"{relative[first]} and {relative[row]}" for row, first in repeats(ids)],
        f"{folder}: files that differ only in their extension would have the same id",
        "remove or rename one of each",
    )
    notices = _passed_over(root, others)
    classes = _named_by_folders(root, relative, meanings, "class")
    if not any(classes) and (label := meanings.get(spelling(root.name))):
        classes = [label] * len(paths)
        notices.append(f"The folder is called {root.name}, so all its recordings count as {label}.")
    columns = {
        "utterance": ids,
        "path": paths,
        "label": classes,
        "subset": _named_by_folders(root, relative, SUBSET_WORDS, "subset"),
        "speaker": speaker_folders(relative, classes, meanings),
    }
    return columns, notices


def _usable_paths(root: Path, found: Sequence[Path]) -> list[str]:
    refuse(
        [str(path) for path in found if path.is_dir()],
        f"{root}: some folders cannot be listed",
        "check their permissions",
    )
    if not found:
        raise InputError(
            f"{root} holds no recordings, and no protocol files of an official corpus; give a folder with "
            "the subfolders live and replayed, the folder that the archives were unpacked into, or a corpus "
            f"table{_table_hint(root)}"
        )
    paths = list(map(str, found))
    refuse(
        [ascii(path) for path in paths if path.encode(errors="ignore").decode() != path],
        f"{root}: some names are not UTF-8, so no table could hold them",
        "rename them",
    )
    return paths


def _named_by_folders(
    root: Path, relative: Sequence[str], meanings: Mapping[str, str], what: str
) -> list[str]:
    parents = [path.rpartition("/")[0] for path in relative]
    found = {parent: folder_words(parent, meanings) for parent in set(parents)}
    refuse(
        sorted(parent for parent, words in found.items() if len(words) > 1),
        f"{root}: the names of some folders give more than one {what}",
        "rename them, or give a corpus table",
    )
    return [min(found[parent], default="") for parent in parents]


def _unlabelled(columns: Columns) -> list[str]:
    return [name for name, label in zip(columns["utterance"], columns["label"], strict=True) if not label]


def _no_class_folders(folder: Path, strays: Sequence[str]) -> InputError:
    tops = sorted({name.partition("/")[0] for name in strays if "/" in name})
    mapping = ""
    if tops:
        mapping = f"say which of {_some(tops)} is genuine and which spoof (`labels: {{{tops[0]}: spoof}}`), "
    return InputError(
        f"{folder}: cannot tell the class of {len(strays):,} recordings, such as {strays[0]}. Put them in "
        f"the subfolders live and replayed, {mapping}or give a corpus table{_table_hint(folder)}."
    )


def _passed_over(root: Path, files: Sequence[Path]) -> list[str]:
    others = [
        str(path.relative_to(root)).encode(errors="replace").decode()
        for path in files
        if path.name.lower() not in _CLUTTER and not path.name.startswith("._")
    ]
    tables = [name for name in others if "/" not in name and name.lower().endswith((".csv", ".tsv"))]
    others = [name for name in others if name not in tables]
    notices = []
    if tables:
        notices.append(f"The folders were read, not {_some(tables)}. To use a table, give its own path.")
    if others:
        kinds = Counter(Path(name).suffix.lower() or "with no extension" for name in others)
        counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common(5))
        notices.append(
            f"{len(others):,} files are hidden or not named as recordings, and are left out ({counts}): "
            f"{_some(others)}."
        )
    return notices


def _table_hint(folder: Path) -> str:
    tables = sorted(folder.glob("*.[ct]sv"))
    return f", such as {tables[0]}" if tables else ""


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_EXAMPLES]) + (" and others" if len(names) > _EXAMPLES else "")
