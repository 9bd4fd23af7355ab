"""One run of the workflow: its experiments, and what it does before and after its jobs."""

import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from replaycm.pipeline.config import experiment_configs, refuse_repeated_keys, with_typed_options
from replaycm.pipeline.experiment import Experiment
from replaycm.pipeline.jobs import Jobs
from replaycm.pipeline.paths import RESULTS, lock_cache
from replaycm.pipeline.results_folder import SYSTEM, ResultsFolder
from replaycm.support.errors import InputError, errors_in
from replaycm.support.exits import reported_errors


class Run:
    """Plans on first need. A worker, such as a cluster job, parses the Snakefile too, and writes nothing."""

    def __init__(
        self,
        config: Mapping[str, Any],
        *,
        config_files: Iterable[str | Path] = (),
        command_line: Mapping[str, Any] | None = None,
        is_dry: bool = False,
        is_worker: bool = False,
    ) -> None:
        logging.raiseExceptions = (
            False  # on a full disk, each line of Snakemake's log would print a traceback
        )
        self.jobs = Jobs(writes=not is_worker)
        self._is_worker, self._is_dry = is_worker, is_dry
        self._lock: int | None = None
        self._folders: dict[str, ResultsFolder] = {}
        with reported_errors():
            refuse_repeated_keys([] if is_worker else config_files)
            self.experiments = _load(with_typed_options(config, command_line or {}))

    @property
    def name_pattern(self) -> str:
        return "|".join(map(re.escape, self.experiments))

    def lock(self) -> None:
        """Wait for any other run in this folder, and keep others waiting until this process ends."""
        if self._lock is None and not self._is_worker and not self._is_dry:
            self._lock = lock_cache()

    def planning(self, function: Callable[..., Any]) -> Callable[[Any], Any]:
        """An input function from one that takes an experiment, and any wildcards after that one, by name."""

        def input_function(wildcards: Any) -> Any:
            values = dict(wildcards.items())
            name = values.pop("experiment")
            with reported_errors(), errors_in(f"experiments.{name}" if len(self.experiments) > 1 else ""):
                self.lock()
                return function(self.experiments[name], **values)

        return input_function

    def over_all(self, function: Callable[[Experiment], Iterable[str]]) -> Callable[[Any], list[str]]:
        """For a user's target rule: an input function that gathers these paths of every experiment."""

        def input_function(wildcards: Any) -> list[str]:
            with reported_errors():
                self.lock()
                return sorted({path for own in self.experiments.values() for path in function(own)})

        return input_function

    def request(
        self, experiment: Experiment, bundles: Sequence[str], *, default_bundles: Sequence[str]
    ) -> str:
        """The input that makes a publishing job run if results/NAME lacks the files of these bundles."""
        if (folder := self._folders.get(experiment.name)) is None:
            folder = self._folders[experiment.name] = ResultsFolder(experiment, self.jobs, default_bundles)
            if not self._is_worker:
                folder.refuse_to_lose_files()
            if self._lock is not None:
                folder.take_over()
                experiment.earlier_split.remember(experiment.corpus.source)
        if not self._is_worker:
            folder.write_request(bundles)
        return os.fspath(folder.request_path(bundles))

    def summary(self) -> str:
        return "".join(
            f"\n{self._folders[name].summary()}\n" for name in self.experiments if name in self._folders
        )


def _load(config: Mapping[str, Any]) -> dict[str, Experiment]:
    experiments: dict[str, Experiment] = {}
    for own in experiment_configs(config):
        with errors_in(f"experiments.{own['experiment']}" if config.get("experiments") else ""):
            experiment = Experiment(own)
        if experiment.name.lower() in map(str.lower, experiments):
            raise InputError(f"experiments: {experiment.name} is there twice. Rename one.")
        experiments[experiment.name] = experiment
    for experiment in experiments.values():
        _refuse_scores_of(experiments.keys() - {experiment.name}, experiment)
    return experiments


def _refuse_scores_of(others: Iterable[str], experiment: Experiment) -> None:
    """Score files are read before any job, so one that this run publishes would be a run behind."""
    for stream, file in experiment.score_files:
        for other in others:
            scores = (RESULTS / other / "scores").resolve()
            if file.parent.parent == scores and re.fullmatch(SYSTEM, file.parent.name):
                raise InputError(
                    f"experiments.{experiment.name}: features.{stream}: {file} is a result of {other}, which "
                    f"this run may change. Run {other} first, and {experiment.name} with a config of its own."
                )
