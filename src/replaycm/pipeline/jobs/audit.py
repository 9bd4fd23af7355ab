"""The shortcut cues and the long-term spectrum of each recording in one shard, as the features saw it."""

from pathlib import Path

import numpy as np

from replaycm.audio.cues import cues_of, mean_spectrum
from replaycm.pipeline.cache import Job, save
from replaycm.pipeline.recordings import signals


def run(job: Job, output: Path) -> None:
    sample_rate = job.params["sample_rate"]
    cues, spectra = [], []
    for samples in signals(job):
        cues.append(cues_of(samples, sample_rate))
        spectra.append(mean_spectrum(samples, sample_rate))
    save(output, {}, {"cues": np.array(cues), "spectra": np.array(spectra, dtype=np.float16)})
