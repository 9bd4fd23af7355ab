"""A finished experiment's parts, by name."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from replaycm.fusion.streams import FittedStream
from replaycm.fusion.systems import FittedSystems, StreamScores, split_name
from replaycm.models.base import Model, load_classifier
from replaycm.pipeline.publishing.contents import Contents
from replaycm.pipeline.saved.by_name import ByName, known, tables_of
from replaycm.pipeline.saved.cached import CachedRuns
from replaycm.pipeline.shard_files import OPEN_SHARDS, ShardFile
from replaycm.pipeline.stages.train import TrainedModel
from replaycm.results.measurement import Measurement
from replaycm.results.published import SELECTED, Published
from replaycm.results.trials import ScoredTrials, Trials
from replaycm.support.threads import single_threaded


class SavedExperiment:
    """Tables and score files come from the folder. Features, models and other scores need the cache."""

    def __init__(
        self, published: Published, settings: dict[str, Any], cached: CachedRuns, run: int = 0
    ) -> None:
        self.published, self.settings, self._cached, self._run = published, settings, cached, run
        self._scored: dict[str, ScoredTrials] = {}

    def __repr__(self) -> str:
        return f"<experiment {self.published.place}: {', '.join(self.streams)} on {', '.join(self.subsets)}>"

    @property
    def streams(self) -> list[str]:
        return list(self.settings["streams"])

    @cached_property
    def subsets(self) -> list[str]:
        """Train, unless every stream is a score file, then dev and each test set."""
        scored = {
            name.rpartition("/")[2].removesuffix(".txt")
            for name in self.published.files
            if name.startswith("scores/")
        }
        return ["train"] * bool(self._trained) + sorted(
            scored, key=lambda name: (name != "dev", name != "eval", name)
        )

    @property
    def selected(self) -> str:
        return self.published.selected

    @cached_property
    def utterances(self) -> pd.DataFrame:
        """A row an utterance, all as text. Its id is both the index and the column `utterance`."""
        return self.published.utterances().set_index("utterance", drop=False).rename_axis(index=None)

    @property
    def eer(self) -> pd.DataFrame:
        return self.published.eer.copy()

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        return tables_of(self.published)

    @property
    def models(self) -> Mapping[str, Model]:
        """By stream. Each one's `score(frames)` is an utterance's raw score."""

        def load(stream: str) -> Model:
            model = self._cached.record(TrainedModel, self._contents.models[stream])
            return load_classifier(model.kind, model.arrays)

        return ByName(self._trained, load, "trained stream")

    def features(self, stream: str, subset: str) -> Mapping[str, np.ndarray]:
        """Each utterance's (frames, dimensions), without augmented copies."""
        by_subset = self._contents.features[known(stream, self._trained, "stream with features")]
        paths = by_subset[known(subset, by_subset, "subset with cached features")]
        shard = lru_cache(OPEN_SHARDS)(lambda path: ShardFile(self._cached.path(path)))
        places = {name: (path, place) for path in paths for place, name in enumerate(shard(path).ids)}

        def frames(name: str) -> np.ndarray:
            path, place = places[name]
            return shard(path).read(*shard(path).offsets[place : place + 2])

        return ByName(sorted(places), frames, f"{subset} utterance")

    def scores(self, subset: str, system: str | None = None) -> pd.DataFrame | pd.Series:
        """By utterance: of any one system or, with a column each, of `selected` and those with score files.

        Train's are computed on first use.
        """
        known(subset, self.subsets, "subset")
        with_files = self.published.systems("dev" if subset == "train" else subset)
        if system is None:
            systems = [name for name in (SELECTED, *with_files) if self._can_score(name, subset)]
            return pd.concat([self.scores(subset, name) for name in systems], axis="columns")
        if subset != "train" and system in (SELECTED, *with_files):
            return self.published.scores(system, subset)
        possible = [name for name in (SELECTED, *self._fitted.systems) if self._can_score(name, subset)]
        known(system, possible, f"system on {subset}")
        scored = self._scored_trials(subset)
        output = scored.output(self._fitted.systems[self.selected if system == SELECTED else system])
        return pd.Series(output.scores, pd.Index(scored.trials.ids, name="utterance"), name=system)

    @property
    def _trained(self) -> list[str]:
        return [name for name in self.streams if self.settings["features"][name]["type"] != "scores"]

    @property
    def _contents(self) -> Contents:
        return self._cached.runs[self._run][1]

    @cached_property
    def _fitted(self) -> FittedSystems:
        return self._cached.record(FittedSystems, self._contents.fusion)

    def _can_score(self, system: str, subset: str) -> bool:
        """Another system's score files do not cover train."""
        streams = split_name(self.selected if system == SELECTED else system)[1]
        return subset != "train" or set(streams) <= set(self._trained)

    def _scored_trials(self, subset: str) -> ScoredTrials:
        if subset not in self._scored:
            self._scored[subset] = (
                self._scored_train()
                if subset == "train"
                else self._cached.record(Measurement, self._contents.measurements[subset]).scored
            )
        return self._scored[subset]

    def _scored_train(self) -> ScoredTrials:
        streams: dict[str, StreamScores] = {}
        for name, model in self.models.items():
            features = self.features(name, "train")
            with single_threaded():  # as in the workflow
                raw = np.array([model.score(frames) for frames in features.values()])
            streams[name] = self._cached.record(FittedStream, self._contents.streams[name]).normalised(raw)
        return ScoredTrials(Trials("train", list(features), [], []), streams, {})
