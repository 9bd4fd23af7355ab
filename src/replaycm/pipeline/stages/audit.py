"""The shortcut cues, long-term spectrum and traits of each recording in one shard, as the features see it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from replaycm.audio.cues import Audit, cues_of, mean_spectrum
from replaycm.audio.preparation import Preparation
from replaycm.audio.traits import traits_of
from replaycm.pipeline.audio_shards import AudioShard
from replaycm.pipeline.stages.resampling_gap import ResamplingGap, with_gap


def run(audio: Path, gap: ResamplingGap | None, preparation: Preparation) -> Audit:
    shard, sample_rate, preparation = AudioShard(audio), preparation.sample_rate, with_gap(preparation, gap)
    # The band edge's faint noise would hide a run of zeros from the audit, but not from the features.
    unfiltered = replace(preparation, band_edge_hz=None)
    ids, cues, spectra, traits = [], [], [], []
    for name, decoded in shard:
        samples = preparation.apply(decoded)
        ids.append(name)
        cues.append(cues_of(samples if unfiltered == preparation else unfiltered.apply(decoded), sample_rate))
        spectra.append(mean_spectrum(samples, sample_rate))
        traits.append(traits_of(samples, sample_rate))
    return Audit(
        ids, np.array(cues), np.array(spectra, dtype=np.float16), np.array(traits), shard.notes.storage
    )
