"""One shard's recordings as samples. Faults are noted, for `screen` to report all shards' at once."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from replaycm.audio.checks import SilenceError, require_sound
from replaycm.audio.reading import decode
from replaycm.pipeline.audio_shards import AudioNotes, write_audio
from replaycm.pipeline.cache import check_seal
from replaycm.pipeline.lists import Recordings
from replaycm.support.errors import InputError


def run(
    recordings: Recordings, demo_folder: Path | None, sample_rate: int, channel: int | None, output: Path
) -> None:
    if demo_folder:
        check_seal(demo_folder)
    notes = AudioNotes()

    def signals() -> Iterator[tuple[str, np.ndarray]]:
        for place, name in enumerate(recordings.ids):
            path = (demo_folder or Path()) / recordings.paths[place]
            try:
                samples, storage = decode(path, sample_rate=sample_rate, channel=channel)
            except InputError as error:
                notes.faults.append(str(error))
                continue
            status = path.stat()
            # Otherwise the new audio would be cached under the old file's key.
            if not demo_folder and (status.st_size, status.st_mtime_ns) != recordings.stamps[place]:
                raise InputError(f"{path} changed while the workflow was running. Run it again.")
            notes.storage.append(storage)
            try:
                require_sound(samples, sample_rate)
                notes.digests[name] = hashlib.sha256(samples.tobytes()).hexdigest()[:16]
            except SilenceError as error:
                notes.silent.append(f"{path}: {error}")
            yield name, samples

    write_audio(output, signals(), notes)
