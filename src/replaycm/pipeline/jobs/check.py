"""Decode one shard's recordings, and note each fault for the corpus stage to report with all the others."""

import hashlib
from pathlib import Path

import numpy as np

from replaycm.audio.trimming import trim
from replaycm.pipeline.cache import Job, save
from replaycm.pipeline.recordings import read_recording, recordings_of
from replaycm.support.errors import InputError


def run(job: Job, output: Path) -> None:
    sample_rate, recordings = job.params["sample_rate"], recordings_of(job.read_list("shard"))
    faults, lengths, digests = [], np.zeros(len(recordings), np.int64), np.zeros(len(recordings), np.uint64)
    for place, (path, stamp) in enumerate(recordings):
        try:
            samples = read_recording(path, stamp, sample_rate)
        except InputError as error:
            faults.append(str(error))
            continue
        lengths[place] = len(trim(samples, sample_rate) if job.params["trim"] else samples)
        if np.ptp(samples):  # two silences are not the same recording
            digests[place] = int.from_bytes(hashlib.sha256(samples.tobytes()).digest()[:8])
    save(output, {"faults": faults}, {"lengths": lengths, "digests": digests})
