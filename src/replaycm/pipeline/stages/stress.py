"""A shard's recordings under one named condition."""

from pathlib import Path

from replaycm.acoustics.stress import stressed
from replaycm.pipeline.audio_shards import AudioNotes, AudioShard, write_audio


def run(audio: Path, condition: str, sample_rate: int, output: Path) -> None:
    shard = AudioShard(audio)
    signals = ((name, stressed(condition, name, samples, sample_rate)) for name, samples in shard)
    write_audio(output, signals, AudioNotes(shard.notes.storage))
