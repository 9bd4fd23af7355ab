"""One shard of the demo corpus, as a folder of 16-bit WAV files."""

import wave
from pathlib import Path

import numpy as np

from replaycm.corpus.demo.synthesis import synthesise
from replaycm.pipeline.cache import seal
from replaycm.pipeline.lists import Recordings


def run(recordings: Recordings, seed: int, seconds: float, sample_rate: int, output: Path) -> None:
    output.mkdir()
    for utterance, name in zip(recordings.ids, recordings.paths, strict=True):
        samples = synthesise(utterance, seed=seed, seconds=seconds, sample_rate=sample_rate)
        with (output / name).open("wb") as stream, wave.open(stream, "wb") as file:
            file.setparams((1, 2, sample_rate, len(samples), "NONE", ""))
            file.writeframes(np.round(np.clip(samples, -1, 1) * 32767).astype(np.int16).tobytes())
    seal(output)
