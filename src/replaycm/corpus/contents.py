"""Find the files of an official corpus under a folder, without listing its audio."""

import os
from collections import defaultdict
from pathlib import Path

from replaycm.corpus.layouts import LAYOUTS
from replaycm.corpus.utterances import SUBSETS
from replaycm.support.errors import refuse

_DEPTH = 4  # as in DS_10283_3336/PA/PA/ASVspoof2019_PA_cm_protocols
_OTHER_NAMES = ("flac", "meta.csv", "trial_metadata.txt")
_AUDIO_FOLDERS = {"flac", "wav"} | {
    layout.audio_folder.format(subset=subset).lower()
    for layout in LAYOUTS
    for subset in SUBSETS
    if layout.trainable  # the others keep their lists of trials in that folder
}


class Contents:
    """The official files and audio folders under a folder, by name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._paths: dict[str, list[Path]] = defaultdict(list)
        self._scan(self.folder, _DEPTH)

    def _scan(self, folder: Path, depth: int) -> None:
        if not os.access(folder, os.R_OK | os.X_OK):
            return
        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name.lower()
                if name.startswith("asvspoof") or name in _OTHER_NAMES:
                    self._paths[name.removesuffix(".txt")].append(Path(entry))
                inside = depth and name not in _AUDIO_FOLDERS and not name.startswith((".", "__macosx"))
                if inside and entry.is_dir():
                    self._scan(Path(entry), depth - 1)

    def all(self, name: str) -> list[Path]:
        return sorted(self._paths.get(name.lower(), []))

    def find(self, name: str) -> Path | None:
        return self.only(self.all(name), name)

    def only(self, paths: list[Path], name: str) -> Path | None:
        if len(paths) > 1:
            problem = f"{self.folder} holds more than one {name}"
            refuse(list(map(str, paths)), problem, "give the folder of one copy, or remove the others")
        return paths[0] if paths else None


def beginning(path: Path) -> bytes:
    """Enough of a file to tell whose it is, where its name is a common one."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(1000).replace(b"\0", b"")
