"""One shard of the demo corpus, as a folder of 16-bit WAV files."""

import wave
from pathlib import Path

import numpy as np

from replaycm.corpus.demo.synthesis import synthesise
from replaycm.pipeline.cache import Job


def run(job: Job, output: Path) -> None:
    output.mkdir()
    for utterance in job.read_list("ids"):
        samples = synthesise(utterance, **job.params)
        with (output / f"{utterance}.wav").open("wb") as stream, wave.open(stream, "wb") as file:
            file.setparams((1, 2, job.params["sample_rate"], len(samples), "NONE", ""))
            file.writeframes(np.round(np.clip(samples, -1, 1) * 32767).astype(np.int16).tobytes())
