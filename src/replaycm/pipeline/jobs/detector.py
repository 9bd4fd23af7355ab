"""The selected system as `detector.h5`. It holds dev figures only."""

from pathlib import Path

import numpy as np

from replaycm.audio.cues import top_band_drop
from replaycm.detector.scoring import FORMAT_ATTRIBUTE, FORMAT_VERSION
from replaycm.metrics.costs import llr_measures
from replaycm.pipeline.cache import Job, load, save_bundle
from replaycm.results.outcome import Outcome
from replaycm.support import records

USUAL_DROP_DB = 45  # speech falls by up to 35 dB, and a small dev subset may not show that
DROP_MARGIN_DB = 10


def run(job: Job, output: Path) -> None:
    outcome, features = Outcome(job.records), job.params["features"]
    system = outcome.systems[outcome.selected]
    if foreign := [name for name in system.streams if name not in features]:
        summary = (
            f"There is no detector: the selected system uses another tool's scores ({', '.join(foreign)}), "
            "which replaycm cannot compute for new audio. For one, run without those streams."
        )
        save_bundle(output, {}, summary=summary)
        return

    llrs, genuine = outcome.llrs("dev"), outcome.trials["dev"].genuine
    arrays, streams = {"dev_spoof_scores": np.sort(llrs[~genuine])}, {}
    models = dict(zip(features, job.records("models"), strict=True))
    for meta, scores in job.records("streams"):
        if (name := meta["stream"]) in system.streams:
            own = models[name].arrays | {pool: scores[pool] for pool in ("cohort_genuine", "cohort_spoof")}
            arrays |= {f"streams/{name}/{key}": values for key, values in own.items()}
            streams[name] = {
                "feature": features[name],
                "classifier": models[name].meta["classifier"],
                "cohort_size": meta["cohort_size"],
            }
    drops = np.concatenate([top_band_drop(load(path).arrays["spectra"]) for path in job.inputs["audit"]])
    info = {
        "system": vars(system),
        "streams": streams,
        "sample_rate": job.params["sample_rate"],
        "trim": job.params["trim"],
        "calibration": outcome.fusion["calibration"],
        "threshold": outcome.fusion["threshold"],
        "max_top_band_drop": max(USUAL_DROP_DB, float(drops[genuine].max()) + DROP_MARGIN_DB),
        "corpus": outcome.corpus["title"],
        "synthetic": outcome.corpus["synthetic"],
        "dev": {"trials": len(llrs), **llr_measures(llrs, genuine, outcome.fusion["threshold"])},
    }
    content = records.to_bytes(records.Record(info, arrays), **{FORMAT_ATTRIBUTE: FORMAT_VERSION})
    save_bundle(output, {"detector.h5": content})
