"""Another system's scores as a stream: matched to the corpus, with genuine above zero."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from replaycm.corpus.scores import align_scores, read_scores
from replaycm.metrics.curves import Curve
from replaycm.pipeline.settings import ScoreStream
from replaycm.support.errors import InputError


def read_stream(
    name: str, stream: ScoreStream, ids: Mapping[str, list[str]], dev_genuine: np.ndarray
) -> dict[str, list[float]]:
    """Raw scores S for dev and eval. Refuses those whose sign would not be a label (equation 3)."""
    given = {}
    for subset, file in (("dev", stream.dev), ("eval", stream.eval)):
        given[subset] = np.zeros(0)
        if ids[subset]:
            if file is None or not (path := Path(file).expanduser()).is_file():
                fault = f"{file} does not exist" if file else "the corpus has eval trials"
                raise InputError(f"features.{name}.{subset}: {fault}. Give the path of its score file.")
            given[subset] = align_scores(read_scores(path), ids[subset], source=path)

    sign = 1 if stream.polarity == "genuine" else -1
    curve = Curve.of(sign * given["dev"], dev_genuine)
    if curve.nearest_eer() > 0.5:
        raise InputError(
            f"features.{name}.polarity: the scores in {stream.dev} rank the classes backwards (dev EER "
            f"{curve.nearest_eer():.0%}). "
            f"Set polarity: {'spoof' if sign > 0 else 'genuine'}, the class that scores higher."
        )
    threshold = sign * float(curve.eer_threshold()) if stream.threshold == "dev" else stream.threshold
    low, high = given["dev"].min(), given["dev"].max()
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
    return {subset: (sign * (scores - threshold)).tolist() for subset, scores in given.items()}
