"""The corpora of one run. Each is read once, however many experiments use it."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from replaycm.acoustics.replay import loudspeaker_of
from replaycm.corpus.replays import with_replays
from replaycm.models.base import model_kinds
from replaycm.pipeline.config.settings import DEMO, Settings
from replaycm.pipeline.planning.corpora import ShardedCorpus
from replaycm.pipeline.planning.earlier_split import EarlierSplit
from replaycm.support.errors import errors_in
from replaycm.support.serialising import to_json

# Listed this way round, a new setting can only cause a second reading, and never a wrong one.
_NO_BEARING = (
    *("experiment", "streams", "features", "select", "miss_rate", "cohort", "seed"),
    *("stress", "augment", "trim", "level", "band_edge_hz", "check_disk"),
)


class Shelf:
    """The readers are imported on use: they load pandas, and a cluster job parses without planning."""

    def __init__(self) -> None:
        self._corpora: dict[str, ShardedCorpus] = {}
        self._splits: list[tuple[EarlierSplit, ShardedCorpus]] = []

    def own(self, settings: Settings, *, with_audio: bool) -> ShardedCorpus:
        return self._kept(settings, ["tests"], [with_audio], partial(self._read_own, settings, with_audio))

    def test(self, settings: Settings, name: str, *, with_audio: bool) -> ShardedCorpus:
        def read() -> ShardedCorpus:
            from replaycm.corpus.reader import read_test_corpus

            with errors_in(f"tests.{name}"):
                source = read_test_corpus(
                    Path(settings.tests[name].corpus).expanduser(), settings.tests[name]
                )
            return ShardedCorpus(source, settings, with_audio=with_audio, test_name=name)

        return self._kept(settings, ["fold"], [with_audio, name], read)

    def remember_splits(self) -> None:
        """Those drawn so far, so that the next run leaves each utterance where it is."""
        while self._splits:
            split, corpus = self._splits.pop()
            split.remember(corpus.source)

    def _kept(
        self, settings: Settings, unused: list[str], more: list[object], read: Callable[[], ShardedCorpus]
    ) -> ShardedCorpus:
        ignored = {*_NO_BEARING, *model_kinds(), *unused}
        key = to_json(
            [{name: value for name, value in asdict(settings).items() if name not in ignored}, more]
        )
        if key not in self._corpora:
            self._corpora[key] = read()
        return self._corpora[key]

    def _read_own(self, settings: Settings, with_audio: bool) -> ShardedCorpus:
        from replaycm.corpus.demo.table import demo_corpus
        from replaycm.corpus.folds import in_fold
        from replaycm.corpus.reader import read_corpus

        demo, replay = settings.demo, settings.simulate_replay
        earlier = None if settings.folds else EarlierSplit(settings.source, settings.split)
        if settings.corpus == DEMO:
            source = demo_corpus(train=demo.train, dev=demo.dev, eval=demo.eval, seed=demo.seed)
        else:
            path = Path(settings.corpus).expanduser()
            source = read_corpus(path, settings, earlier=earlier, may_be_all_live=bool(replay))
        if settings.folds and settings.fold is not None:
            source = in_fold(source, settings, settings.fold, settings.folds)
        if replay:
            source = with_replays(
                source, partial(loudspeaker_of, replay, with_measured=bool(replay.loudspeakers))
            )
        corpus = ShardedCorpus(source, settings, with_audio=with_audio)
        if earlier is not None:
            self._splits.append((earlier, corpus))
        return corpus
