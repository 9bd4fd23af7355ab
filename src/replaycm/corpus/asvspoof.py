"""Read a folder in a layout of ASVspoof 2017 or 2019, without listing its audio."""

import os
from pathlib import Path

from replaycm.corpus.answer_keys import read_key_file
from replaycm.corpus.contents import Contents
from replaycm.corpus.layouts import Layout
from replaycm.corpus.protocols import read_protocol
from replaycm.corpus.text import repeats
from replaycm.corpus.utterances import (
    Columns,
    Corpus,
    VerificationFiles,
    replay_configurations,
    selected_rows,
    utterance_table,
)
from replaycm.support.errors import refuse

STORED_RATES = frozenset({16000})


def find_protocols(contents: Contents, layout: Layout) -> dict[str, Path]:
    paths = {subset: contents.find(layout.protocol_name(subset)) for subset in layout.published_sizes}
    return {subset: path for subset, path in paths.items() if path}


def read_asvspoof(contents: Contents, layout: Layout, *, for_testing: bool) -> Corpus:
    """Every subset or, `for_testing`, the one that figures are published for."""
    protocols = find_protocols(contents, layout)
    notices = [
        f"There is no {subset} protocol ({layout.protocol_name(subset)})."
        for subset in layout.published_sizes
        if subset not in protocols and (subset == "eval" or not for_testing)
    ]
    if for_testing and layout.trainable:
        *_, last = protocols
        protocols = {last: protocols[last]}
        reason = ", as in published figures" if last == "eval" else ""
        notices.append(f"Only the {last} subset of {layout.title} is scored{reason}.")
    parts = [_read_subset(contents, layout, subset, path, notices) for subset, path in protocols.items()]
    columns = {name: [cell for part in parts for cell in part[name]] for name in parts[0]}
    ids, subsets = columns["utterance"], columns["subset"]
    refuse(
        [f"{ids[row]}: {subsets[first]} and {subsets[row]}" for row, first in repeats(ids)],
        f"{contents.folder}: the same recording is in two subsets",
        "keep it in one protocol",
    )
    if for_testing:
        columns["subset"] = ["eval"] * len(ids)
    if "playback" in columns:
        columns["configuration"] = replay_configurations(columns)
    verification = {
        "eval" if for_testing else subset: VerificationFiles(str(path))
        for subset in protocols
        if (path := contents.find(layout.verification_scores.format(subset=subset)))
    }
    table = utterance_table(columns)
    return Corpus(
        table, layout.kind, layout.title, verification, notices, official=True, stored_rates=STORED_RATES
    )


def _read_subset(contents: Contents, layout: Layout, subset: str, path: Path, notices: list[str]) -> Columns:
    part = read_protocol(path, layout, subset)
    if subset == "eval" and (key := contents.find(layout.eval_key)):
        part = _keyed_trials(part, key, notices)
    size, published = len(part["utterance"]), layout.published_sizes[subset]
    if not any(part["label"]):
        notices.append(f"{path.name} has no labels, so eval gets scores and no error rates.")
    elif size != published:
        notices.append(f"The {subset} subset has {size:,} trials; the published one has {published:,}.")
    prefix = f"{_audio_folder(contents, layout, subset)}{os.sep}"
    return part | {"path": [prefix + name + layout.extension for name in part["utterance"]]}


def _audio_folder(contents: Contents, layout: Layout, subset: str) -> Path:
    """Score streams need no audio. If a feature does, and there is none, this shows where it was expected."""
    name, root = layout.audio_folder.format(subset=subset), contents.folder
    found = contents.all(name)
    # Unzipping often wraps a folder in another of the same name.
    folder = contents.only([path for path in found if path.parent not in found], name)
    if folder is None and not layout.trainable and (root / "flac").is_dir():
        folder = root
    elif folder is None:
        beside = "protocol" in root.name.lower() and (root.parent / name).is_dir()
        folder = (root.parent if beside else root) / name
    for inner in (name, "flac", "wav"):
        if (folder / inner).is_dir():
            folder /= inner
    return folder


def _keyed_trials(trials: Columns, key: Path, notices: list[str]) -> Columns:
    """Label the trials from a separate key. Those that it omits are no part of the official evaluation."""
    answers = read_key_file(key, {})
    labels = {name: label for name, label in zip(answers.ids, answers.labels, strict=True) if label}
    refuse(
        sorted(labels.keys() - set(trials["utterance"])),
        f"{key} has trials that the eval protocol does not list",
        "use the protocol and the key of the same release",
    )
    kept = selected_rows(trials, [name in labels for name in trials["utterance"]])
    if omitted := len(trials["utterance"]) - len(kept["utterance"]):
        notices.append(f"{omitted:,} listed eval trials are not in {key.name} and are left out.")
    return kept | {"label": [labels[name] for name in kept["utterance"]]}
