"""Finding the recordings in a folder."""

import os
from pathlib import Path

AUDIO_EXTENSIONS = (
    *(".flac", ".wav", ".wave", ".aif", ".aiff", ".aifc", ".sph", ".nist"),
    *(".mp3", ".m4a", ".mp4", ".ogg", ".oga", ".opus", ".webm", ".weba"),
)


def recordings_below(path: Path) -> list[Path]:
    """The audio files below a folder, hidden ones apart, and any folder that cannot be listed."""
    return files_below(path)[0]


def files_below(path: Path) -> tuple[list[Path], list[Path]]:
    """What `recordings_below` gives, and what it passes over: other files, and hidden files and folders."""
    recordings: list[Path] = []
    others: list[Path] = []
    seen = set()
    walk = os.walk(path, onerror=lambda error: recordings.append(Path(error.filename)), followlinks=True)
    for folder, inner, names in walk:
        seen.add(Path(folder).resolve())
        others += (Path(folder, name) for name in inner if name[0] == ".")
        inner[:] = [name for name in inner if name[0] != "." and Path(folder, name).resolve() not in seen]
        for name in names:
            is_audio = name[0] != "." and name.lower().endswith(AUDIO_EXTENSIONS)
            (recordings if is_audio else others).append(Path(folder, name))
    return sorted(recordings), sorted(others)
