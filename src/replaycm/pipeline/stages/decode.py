"""One shard's recordings as samples. Faults are noted, for `screen` to report all shards' at once."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from replaycm.audio.checks import SilenceError, require_sound
from replaycm.audio.reading import MIN_SECONDS, UnreadableError, decode
from replaycm.audio.storage import Storage
from replaycm.pipeline.audio_shards import AudioNotes, write_audio
from replaycm.pipeline.cache import check_seal
from replaycm.pipeline.lists import Recordings
from replaycm.support.errors import InputError

MIN_RESPONSE_SECONDS = 0.0005


def run(
    recordings: Recordings,
    demo_folder: Path | None,
    sample_rate: int,
    channel: int | None,
    is_speech: bool,
    output: Path,
) -> None:
    if demo_folder:
        check_seal(demo_folder)
    notes, least = AudioNotes(), MIN_SECONDS if is_speech else MIN_RESPONSE_SECONDS

    def signals() -> Iterator[tuple[str, np.ndarray]]:
        for place, name in enumerate(recordings.ids):
            path = (demo_folder or Path()) / recordings.paths[place]
            try:
                samples, storage = decode(path, sample_rate=sample_rate, channel=channel, min_seconds=least)
            except InputError as error:
                # Its cure, such as chmod, would change no key, so this fault must not be cached.
                if isinstance(error, UnreadableError) and (demo_folder or any(recordings.stamps[place])):
                    raise
                notes.faults.append(str(error))
                notes.storage.append(Storage(sample_rate, 1, ""))
                yield name, _stand_in(sample_rate)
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


def _stand_in(sample_rate: int) -> np.ndarray:
    """Takes a bad recording's place, so that no job that starts before `screen` fails and hides its list."""
    return np.random.default_rng(0).normal(0, 0.01, sample_rate).astype(np.float32)
