"""The selected system as `detector.h5`. It holds dev figures only."""

from typing import Any

from replaycm.audio.preparation import Preparation
from replaycm.detector.familiarity import Familiarity
from replaycm.detector.file import StoredDetector, StoredStream, to_bytes
from replaycm.features.user_sources import with_sources
from replaycm.fusion.streams import FittedStream
from replaycm.fusion.systems import FittedSystems
from replaycm.metrics.costs import llr_measures
from replaycm.pipeline.cache import Bundle
from replaycm.pipeline.stages.resampling_gap import ResamplingGap, with_gap
from replaycm.pipeline.stages.train import TrainedModel
from replaycm.results.measurement import Measurement


def run(
    models: list[TrainedModel],
    streams: list[FittedStream],
    fusion: FittedSystems,
    dev: Measurement,
    familiarity: Familiarity | None,
    gap: ResamplingGap | None,
    features: dict[str, dict[str, Any]],
    preparation: Preparation,
    channel: int | None,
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

    model_of = dict(zip(features, models, strict=True))
    stream_of = dict(zip(fusion.streams, streams, strict=True))
    llrs, genuine = fusion.calibration(dev.scored.output(system).scores), dev.scored.trials.genuine
    detector = StoredDetector(
        system=system,
        streams={
            name: StoredStream(
                with_sources(name, features[name]) if features[name]["type"] == "python" else features[name],
                model_of[name].kind,
                model_of[name].arrays,
                stream_of[name].cohorts,
            )
            for name in system.streams
        },
        preparation=with_gap(preparation, gap),
        channel=channel,
        calibration=fusion.calibration,
        threshold=fusion.threshold,
        dev_spoof_scores=llrs[~genuine],
        dev_genuine_scores=llrs[genuine],
        familiarity=familiarity,
        corpus=corpus,
        synthetic=synthetic,
        dev_figures={"trials": len(llrs), **llr_measures(llrs, genuine, fusion.threshold)},
    )
    return Bundle({"detector.h5": to_bytes(detector)})
