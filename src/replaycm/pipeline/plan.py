"""From settings and a corpus to the recipe of every job, in the order in which the data flows."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from replaycm.corpus.utterances import SUBSETS
from replaycm.fusion.systems import COMBINED_KINDS, SINGLE_KINDS, split_name, system_name
from replaycm.models import base as classifiers
from replaycm.pipeline import resources, sharding, user_code
from replaycm.pipeline.inventory import file_stamps, open_corpus
from replaycm.pipeline.recipes import Recipes
from replaycm.pipeline.resources import Audio, Resources
from replaycm.pipeline.score_streams import read_stream
from replaycm.pipeline.settings import Experiment, FeatureStream, GmmSettings, ScoreStream
from replaycm.support.errors import InputError


class Shard(NamedTuple):
    recordings: str  # the path of its list
    generated: list[str]  # for the demo, the folder that holds its audio
    audio: Audio


class Plan:
    """`corpus`, `tables`, `report` and `detector` are the cached bundles that results/NAME is made from."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.settings = experiment, experiment.settings
        self.recipes = Recipes()
        self._source = open_corpus(experiment)
        self._columns = {name: column.tolist() for name, column in self._source.utterances.items()}
        self._stamps: list[Any] = [None] * len(self._columns["path"])
        subsets = self._source.utterances["subset"].to_numpy()
        self._rows = {subset: np.flatnonzero(subsets == subset).tolist() for subset in SUBSETS}
        self._ids = {subset: self._column("utterance", subset) for subset in SUBSETS}
        self._per_trial = resources.for_tables(len(subsets), len(experiment.streams))

        self._shards = self._plan_shards() if experiment.feature_streams else {}
        self.corpus = self._plan_corpus()
        # The only labels that the stages up to fusion are given.
        self._train_labels = {"genuine": self.recipes.add_list(self._genuine("train"))}
        self._dev_labels = {"genuine": self.recipes.add_list(self._genuine("dev"))}
        self._dev_trials = {
            **self._dev_labels,
            "speakers": self.recipes.add_list(self._column("speaker", "dev")),
        }
        self._identities = {
            name: _identity(stream.feature) for name, stream in experiment.feature_streams.items()
        }
        self._models: list[str] = []
        self._streams = {name: self._plan_stream(name, stream) for name, stream in experiment.streams.items()}

        streams = list(self._streams.values())
        fusion = self.recipes.add(
            "fusion", self._per_trial, inputs={"streams": streams}, lists=self._dev_trials
        )
        outcome = {"corpus": [self.corpus], "streams": streams, "fusion": [fusion]}
        self.tables = self.recipes.add("tables", self._per_trial, inputs=outcome)
        self.report = self._plan_report(outcome)
        self.detector = self._plan_detector(outcome)

    def _column(self, name: str, subset: str) -> list[str]:
        column = self._columns[name]
        return [column[row] for row in self._rows[subset]]

    def _genuine(self, subset: str) -> list[bool]:
        return [label == "genuine" for label in self._column("label", subset)]

    def _plan_shards(self) -> dict[str, list[Shard]]:
        if self._source.kind != "demo":
            self._stamps = file_stamps(self._columns["path"], self.settings.corpus)
        return {
            subset: [
                self._plan_shard(rows[part])
                for part in sharding.cut(self._ids[subset], self.settings.shard_size)
            ]
            for subset, rows in self._rows.items()
        }

    def _plan_shard(self, rows: list[int]) -> Shard:
        ids, paths = [self._columns["utterance"][row] for row in rows], self._columns["path"]
        stamps, generated = [self._stamps[row] for row in rows], []
        if self._source.kind == "demo":
            demo = self.settings.demo
            audio = Audio(len(rows) * demo.seconds, 3 * demo.seconds)
            folder = self.recipes.add(
                "demo_audio",
                resources.for_signals(audio),
                lists={"ids": self.recipes.add_list(ids)},
                params={"seed": demo.seed, "seconds": demo.seconds, "sample_rate": self.settings.sample_rate},
                suffix="",
            )
            generated = [folder]
            for row, utterance in zip(rows, ids, strict=True):
                paths[row] = f"{folder}/{utterance}.wav"
        else:
            seconds = [size / resources.BYTES_A_SECOND for size, _ in stamps]
            audio = Audio(sum(seconds), max(seconds))
        recordings = {"ids": ids, "paths": [paths[row] for row in rows], "stamps": stamps}
        return Shard(self.recipes.add_list(recordings), generated, audio)

    def _plan_corpus(self) -> str:
        source = self._source
        verification = {subset: str(path) for subset, path in source.verification_scores.items()}
        for subset, file in asdict(self.settings.verification_scores).items():
            if file is not None:
                verification[subset] = str(Path(file).expanduser())
                if not Path(verification[subset]).is_file():
                    raise InputError(
                        f"verification_scores.{subset}: {file} does not exist. Correct the path."
                    )
        about: dict[str, Any] = {"kind": source.kind, "title": source.title, "notices": source.notices}
        about["synthetic"] = source.kind == "demo"
        smallest_gmms = {
            name: (stream.model.components[0], count)
            for name, stream in self.experiment.feature_streams.items()
            if isinstance(stream.model, GmmSettings) and (count := stream.frame_count)
        }
        shards = (shard for subset in self._shards.values() for shard in subset)
        return self.recipes.add(
            "corpus",
            self._per_trial,
            inputs={"checks": [self._per_shard("check", shard, {}) for shard in shards]},
            lists={"table": self.recipes.add_list({"columns": self._columns, "stamps": self._stamps})},
            params={"about": about, "verification_scores": verification, "smallest_gmms": smallest_gmms},
            keyed_as={"smallest_gmms": None},  # they can stop the job, and change nothing that it writes
            files=verification.values(),
        )

    def _per_shard(self, stage: str, shard: Shard, params: dict[str, Any], **options: Any) -> str:
        return self.recipes.add(
            stage,
            resources.for_signals(shard.audio),
            inputs={"audio": shard.generated},
            lists={"shard": shard.recordings},
            params={"sample_rate": self.settings.sample_rate, "trim": self.settings.trim, **params},
            **options,
        )

    def _plan_stream(self, name: str, stream: FeatureStream | ScoreStream) -> str:
        inputs, lists = {}, dict(self._dev_labels)
        if isinstance(stream, ScoreStream):
            lists["scores"] = self.recipes.add_list(
                read_stream(name, stream, self._ids, np.array(self._genuine("dev")))
            )
        else:
            inputs = self._plan_scores(name, stream)
        params = asdict(self.settings.cohort)
        return self.recipes.add(
            "cohorts", self._per_trial, stream=name, inputs=inputs, lists=lists, params=params
        )

    def _plan_features(self, name: str, feature: dict[str, Any], subset: str) -> list[str]:
        return [
            self._per_shard(
                "features",
                shard,
                {"feature": feature},
                stream=name,
                after={"corpus": [self.corpus]},
                keyed_as={"feature": self._identities[name]},
                files=feature.get("data", ()),
                code=[f"replaycm.features.{feature['type']}"],
            )
            for shard in self._shards[subset]
        ]

    def _plan_models(self, name: str, stream: FeatureStream) -> list[str]:
        train = {"train": self._plan_features(name, stream.feature, "train")}
        seconds = sum(shard.audio.seconds for shard in self._shards["train"])
        model, settings = stream.model, asdict(stream.model)
        if isinstance(model, GmmSettings):
            jobs = [
                (
                    "gmms",
                    resources.for_training(seconds, size, model.iterations),
                    {**settings, "components": size},
                )
                for size in model.components
            ]
        else:
            jobs = [("linear_model", Resources.of(seconds=seconds / 1000, megabytes=600), settings)]
        return [
            self.recipes.add(stage, needs, stream=name, inputs=train, lists=self._train_labels, params=params)
            for stage, needs, params in jobs
        ]

    def _plan_scores(self, name: str, stream: FeatureStream) -> dict[str, list[str]]:
        """Dev is scored with every size, and eval only with the one that dev chooses."""
        sizes = getattr(stream.model, "components", [1])

        def scores(subset: str, models: list[str]) -> list[str]:
            features = self._plan_features(name, stream.feature, subset)
            return [
                self.recipes.add(
                    "scores",
                    resources.for_scoring(shard.audio, sizes),
                    stream=name,
                    inputs={"features": [frames], "models": models},
                    code=[classifiers.MODULES[stream.classifier]],
                )
                for shard, frames in zip(self._shards[subset], features, strict=True)
            ]

        models = self._plan_models(name, stream)
        dev = scores("dev", models)
        if len(models) > 1:
            inputs = {"dev": dev, "models": models}
            models = [
                self.recipes.add(
                    "choose_size", self._per_trial, stream=name, inputs=inputs, lists=self._dev_labels
                )
            ]
        self._models += models
        return {"dev": dev, "eval": scores("eval", models)}

    def _plan_audit(self, shard: Shard) -> str:
        return self._per_shard("audit", shard, {}, after={"corpus": [self.corpus]})

    def _plan_report(self, outcome: dict[str, list[str]]) -> str:
        shards = [shard for subset in self._shards.values() for shard in subset]
        inputs = {
            **outcome,
            "tables": [self.tables],
            "audit": [self._plan_audit(shard) for shard in shards],
            "audio": [folder for shard in shards for folder in shard.generated],
        }
        shown = self.experiment.resolved()
        for setting in (
            "corpus",
            "experiment",
            "shard_size",
        ):  # they change no figure, and paths stay private
            del shown[setting]
        return self.recipes.add("report", self._per_trial, inputs=inputs, params={"settings": shown})

    def _plan_detector(self, outcome: dict[str, list[str]]) -> str:
        features = {name: stream.feature for name, stream in self.experiment.feature_streams.items()}
        return self.recipes.add(
            "detector",
            self._per_trial,
            inputs={
                **outcome,
                "models": self._models,
                "audit": [*map(self._plan_audit, self._shards.get("dev", ()))],
            },
            params={
                "features": features,
                "sample_rate": self.settings.sample_rate,
                "trim": self.settings.trim,
            },
            keyed_as={"features": self._identities},
        )

    def system_scores(self, system: str, subset: str) -> str:
        """Plan the score file of one more system."""
        kind, streams = split_name(system)
        kinds = SINGLE_KINDS if len(streams) == 1 else COMBINED_KINDS
        if kind not in kinds or system != system_name(kind, self._streams.keys() & streams):
            raise InputError(
                f"There is no system {system}. Use raw- or cohort- and one stream, or dlfs-, mean- or "
                f"logistic- and several, sorted and joined by +. The streams are {', '.join(self._streams)}."
            )
        if subset not in ("dev", "eval") or not self._ids[subset]:
            raise InputError(
                f"There are no scores for {subset}. Ask for dev, or for eval if the corpus has it."
            )
        return self.recipes.add(
            "system_scores",
            self._per_trial,
            inputs={"streams": [self._streams[stream] for stream in streams]},
            lists={**self._dev_trials, "ids": self.recipes.add_list(self._ids[subset])},
            params={"system": system, "subset": subset},
        )


def _identity(feature: dict[str, Any]) -> dict[str, Any]:
    return user_code.identity(feature) if feature["type"] == "python" else feature
