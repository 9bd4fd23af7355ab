"""Read ASVspoof 2021 PA: one list of trials, a key that comes apart, and audio in up to seven folders."""

import os
from pathlib import Path

from replaycm.corpus.asvspoof import STORED_RATES
from replaycm.corpus.contents import Contents, beginning
from replaycm.corpus.layouts import ASVSPOOF2021_PA as LAYOUT
from replaycm.corpus.layouts import PHASE_SIZES_2021
from replaycm.corpus.protocols import read_protocol
from replaycm.corpus.utterances import Columns, Corpus, VerificationFiles, selected_rows, utterance_table
from replaycm.support.errors import InputError

KEY = "keys/PA/CM/trial_metadata.txt"


def find_trials(contents: Contents) -> Path | None:
    """The key or, without one, the bare list of trials, of which each archive may have brought a copy."""
    keys = list(filter(_is_our_key, contents.all("trial_metadata")))
    return contents.only(keys, KEY) or min(contents.all(LAYOUT.protocol_name("eval")), default=None)


def _is_our_key(path: Path) -> bool:
    """The keys of the other tasks, and of verification, have the same name."""
    if path.parent.name in ("CM", "ASV") and path.parent.parent.name in ("PA", "LA", "DF"):
        return path.match("PA/CM/*")
    start = beginning(path)
    return b"PA_E_" in start and b"target" not in start and path.parent.name != "ASV"


def read_asvspoof2021(contents: Contents, trials: Path, phase: str) -> Corpus:
    columns = read_protocol(trials, LAYOUT, "eval")
    phases, title, verification = columns.pop("phase"), LAYOUT.title, {}
    if any(phases):
        columns = selected_rows(columns, [name == phase for name in phases])
        size, published = len(columns["utterance"]), PHASE_SIZES_2021[phase]
        if not size:
            raise InputError(f"{trials} has no trials of the {phase} phase; set phase to {phases[0]}")
        title += f", {phase} phase"
        notices = [f"Only the {phase} phase is read: {size:,} of {len(phases):,} trials."]
        if size != published:
            notices.append(f"The {phase} phase has {size:,} trials; the published one has {published:,}.")
        folder = trials.parent.parent / "ASV"
        scores, key = folder / "ASVTorch_Kaldi" / "score.txt", folder / "trial_metadata.txt"
        if scores.is_file() and key.is_file():
            verification["eval"] = VerificationFiles(str(scores), str(key), phase)
    else:
        columns = {name: cells for name, cells in columns.items() if any(cells)}
        notices = [
            f"There is no key ({KEY}) in {contents.folder}, so the trials of every phase get scores, and "
            "there are no error rates."
        ]
    columns["path"] = _paths(contents, columns)
    table = utterance_table(columns)
    return Corpus(table, LAYOUT.kind, title, verification, notices, official=True, stored_rates=STORED_RATES)


def _paths(contents: Contents, columns: Columns) -> list[str]:
    """A recording that is in none of the folders gets a path in the first, where it will be missed."""
    folders = [
        path
        for path in contents.all("flac")
        if path.parent.name.lower().startswith(LAYOUT.audio_folder.lower()) or path.parent == contents.folder
    ]
    first, *others = folders or [contents.folder / LAYOUT.audio_folder / "flac"]
    prefixes: dict[str, str] = {}
    for folder in others:
        prefixes |= dict.fromkeys(os.listdir(folder), f"{folder}{os.sep}")  # noqa: PTH208 (a million names)
    default = f"{first}{os.sep}"
    files = (name + LAYOUT.extension for name in columns["utterance"])
    return [prefixes.get(file, default) + file for file in files]
