"""The score file of any one system and subset, on request."""

from pathlib import Path

import numpy as np

from replaycm.fusion.fitting import Dev, fit
from replaycm.pipeline.cache import Job, save_bundle
from replaycm.results.streams import score_file, stream_scores


def run(job: Job, output: Path) -> None:
    streams, subset = job.records("streams"), job.params["subset"]
    dev = Dev(stream_scores(streams, "dev"), np.array(job.read_list("genuine")), job.read_list("speakers"))
    system = fit(job.params["system"], dev)
    scores = dev.scores(system) if subset == "dev" else system.apply(stream_scores(streams, subset)).scores
    save_bundle(output, score_file(system.name, subset, job.read_list("ids"), scores))
