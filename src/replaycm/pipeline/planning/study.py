"""A study: one experiment for each combination of the varied settings, each seed and each fold."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Ge

from replaycm.pipeline.config.merging import is_unset, with_setting
from replaycm.pipeline.config.settings import Folds, load_settings
from replaycm.pipeline.keys.jobs import Jobs
from replaycm.pipeline.planning import resources
from replaycm.pipeline.planning.experiment import NOT_SHOWN, Experiment, experiment_name
from replaycm.pipeline.planning.shelf import Shelf
from replaycm.pipeline.planning.study_plan import StudyPlan
from replaycm.pipeline.publishing.contents import Contents
from replaycm.results.study.runs import RunKey, described, size_text
from replaycm.support.errors import InputError, errors_in
from replaycm.support.sections import Section
from replaycm.support.validation import validated

MAX_RUNS = 1000
MAX_JOBS = 20_000  # past this, Snakemake spends longer on scheduling than the jobs take
_SMALLER = "Give fewer values, seeds or folds, or divide it into studies that you run one after another"
_FIXED = {
    "seed": "Set seeds: N",
    "seeds": "Give it one number, outside vary",
    "fold": "Set folds: N, and all are run",
    "folds": "Give it one number, outside vary",
    "experiment": "A study has one name",
    "experiments": "Give each of them its own vary",
    "vary": "List all the settings side by side",
    "custom": "replaycm never reads it",
}


@dataclass(frozen=True)
class _Repeats(Section):
    seeds: Annotated[int, Ge(1)] | None = None
    folds: Folds | None = None


def is_study(config: Mapping[str, Any]) -> bool:
    """With `fold`, the setting `folds` gives only that one."""
    all_folds = not is_unset(config.get("folds")) and is_unset(config.get("fold"))
    return all_folds or bool(_varied(config.get("vary"))) or not is_unset(config.get("seeds"))


def of_one_run(config: Mapping[str, Any]) -> dict[str, Any]:
    """Without the settings that only a study has."""
    dropped = ["vary", "seeds", *(key for key in ("folds", "fold") if is_unset(config.get(key)))]
    return {key: value for key, value in config.items() if key not in dropped}


class Study:
    def __init__(self, config: Mapping[str, Any], shelf: Shelf | None = None) -> None:
        """Raises `InputError` for one with too many runs. Their own settings are checked in `runs`."""
        self._config, self._shelf = config, shelf or Shelf()
        self._shared = of_one_run(config)
        self.varied = _varied(config.get("vary"))
        repeats = validated(
            _Repeats, {key: config[key] for key in ("seeds", "folds") if not is_unset(config.get(key))}
        )
        self._seeds = repeats.seeds or 1
        self._folds = repeats.folds if is_unset(config.get("fold")) else None
        sizes = [math.prod(map(len, self.varied.values())), self._seeds, self._folds or 1]
        self._size = size_text(*sizes)
        if math.prod(sizes) > MAX_RUNS:
            raise InputError(
                f"vary, seeds and folds: the study has {self._size}, and the limit is {MAX_RUNS:,}. "
                f"{_SMALLER}."
            )
        own = {key: config[key] for key in ("corpus", "experiment", "seed") if key in config}
        self._settings = load_settings(own)
        self.name, self.source = experiment_name(self._settings), self._settings.source
        self.is_named = self._settings.experiment is not None
        if "corpus" in self.varied and not self.is_named:
            raise InputError("vary.corpus: no one corpus can name this study. Set experiment to a name.")

    @cached_property
    def runs(self) -> list[tuple[RunKey, Experiment]]:
        return [
            self._run(values, self._settings.seed + repeat, fold)
            for values in self._combinations()
            for repeat in range(self._seeds)
            for fold in (range(self._folds) if self._folds else [None])
        ]

    @property
    def score_files(self) -> list[tuple[str, Path]]:
        return [file for _, experiment in self.runs for file in experiment.score_files]

    def resolved(self) -> dict[str, Any]:
        """The config as given: what one combination would spell out need not suit another."""
        return json.loads(json.dumps(self._config, default=str))

    @property
    def needs(self) -> resources.Resources:
        """For the job that brings the runs together."""
        sizes = [sum(len(one.trials.ids) for one in run.scored_sets.values()) for _, run in self.runs]
        return resources.for_study(sizes, max(len(run.streams) for _, run in self.runs))

    def plan(self) -> StudyPlan:
        experiments = [experiment for _, experiment in self.runs]
        is_seeded = any(
            stream.model_settings.reseeded(1) != stream.model_settings
            for experiment in experiments
            for stream in experiment.feature_streams.values()
        )
        unseeded = "No stream here is trained with random numbers, so every seed gives the same figures."
        return StudyPlan(
            [key for key, _ in self.runs],
            list(dict.fromkeys(experiment.corpus.source.title for experiment in experiments)),
            [unseeded] * (self._seeds > 1 and not is_seeded),
            {key: value for key, value in self.resolved().items() if key not in NOT_SHOWN},
        )

    def planned(self, plan: Callable[[Experiment], Contents], jobs: Jobs) -> list[tuple[RunKey, Contents]]:
        """What `plan` gives for each run. Stops as soon as the jobs are too many."""
        before, planned = len(jobs), []
        for key, experiment in self.runs:
            with self._errors_in(key.values, key.fold if self._folds else None):
                planned.append((key, plan(experiment)))
            if (count := len(jobs) - before) > MAX_JOBS:
                raise InputError(
                    f"vary, seeds and folds: the study has {self._size}. The first {len(planned):,} take "
                    f"{count:,} jobs, and the limit is {MAX_JOBS:,}. {_SMALLER}, or raise shard_size."
                )
        self._refuse_idle_values(planned)
        return planned

    def _refuse_idle_values(self, planned: list[tuple[RunKey, Contents]]) -> None:
        for name, values in self.varied.items():
            seen: dict[tuple[str, ...], Any] = {}
            for value in values:
                tables = tuple(contents.tables for key, contents in planned if key.values[name] == value)
                if tables in seen:
                    raise InputError(
                        f"vary.{name}: {seen[tables]} and {value} give the same experiment. Drop one, or see "
                        "that a stream in streams uses this setting."
                    )
                seen[tables] = value

    def _combinations(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.varied, values, strict=True)) for values in product(*self.varied.values()))

    def _run(self, values: dict[str, Any], seed: int, fold: int | None) -> tuple[RunKey, Experiment]:
        config = (
            self._shared | {"experiment": self.name, "seed": seed} | ({} if fold is None else {"fold": fold})
        )
        for name, value in values.items():
            config = with_setting(config, name, value)
        with self._errors_in(values):
            experiment = Experiment(config, self._shelf)
        return RunKey(values, seed, experiment.settings.fold or 0), experiment

    @staticmethod
    def _errors_in(values: Mapping[str, Any], fold: int | None = None) -> AbstractContextManager[None]:
        place = described({**values, **({} if fold is None else {"fold": fold})})
        return errors_in(place and f"in the run with {place}")


def _varied(vary: Any) -> dict[str, list[Any]]:
    if is_unset(vary):
        return {}
    if not isinstance(vary, Mapping):
        raise InputError("vary: give each setting its values, as in {features.mfs.width: [2, 3, 5]}.")
    varied = {name: values for name, values in vary.items() if values is not None}
    for name, values in varied.items():
        if cure := _FIXED.get(name.partition(".")[0]):
            raise InputError(f"vary.{name}: this cannot be varied. {cure}.")
        if not values:
            raise InputError(f"vary.{name}: there are no values. List some, as in [2, 3, 5].")
    return json.loads(json.dumps(varied, default=str))  # YAML makes dates of some text
