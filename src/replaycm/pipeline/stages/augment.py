"""One augmented copy of each recording in a shard."""

from pathlib import Path

from replaycm.acoustics.augmentation import AugmentSettings, augmented
from replaycm.pipeline.audio_shards import AudioNotes, AudioShard, Sounds, write_audio
from replaycm.pipeline.lists import copy_id


def run(
    audio: Path,
    rooms: list[Path],
    noises: list[Path],
    settings: AugmentSettings,
    number: int,
    sample_rate: int,
    output: Path,
) -> None:
    shard, sounds = AudioShard(audio), (Sounds(rooms), Sounds(noises))
    copies = (
        (copy_id(name, number), augmented(settings, name, number, samples, sample_rate, *sounds))
        for name, samples in shard
    )
    write_audio(output, copies, AudioNotes(shard.notes.storage))
