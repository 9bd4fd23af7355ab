"""Read a folder in an official ASVspoof layout, without listing its audio."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from replaycm.corpus import fields
from replaycm.corpus.answer_keys import has_label, labels_by_id, read_key_sheet
from replaycm.corpus.layouts import LAYOUTS, Layout
from replaycm.corpus.text import read_text, repeats, without_header
from replaycm.corpus.utterances import SUBSETS, Corpus, replay_configurations, utterance_table
from replaycm.support.errors import InputError, refuse

_DEPTH = 4  # as in DS_10283_3336/PA/PA/ASVspoof2019_PA_cm_protocols
_AUDIO_FOLDERS = {"flac", "wav"} | {
    layout.audio_folder.format(subset=subset).lower() for layout in LAYOUTS for subset in SUBSETS
}

Columns = dict[str, list[str]]


class _Contents:
    """The official files and audio folders under a folder, by name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._paths: dict[str, list[Path]] = defaultdict(list)
        self._scan(folder, _DEPTH)

    def _scan(self, folder: Path, depth: int) -> None:
        if not os.access(folder, os.R_OK | os.X_OK):
            return
        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name.lower()
                if depth and entry.is_dir() and name not in _AUDIO_FOLDERS:
                    if not name.startswith((".", "__macosx")):
                        self._scan(Path(entry), depth - 1)
                elif name.startswith("asvspoof"):
                    self._paths[name.removesuffix(".txt")].append(Path(entry))

    def find(self, name: str) -> Path | None:
        paths = sorted(self._paths.get(name.lower(), []))
        if len(paths) > 1:
            problem = f"{self.folder} holds more than one {name}"
            refuse(list(map(str, paths)), problem, "give the folder of one copy, or remove the others")
        return paths[0] if paths else None


def read_official(folder: Path) -> Corpus:
    contents = _Contents(folder.resolve())
    layout, protocols = _recognise(contents)
    notices = []
    parts = []
    for subset in SUBSETS:
        if subset not in protocols:
            notices.append(f"There is no {subset} protocol ({layout.protocol_name(subset)}).")
            continue
        part = read_protocol(protocols[subset], layout, subset)
        if subset == "eval" and (key := contents.find(layout.eval_key)):
            part = _keyed_trials(part, key, notices)
        size, published = len(part["utterance"]), layout.published_sizes[subset]
        if not any(part["label"]):
            notices.append(f"{protocols[subset].name} has no labels, so eval gets scores and no error rates.")
        elif size != published:
            notices.append(f"The {subset} subset has {size:,} trials; the published one has {published:,}.")
        audio_name = layout.audio_folder.format(subset=subset)
        # Score streams need no audio. If a feature does, the error shows where it was expected.
        prefix = f"{_audio_folder(contents, audio_name) or contents.folder / audio_name}{os.sep}"
        part["path"] = [prefix + name + layout.extension for name in part["utterance"]]
        parts.append(part)

    columns = {name: [cell for part in parts for cell in part[name]] for name in parts[0]}
    ids, subsets = columns["utterance"], columns["subset"]
    refuse(
        [f"{ids[row]}: {subsets[first]} and {subsets[row]}" for row, first in repeats(ids)],
        f"{folder}: the same recording is in two subsets",
        "keep it in one protocol",
    )
    if "playback" in columns:
        columns["configuration"] = replay_configurations(columns)
    scores = {subset: contents.find(layout.verification_scores.format(subset=subset)) for subset in protocols}
    found = {subset: path for subset, path in scores.items() if path}
    return Corpus(utterance_table(columns), layout.kind, layout.title, found, notices)


def read_protocol(path: Path, layout: Layout, subset: str) -> Columns:
    """Return every column that the layout has, and `subset`; any that this file lacks is left empty."""
    form = "`" + " ".join(name or "-" for name in layout.columns) + "`"
    sheet = without_header(path, read_text(path), _is_trial, form)
    forms = [layout.columns]
    if subset == "eval":
        labelled = has_label([cell for column in sheet.columns for cell in column[:100]])
        forms += [("utterance", "label")] if labelled else [("utterance",), layout.unlabelled_columns]
    names = next((names for names in forms if len(names) == len(sheet.columns)), None)
    if names is None:
        raise InputError(
            f"{path} has {len(sheet.columns)} columns, where a protocol of {layout.title} has "
            f"{len(layout.columns)}; write each line as {form}"
        )
    cells = dict(zip(names, sheet.columns, strict=True))
    blank, subsets = [""] * len(sheet.lines), [subset] * len(sheet.lines)
    return {name: fields.conditions(cells.get(name, blank)) for name in layout.columns if name} | {
        "utterance": fields.unique_ids(sheet, cells["utterance"]),
        "label": fields.labels(sheet, cells.get("label", blank), subsets),
        "subset": subsets,
    }


def _is_trial(cells: Sequence[str]) -> bool:
    """Official ids, such as E_1000001 and PA_E_0000001, end in an underscore and a number."""
    ids = fields.utterance_ids(cells)
    return has_label(cells) or any("_" in name and name.rpartition("_")[2].isdigit() for name in ids)


def _recognise(contents: _Contents) -> tuple[Layout, dict[str, Path]]:
    found = []
    for layout in LAYOUTS:
        paths = {subset: contents.find(layout.protocol_name(subset)) for subset in SUBSETS}
        if protocols := {subset: path for subset, path in paths.items() if path}:
            found.append((layout, protocols))
    if not found:
        tables = sorted(contents.folder.glob("*.[ct]sv"))
        raise InputError(
            f"{contents.folder} holds no protocol files of ASVspoof 2017 or 2019; give the folder that the "
            "archives were unpacked into, or a corpus table" + (f", such as {tables[0]}" if tables else "")
        )
    if len(found) > 1:
        refuse(
            [f"{layout.title}: {min(protocols.values()).parent}" for layout, protocols in found],
            f"{contents.folder} holds more than one corpus, so it is ambiguous",
            "give the folder of one",
        )
    return found[0]


def _audio_folder(contents: _Contents, name: str) -> Path | None:
    folder = contents.find(name)
    if folder is None and "protocol" in contents.folder.name.lower():
        folder = contents.folder.parent / name
    if folder is None or not folder.is_dir():
        return None
    for inner in (name, "flac", "wav"):  # unzipping often wraps a folder in another of the same name
        if (folder / inner).is_dir():
            folder /= inner
    return folder


def _keyed_trials(trials: Columns, key: Path, notices: list[str]) -> Columns:
    """Label the trials from a separate key. Those that it omits are no part of the official evaluation."""
    labels = labels_by_id(read_key_sheet(key))
    refuse(
        sorted(labels.keys() - set(trials["utterance"])),
        f"{key} has trials that the eval protocol does not list",
        "use the protocol and the key of the same release",
    )
    rows = [row for row, name in enumerate(trials["utterance"]) if name in labels]
    if omitted := len(trials["utterance"]) - len(rows):
        notices.append(f"{omitted:,} listed eval trials are not in {key.name} and are left out.")
    kept = {name: [cells[row] for row in rows] for name, cells in trials.items()}
    return kept | {"label": [labels[name] for name in kept["utterance"]]}
