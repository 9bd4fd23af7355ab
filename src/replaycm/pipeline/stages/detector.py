"""The selected system as `detector.h5`. It holds dev figures only."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from replaycm.audio.cues import Audit, top_band_drop
from replaycm.detector.scoring import FORMAT_ATTRIBUTE, FORMAT_VERSION
from replaycm.fusion.streams import FittedStream
from replaycm.fusion.systems import FittedSystems
from replaycm.metrics.costs import llr_measures
from replaycm.pipeline.cache import Bundle
from replaycm.pipeline.stages.train import TrainedModel
from replaycm.pipeline.user_sources import with_sources
from replaycm.results.measurement import Measurement
from replaycm.support import records

USUAL_DROP_DB = 45  # speech falls by up to 35 dB, and a small dev subset may not show that
DROP_MARGIN_DB = 10


def run(
    models: list[TrainedModel],
    streams: list[FittedStream],
    fusion: FittedSystems,
    dev: Measurement,
    audits: Iterator[Audit],
    features: dict[str, dict[str, Any]],
    sample_rate: int,
    trim: bool,
    corpus: str,
    synthetic: bool,
) -> Bundle:
    system = fusion.systems[fusion.selected]
    if foreign := [name for name in system.streams if name not in features]:
        summary = (
            f"There is no detector: the selected system uses another tool's scores ({', '.join(foreign)}), "
            "which replaycm cannot compute for new audio. For one, run without those streams."
        )
        return Bundle({}, summary)

    llrs, genuine = fusion.calibration(dev.scored.output(system).scores), dev.scored.trials.genuine
    arrays, stored = {"dev_spoof_scores": np.sort(llrs[~genuine])}, {}
    model_of, stream_of = (
        dict(zip(features, models, strict=True)),
        dict(zip(fusion.streams, streams, strict=True)),
    )
    for name in system.streams:
        cohorts, feature = stream_of[name].cohorts, features[name]
        own = model_of[name].arrays | {"cohort_genuine": cohorts.genuine, "cohort_spoof": cohorts.spoof}
        arrays |= {f"streams/{name}/{key}": values for key, values in own.items()}
        stored[name] = {
            "feature": with_sources(name, feature) if feature["type"] == "python" else feature,
            "classifier": model_of[name].kind,
            "cohort_size": cohorts.size,
        }
    drops = np.concatenate([top_band_drop(audit.spectra) for audit in audits])
    info = {
        "system": vars(system),
        "streams": stored,
        "sample_rate": sample_rate,
        "trim": trim,
        "calibration": fusion.calibration._asdict(),
        "threshold": fusion.threshold,
        "max_top_band_drop": max(USUAL_DROP_DB, float(drops[genuine].max()) + DROP_MARGIN_DB),
        "corpus": corpus,
        "synthetic": synthetic,
        "dev": {"trials": len(llrs), **llr_measures(llrs, genuine, fusion.threshold)},
    }
    return Bundle(
        {"detector.h5": records.to_bytes(records.Record(info, arrays), **{FORMAT_ATTRIBUTE: FORMAT_VERSION})}
    )
