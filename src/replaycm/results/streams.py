"""Scores from a stream's record, and as the text of a score file."""

from collections.abc import Iterable, Sequence

import numpy as np

from replaycm.fusion.systems import StreamScores
from replaycm.support.records import Record


def stream_scores(streams: Iterable[Record], subset: str) -> dict[str, StreamScores]:
    return {
        meta["stream"]: StreamScores(arrays[f"{subset}_raw"], arrays[f"{subset}_normalised"])
        for meta, arrays in streams
    }


def score_file(system: str, subset: str, ids: Sequence[str], scores: np.ndarray) -> dict[str, bytes]:
    """`utterance score` lines at full precision, under their path in results/NAME."""
    return {f"scores/{system}/{subset}.txt": "".join(map("{} {!r}\n".format, ids, scores.tolist())).encode()}
