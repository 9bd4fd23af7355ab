"""Another system's scores as a stream: matched to the trials, with genuine above zero."""

from functools import cache
from pathlib import Path

import numpy as np

from replaycm.metrics.curves import Curve
from replaycm.pipeline.config.streams import ImportedStream
from replaycm.pipeline.planning.corpora import Subset
from replaycm.pipeline.stages.scores import RawScores
from replaycm.support.errors import InputError


def imported_scores(name: str, stream: ImportedStream, subset: Subset, dev: Subset) -> RawScores:
    sign, threshold = _orientation(name, stream, dev)
    return RawScores(subset.trials.ids, (sign * (_given(name, stream, subset) - threshold))[:, None])


@cache
def _given(name: str, stream: ImportedStream, subset: Subset) -> np.ndarray:
    from replaycm.corpus.scores import align_scores, read_scores  # loads pandas

    files = {"dev": stream.dev, "eval": stream.eval}
    setting = subset.name if subset.name in files else f"tests.{subset.name}"
    file = (files | stream.tests).get(subset.name)
    if file is None or not (path := Path(file).expanduser()).is_file():
        fault = f"{file} does not exist" if file else f"the experiment has {subset.name} trials"
        raise InputError(f"features.{name}.{setting}: {fault}. Give the path of its score file.")
    return align_scores(read_scores(path), subset.trials.ids, source=path)


def _orientation(name: str, stream: ImportedStream, dev: Subset) -> tuple[int, float]:
    """The sign and the threshold. Refuses scores whose sign would then not be a label (equation 3)."""
    scores, sign = _given(name, stream, dev), 1 if stream.polarity == "genuine" else -1
    curve = Curve.of(sign * scores, dev.trials.genuine)
    if curve.nearest_eer() > 0.5:
        raise InputError(
            f"features.{name}.polarity: the scores in {stream.dev} rank the classes backwards (dev EER "
            f"{curve.nearest_eer():.0%}). "
            f"Set polarity: {'spoof' if sign > 0 else 'genuine'}, the class that scores higher."
        )
    threshold = sign * float(curve.eer_threshold()) if stream.threshold == "dev" else stream.threshold
    low, high = scores.min(), scores.max()
    if low == high:
        raise InputError(
            f"features.{name}.dev: every score in {stream.dev} is {low:g}. Mend it or drop the stream."
        )
    if stream.threshold != "dev" and not low < threshold < high:
        raise InputError(
            f"features.{name}.threshold: the scores in {stream.dev} run from {low:g} to {high:g} and do not "
            f"straddle {threshold:g}, so every trial would get the same vote. Set threshold to the "
            "score that parts the classes: 0.5 for posteriors, -0.693 for log-probabilities, or dev for the "
            "dev EER threshold."
        )
    return sign, threshold
