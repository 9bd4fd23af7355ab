"""One simulated replay of each of a shard's genuine recordings."""

from pathlib import Path

from replaycm.acoustics.replay import ReplaySettings, replayed
from replaycm.corpus.replays import replay_id
from replaycm.pipeline.audio_shards import AudioNotes, AudioShard, Sounds, write_audio
from replaycm.pipeline.lists import Originals


def run(
    audio: Path,
    originals: Originals,
    rooms: list[Path],
    noises: list[Path],
    loudspeakers: list[Path],
    settings: ReplaySettings,
    number: int,
    sample_rate: int,
    output: Path,
) -> None:
    shard, sounds = AudioShard(audio), [Sounds(paths) for paths in (rooms, noises, loudspeakers)]
    places = {name: place for place, name in enumerate(shard.ids)}
    replays = (
        (
            replay_id(name),
            replayed(settings, replay_id(name), number, shard.samples(places[name]), sample_rate, *sounds),
        )
        for name in originals.ids
    )
    write_audio(output, replays, AudioNotes([shard.notes.storage[places[name]] for name in originals.ids]))
