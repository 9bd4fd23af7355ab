"""Every system fitted on dev, the one that dev selects, and its calibration. No eval label comes in here."""

from pathlib import Path

import numpy as np

from replaycm.fusion.fitting import Dev, fit_all
from replaycm.fusion.logistic import calibrate
from replaycm.fusion.selection import select
from replaycm.metrics.curves import Curve
from replaycm.pipeline.cache import Job, save
from replaycm.results.streams import stream_scores


def run(job: Job, output: Path) -> None:
    genuine = np.array(job.read_list("genuine"))
    dev = Dev(stream_scores(job.records("streams"), "dev"), genuine, job.read_list("speakers"))
    systems, eers = fit_all(dev)
    by_name = {system.name: system for system in systems}
    name, reason = select(dict(zip(by_name, eers, strict=True)), genuine)
    selected = by_name[name]
    slope, offset = calibrate(dev.scores(selected), genuine)
    meta = {
        "systems": [vars(system) for system in systems],
        "dev_eers": eers,
        "selected": name,
        "reason": reason,
        "calibration": {"slope": slope, "offset": offset},
        "threshold": float(Curve.of(slope * dev.scores(selected) + offset, genuine).eer_threshold()),
    }
    save(output, meta, dev.cross_fitted)
