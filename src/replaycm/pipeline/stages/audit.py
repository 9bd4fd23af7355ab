"""The shortcut cues and the long-term spectrum of each recording in one shard, as the features see it."""

from pathlib import Path

import numpy as np

from replaycm.audio.cues import Audit, cues_of, mean_spectrum
from replaycm.audio.trimming import trim as trimmed
from replaycm.pipeline.audio_shards import AudioShard


def run(audio: Path, sample_rate: int, trim: bool) -> Audit:
    ids, cues, spectra = [], [], []
    for name, stored in AudioShard(audio):
        samples = trimmed(stored, sample_rate) if trim else stored
        ids.append(name)
        cues.append(cues_of(samples, sample_rate))
        spectra.append(mean_spectrum(samples, sample_rate))
    return Audit(ids, np.array(cues), np.array(spectra, dtype=np.float16))
