"""One stream's raw and cohort-normalised scores for all of dev and eval."""

from pathlib import Path
from typing import Any

import numpy as np

from replaycm.fusion.cohorts import Cohorts, held_out_eers
from replaycm.pipeline.cache import Job, save
from replaycm.pipeline.jobs.choose_size import choose


def run(job: Job, output: Path) -> None:
    genuine = np.array(job.read_list("genuine"))
    meta: dict[str, Any] = {
        "stream": job.params["stream"],
        "components": None,
        "component_eers": [],
        "left_out": [],
    }
    if "scores" in job.lists:
        given = job.read_list("scores")
        dev, evaluation = np.array(given["dev"]), np.array(given["eval"], dtype=np.float64)
    else:
        choice = choose(job)
        dev = choice.dev_scores
        evaluation = np.concatenate([[], *(shard.arrays["scores"][:, 0] for shard in job.records("eval"))])
        if choice.components:
            meta |= {
                "components": choice.components,
                "component_eers": choice.eers,
                "left_out": choice.left_out,
            }

    sizes = job.params["size"]
    eers = held_out_eers(dev, genuine, sizes, job.params["seed"]) if len(sizes) > 1 else np.zeros(0)
    cohorts = Cohorts.of(dev, genuine, sizes[eers.round(12).argmin() if len(eers) else 0])
    meta |= {"cohort_size": cohorts.size, "cohort_eers": list(zip(sizes, eers.tolist(), strict=False))}
    arrays = {
        "dev_raw": dev,
        "dev_normalised": cohorts.normalise(dev, genuine),
        "eval_raw": evaluation,
        "eval_normalised": cohorts.normalise(evaluation),
        "cohort_genuine": cohorts.genuine,
        "cohort_spoof": cohorts.spoof,
    }
    save(output, meta, arrays)
