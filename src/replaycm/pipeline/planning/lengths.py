"""How long recordings are, from their files' sizes and a few of them decoded."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from replaycm.audio.listing import AUDIO_EXTENSIONS
from replaycm.audio.preparation import Preparation
from replaycm.pipeline.lists import Recordings
from replaycm.results.corpus_table import Stamp
from replaycm.support.errors import InputError

MOST_DRAWS = 12
BYTES_DRAWN = 20e6
_ENDINGS = {extension[-4:] for extension in AUDIO_EXTENSIONS}


class LengthGauge:
    """For one subset. A file is taken to have the bit rate of the decoded ones of its type and size."""

    def __init__(self, paths: Sequence[str], stamps: Sequence[Stamp], channel: int | None) -> None:
        self._paths, self._stamps, self._channel = paths, stamps, channel
        self._drawn = cache(self._draw)

    def seconds(self, recordings: Recordings, preparation: Preparation) -> float:
        """Of some of its recordings together, once they are prepared so."""
        total = 0.0
        for kind, rows in _by_type(recordings.paths).items():
            drawn = [(size, _seconds(path, self._channel, preparation)) for size, path in self._drawn()[kind]]
            if known := [(size, seconds / size) for size, seconds in drawn if seconds]:
                sizes = np.array([recordings.stamps[row][0] for row in rows])
                total += (sizes * np.interp(sizes, *np.transpose(known))).sum()
        return total

    def _draw(self) -> dict[str, list[tuple[int, str]]]:
        """Sizes and paths, by type: evenly over the files, and over the bytes, which a few may hold."""
        drawn = {}
        for kind, rows in _by_type(self._paths).items():
            sizes = np.array([self._stamps[row][0] for row in rows])
            order, draws = np.argsort(sizes), int(np.clip(BYTES_DRAWN / (1 + sizes.mean()), 2, MOST_DRAWS))
            shares = (np.arange(draws) + 0.5) / draws
            by_bytes = np.searchsorted(sizes[order].cumsum(), shares * sizes.sum())
            chosen = order[np.union1d((shares * len(rows)).astype(int), by_bytes)].tolist()
            drawn[kind] = [(int(sizes[place]), self._paths[rows[place]]) for place in chosen if sizes[place]]
        return drawn


def _by_type(paths: Sequence[str]) -> dict[str, list[int]]:
    """The rows by the extension of their paths."""
    by_type, first = defaultdict[str, list[int]](list), 0
    for ending, run in groupby(paths, itemgetter(slice(-4, None))):
        count = len(list(run))
        by_type[ending.lower() if ending.lower() in _ENDINGS else ""] += range(first, first + count)
        first += count
    return by_type


@cache
def _seconds(path: str, channel: int | None, preparation: Preparation) -> float:
    """0 for a bad recording, which is left to `decode`."""
    from replaycm.audio.reading import read_audio

    try:
        samples = read_audio(path, sample_rate=preparation.sample_rate, channel=channel)
        return len(preparation.apply(samples)) / preparation.sample_rate
    except InputError:
        return 0
