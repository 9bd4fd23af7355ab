"""One run of the workflow: its experiments and studies, and what it does before and after its jobs."""

import gc
import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from replaycm.pipeline.config.merging import experiment_configs, refuse_repeated_keys, with_typed_options
from replaycm.pipeline.keys.jobs import Jobs
from replaycm.pipeline.paths import CACHE, RESULTS, lock_cache
from replaycm.pipeline.planning.disk import demands
from replaycm.pipeline.planning.experiment import Experiment
from replaycm.pipeline.planning.shelf import Shelf
from replaycm.pipeline.planning.study import Study, is_study, of_one_run
from replaycm.pipeline.publishing.contents import Contents
from replaycm.pipeline.publishing.results_folder import SYSTEM, ResultsFolder
from replaycm.pipeline.scratch import clear_scratch
from replaycm.results.study.runs import RunKey
from replaycm.support.errors import InputError, errors_in
from replaycm.support.exits import reported_errors
from replaycm.support.process import tune_memory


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
        gc.set_threshold(100_000)  # each full collection walks over every trial and job, and finds little
        tune_memory()
        self.jobs = Jobs(writes=not is_worker)
        self._is_worker, self._is_dry = is_worker, is_dry
        self._lock: int | None = None
        self._folders: dict[str, ResultsFolder] = {}
        self._shelf = Shelf()
        with reported_errors():
            refuse_repeated_keys([] if is_worker else config_files)
            self.named = _load(with_typed_options(config, command_line or {}), self._shelf, is_worker)
        self.experiments = {name: one for name, one in self.named.items() if isinstance(one, Experiment)}
        self.studies = {name: one for name, one in self.named.items() if isinstance(one, Study)}
        self.name_pattern, self.study_pattern = _any_of(self.experiments), _any_of(self.studies)

    def lock(self) -> None:
        """Wait for any other run in this folder, and keep others waiting until this process ends."""
        if self._lock is None and not self._is_worker and not self._is_dry:
            self._lock = lock_cache()
            clear_scratch()

    def planning(self, function: Callable[..., Any]) -> Callable[[Any], Any]:
        """An input function from one that takes an experiment or a study, then other wildcards by name."""

        def input_function(wildcards: Any) -> Any:
            values = dict(wildcards.items())
            name = values.pop("experiment")
            with reported_errors(), errors_in(f"experiments.{name}" if len(self.named) > 1 else ""):
                self.lock()
                return function(self.named[name], **values)

        return input_function

    def over_all(self, function: Callable[[Experiment], Iterable[str]]) -> Callable[[Any], list[str]]:
        """For a user's target rule: an input function with these paths of every experiment and run."""

        def input_function(wildcards: Any) -> list[str]:
            with reported_errors():
                self.lock()
                return sorted({path for own in self._experiments_and_runs() for path in function(own)})

        return input_function

    def _experiments_and_runs(self) -> list[Experiment]:
        return [
            *self.experiments.values(),
            *(own for study in self.studies.values() for _, own in study.runs),
        ]

    def request(
        self,
        experiment: Experiment | Study,
        bundles: Sequence[str],
        *,
        default_bundles: Sequence[str],
        runs: Sequence[tuple[RunKey, Contents]],
    ) -> str:
        """The input that makes a publishing job run if results/NAME lacks the files of these bundles."""
        if (folder := self._folders.get(experiment.name)) is None:
            folder = self._folders[experiment.name] = ResultsFolder(
                experiment, self.jobs, default_bundles, runs
            )
            if not self._is_worker:
                folder.refuse_to_lose_files()
            if self._lock is not None:
                folder.take_over()
                self._shelf.remember_splits()
        if not self._is_worker:
            folder.write_request(bundles)
        return os.fspath(folder.request_path(bundles))

    def check_disk(self, workflow: Any) -> list[str]:
        """Say how much space Snakemake's jobs need. Stops a real run if that is more than there is."""
        if self._is_worker:
            return []
        outputs = (
            str(path) for job in workflow.dag.needrun_jobs(exclude_finished=False) for path in job.output
        )
        cores, nodes = workflow.resource_settings.cores, workflow.resource_settings.nodes
        limits = [nodes] if self._is_dry and cores == 1 else [cores, nodes]  # 1 is a dry run's default
        at_once, experiments = min(filter(None, limits), default=1), self._experiments_and_runs()
        with reported_errors():
            found = demands(self.jobs, outputs, at_once)
            lacking = [demand for demand in found if demand.is_too_much]
            if not lacking or not all(own.settings.check_disk for own in experiments):
                return [f"This run needs {demand}." for demand in found]
            cures = ["Free some space (replaycm prune)", f"link {CACHE} to a larger disk"]
            if any(own.scored_only and own.settings.cache_tests for own in experiments):
                cures.append("set cache_tests: false, which keeps no audio or features of test sets")
            elif at_once > 1 and any(own.uncached for own in experiments):
                cures.append("run fewer jobs at once")
            refusal = (
                f"This run needs {lacking[0]}. {', '.join(cures[:-1])}, or {cures[-1]}. To start all the "
                "same, set check_disk: false."
            )
            if self._is_dry:
                return [f"{refusal} Until then, a real run stops here."]
            raise InputError(refusal)

    def summary(self) -> str:
        return "".join(f"\n{self._folders[name].summary()}\n" for name in self.named if name in self._folders)


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"


def _load(config: Mapping[str, Any], shelf: Shelf, is_worker: bool) -> dict[str, Experiment | Study]:
    experiments: dict[str, Experiment | Study] = {}
    for own in experiment_configs(config):
        with errors_in(f"experiments.{own['experiment']}" if config.get("experiments") else ""):
            experiment = Study(own, shelf) if is_study(own) else Experiment(of_one_run(own), shelf)
            if isinstance(experiment, Study) and not is_worker:
                _ = experiment.runs  # checks their settings
        if experiment.name.lower() in map(str.lower, experiments):
            raise InputError(f"experiments: {experiment.name} is there twice. Rename one.")
        experiments[experiment.name] = experiment
    for experiment in [] if is_worker else experiments.values():
        _refuse_scores_of(experiments.keys() - {experiment.name}, experiment)
    return experiments


def _refuse_scores_of(others: Iterable[str], experiment: Experiment | Study) -> None:
    """Score files are read before any job, so one that this run publishes would be a run behind."""
    for stream, file in experiment.score_files:
        for other in others:
            scores = (RESULTS / other / "scores").resolve()
            if file.parent.parent == scores and re.fullmatch(SYSTEM, file.parent.name):
                raise InputError(
                    f"experiments.{experiment.name}: features.{stream}: {file} is a result of {other}, which "
                    f"this run may change. Run {other} first, and {experiment.name} with a config of its own."
                )
