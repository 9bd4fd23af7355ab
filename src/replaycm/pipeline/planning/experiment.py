"""One experiment: its settings, its streams and its data. A corpus is read only when a rule needs it."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from replaycm.audio.preparation import Preparation, common_band_edge
from replaycm.pipeline.config.named_system import named_system
from replaycm.pipeline.config.settings import Settings, load_settings
from replaycm.pipeline.config.streams import FeatureStream, ImportedStream, load_streams
from replaycm.pipeline.planning import resources
from replaycm.pipeline.planning.corpora import Shard, ShardedCorpus, Subset, sound_shards
from replaycm.pipeline.planning.shelf import Shelf
from replaycm.support.errors import InputError
from replaycm.support.serialising import to_json

# A report does not depend on where the corpus lies, on the name, or on how the work is stored.
NOT_SHOWN = ("corpus", "experiment", "shard_size", "cache_tests", "check_disk")
MIN_DEV = 2  # of each class: a cohort needs one other trial
MIN_DEV_TO_SPLIT = 5  # so that 30% and 70% each hold both classes


class Experiment:
    def __init__(self, config: Mapping[str, Any], shelf: Shelf | None = None) -> None:
        """Raises `InputError`, naming the setting, for anything misspelt or impossible."""
        self.settings, self._shelf = load_settings(config), shelf or Shelf()
        self.streams = load_streams(self.settings)
        if self.settings.select is not None:
            self.settings = replace(self.settings, select=named_system(self.settings.select, self.streams))
        self.feature_streams = {
            name: stream for name, stream in self.streams.items() if isinstance(stream, FeatureStream)
        }
        self.name, self.source = experiment_name(self.settings), self.settings.source
        self.is_named = self.settings.experiment is not None
        imported = self.streams.keys() - self.feature_streams.keys()
        for setting in ("stress", "simulate_replay", "augment"):
            if imported and getattr(self.settings, setting):
                raise InputError(
                    f"{setting}: the stream {min(imported)} is another system's scores, and cannot score new "
                    f"audio. Drop the stream, or set {setting}: false."
                )
        if imported and self.settings.folds:
            raise InputError(
                f"folds: the stream {min(imported)} is another system's scores, and cannot be trained again "
                "for each fold. Drop the stream, or remove folds."
            )

    @property
    def score_files(self) -> list[tuple[str, Path]]:
        """Other systems' files that it reads, each with its stream's name."""
        return [
            (name, Path(file).expanduser().resolve())
            for name, stream in self.streams.items()
            if isinstance(stream, ImportedStream)
            for file in filter(None, [stream.dev, stream.eval, *stream.tests.values()])
        ]

    def resolved(self) -> dict[str, Any]:
        """A config that spells out every setting."""
        definitions = {name: stream.definition(self.settings) for name, stream in self.streams.items()}
        return json.loads(to_json(replace(self.settings, streams=list(self.streams), features=definitions)))

    def shown_settings(self) -> dict[str, Any]:
        return {key: value for key, value in self.resolved().items() if key not in NOT_SHOWN}

    @cached_property
    def corpus(self) -> ShardedCorpus:
        corpus = self._shelf.own(self.settings, with_audio=bool(self.feature_streams))
        self._require_both_classes(corpus.class_sizes)
        return corpus

    @cached_property
    def test_corpora(self) -> list[ShardedCorpus]:
        with_audio = bool(self.feature_streams)
        return [self._shelf.test(self.settings, name, with_audio=with_audio) for name in self.settings.tests]

    @property
    def corpora(self) -> list[ShardedCorpus]:
        return [self.corpus, *self.test_corpora]

    @cached_property
    def preparation(self) -> Preparation:
        """A corpus with other rates gets a band edge. Test sets have no say, as they decide nothing."""
        settings, edge = self.settings, self.settings.band_edge_hz
        if isinstance(edge, str):
            is_needed = edge == "always" or not self.corpus.is_all_at(settings.sample_rate)
            edge = common_band_edge(settings.sample_rate) if is_needed else None
        return Preparation(settings.sample_rate, settings.trim, edge, settings.level)

    @cached_property
    def train(self) -> Subset:
        return self._augmented(self.corpus.subsets["train"])

    @cached_property
    def dev(self) -> Subset:
        return self._augmented(self.corpus.subsets["dev"])

    def _augmented(self, subset: Subset) -> Subset:
        return subset.with_copies(self.settings.augment.copies) if self.settings.augment else subset

    @cached_property
    def sounds(self) -> dict[str, list[Shard]]:
        """The user's own recordings of `rooms`, `noise` and `loudspeakers`."""
        settings = self.settings
        sections = {"rooms": "augment", "noise": "augment", "loudspeakers": "simulate_replay"}
        return {
            name: sound_shards(
                getattr(getattr(settings, section), name, None), f"{section}.{name}", settings.shard_size
            )
            for name, section in sections.items()
        }

    @cached_property
    def test_sets(self) -> list[Subset]:
        """All that is scored and decides nothing: eval, each corpus under `tests`, and eval under stress."""
        own = self.corpus.subsets.get("eval")
        further = [corpus.subsets["eval"] for corpus in self.test_corpora]
        if own:
            return [own, *further, *map(own.under, self.settings.stress)]
        if self.settings.stress:
            raise InputError(
                f"stress: {self.settings.corpus} has no eval subset. Add one, or set stress: false."
            )
        return further

    @property
    def scored_only(self) -> list[Subset]:
        """The test sets that nothing trains on. One fold's eval is in another's train."""
        return [test for test in self.test_sets if not (self.settings.folds and test.name == "eval")]

    @cached_property
    def uncached(self) -> set[Shard]:
        """The shards that are scored without keeping their audio and features."""
        return {shard for test in self.scored_only for shard in test.shards if not self.settings.cache_tests}

    @property
    def scored_sets(self) -> dict[str, Subset]:
        return {subset.name: subset for subset in (self.dev, *self.test_sets)}

    def needs_for(self, *subsets: Subset) -> resources.Resources:
        """For a job that takes every system through these trials."""
        return resources.for_tables(
            sum(len(subset.trials.ids) * (1 + subset.copies) for subset in subsets), len(self.streams)
        )

    def _require_both_classes(self, counts: Mapping[tuple[str, str], int]) -> None:
        needed = {"train": 1} if self.feature_streams else {}
        needed["dev"] = MIN_DEV_TO_SPLIT if len(set(self.settings.cohort.size)) > 1 else MIN_DEV
        if ("eval", "genuine") in counts or ("eval", "spoof") in counts:
            needed["eval"] = 1
        for subset, least in needed.items():
            for label in ("genuine", "spoof"):
                if (count := counts.get((subset, label), 0)) < least:
                    other_cure = ", or give cohort.size as one number" if count >= MIN_DEV else ""
                    if label == "spoof" and subset == "train":
                        other_cure = ", or simulate them with the preset general"
                    if subset == "eval":
                        other_cure = ", or leave eval's labels empty to get scores and no EER"
                    raise InputError(
                        f"{self.settings.corpus}: {subset} has {count} {label} utterances, and needs at "
                        f"least {least}. Add some{other_cure}."
                    )


def experiment_name(settings: Settings) -> str:
    name = settings.experiment
    if name is None:
        source = Path(os.path.abspath(Path(settings.corpus).expanduser()))  # noqa: PTH100 (a link keeps its name)
        name = source.name if source.is_dir() else source.stem
    if not re.fullmatch(r"[^./\\{}\x00-\x1f][^/\\{}\x00-\x1f]{0,99}", name) or name.lower() == "cache":
        raise InputError(
            f"experiment: {name!r} cannot name a folder in results. Set experiment to one folder name, other "
            "than cache, with no slash, brace or leading dot."
        )
    return name
