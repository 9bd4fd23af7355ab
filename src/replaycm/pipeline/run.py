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
from replaycm.pipeline.paths import PLAN, lock_cache
from replaycm.pipeline.results_folder import ResultsFolder
from replaycm.support.errors import InputError
from replaycm.support.exits import reported_errors

# The one input of the heavy jobs that stands for "all audio has passed". Its path never changes and it always
# exists, since Snakemake repeats a job whose inputs are other than last time, or have to be made anew.
AUDIO_PASSED = str(PLAN / "audio-passed")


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
            if not is_worker and not Path(AUDIO_PASSED).exists():
                PLAN.mkdir(parents=True, exist_ok=True)
                Path(AUDIO_PASSED).touch()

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
            with reported_errors():
                self.lock()
                return function(self.experiments[values.pop("experiment")], **values)

        return input_function

    def over_all(self, function: Callable[[Experiment], Iterable[str]]) -> Callable[[Any], list[str]]:
        """An input function that gathers these paths of every experiment."""

        def input_function(wildcards: Any) -> list[str]:
            with reported_errors():
                return sorted(
                    {path for experiment in self.experiments.values() for path in function(experiment)}
                )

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
        try:
            experiment = Experiment(own)
        except InputError as error:
            if config.get("experiments"):
                raise InputError(f"experiments.{own['experiment']}: {error}") from None
            raise
        if experiment.name.lower() in map(str.lower, experiments):
            raise InputError(f"experiments: {experiment.name} is there twice. Rename one.")
        experiments[experiment.name] = experiment
    return experiments
