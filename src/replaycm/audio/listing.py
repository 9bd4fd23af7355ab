"""Finding the recordings in a folder."""

import os
from pathlib import Path

AUDIO_EXTENSIONS = (".flac", ".wav")


def recordings_below(path: Path) -> list[Path]:
    """The WAV and FLAC files below a folder, hidden ones apart, and any folder that cannot be listed."""
    found: list[Path] = []
    seen = set()
    walk = os.walk(path, onerror=lambda error: found.append(Path(error.filename)), followlinks=True)
    for folder, inner, names in walk:
        seen.add(Path(folder).resolve())
        inner[:] = [name for name in inner if name[0] != "." and Path(folder, name).resolve() not in seen]
        found += (
            Path(folder, name) for name in names if name[0] != "." and name.lower().endswith(AUDIO_EXTENSIONS)
        )
    return sorted(found)
