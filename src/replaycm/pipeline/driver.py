"""What the Snakefile asks: which inputs and resources a job has, and whether results/NAME is up to date."""

import logging
import re
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from replaycm.pipeline.inventory import corpus_source, experiment_name
from replaycm.pipeline.keys import code_identity, encoded, key_of, library_version
from replaycm.pipeline.paths import MANIFEST, PLANNED, RESULTS, lock_cache
from replaycm.pipeline.publishing import is_published, published_files, read_manifest, record_plan
from replaycm.pipeline.recipes import Recipe, read_recipe
from replaycm.pipeline.settings import load_experiment
from replaycm.support.errors import InputError, refuse
from replaycm.support.exits import reported_errors

if TYPE_CHECKING:
    from replaycm.pipeline.plan import Plan


class Driver:
    """Plans on first need. A cluster job parses the Snakefile too, and only reads its recipe."""

    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        # On a full disk, each line of Snakemake's log would print a traceback.
        logging.raiseExceptions = False
        self._workflow = workflow
        self.folder = RESULTS / "NAME"
        if workflow.is_main_process:
            with reported_errors():
                self.experiment = load_experiment(config)
                self.folder = RESULTS / experiment_name(self.experiment.settings)

    @property
    def _executing(self) -> bool:
        return self._workflow.executor_plugin is not None and not self._workflow.dryrun

    @cached_property
    def _plan(self) -> "Plan":
        from replaycm.pipeline.plan import Plan

        if self._executing:
            lock_cache()
        settings = self.experiment.settings
        earlier = read_manifest(self.folder).get("corpus")
        if settings.experiment is None and earlier not in (None, corpus_source(settings)):
            raise InputError(
                f"{self.folder} holds the results of another corpus, {earlier}. Set experiment to a new name "
                f"(--config experiment=NAME), or to {self.folder.name} to replace them."
            )
        if earlier is None and not (self.folder / PLANNED).exists():
            in_the_way = [
                str(path) for name in published_files(self.folder) if (path := self.folder / name).exists()
            ]
            refuse(
                in_the_way, "These files are not from an earlier run", "move them, or set another experiment"
            )
        plan = Plan(self.experiment)
        if self._executing:
            plan.recipes.write()
        return plan

    @cached_property
    def _state(self) -> dict[str, Any]:
        """What results/NAME will record about itself, under a key that changes with any of it."""
        plan = self._plan
        recipes = plan.recipes.by_key.values()
        libraries = {
            name: version for recipe in recipes for name, version in recipe["code"]["libraries"].items()
        }
        state = {
            "corpus": corpus_source(self.experiment.settings),
            "settings": self.experiment.resolved(),
            "libraries": dict(sorted(libraries.items())),
        }
        on_request = code_identity(["replaycm.pipeline.jobs.system_scores"])
        key = key_of(encoded([state, plan.corpus, plan.tables, plan.report, plan.detector, on_request]))
        tools = {name: library_version(name) for name in ("snakemake", "h5py")}
        return {"key": key, **state, "tools": tools}

    def _bundles(self, file: str) -> list[str]:
        plan = self._plan
        if asked := re.fullmatch(r"scores/([^/]+)/([^/]+)\.txt", file):
            return [plan.corpus, plan.system_scores(*asked.groups())]
        if file == "eer.csv":
            return [plan.corpus, plan.tables]
        if file == "detector.h5":
            return [plan.corpus, plan.detector]
        # Snakemake deletes a target before it runs the job.
        is_other_file = (self.folder / file).exists() and file not in published_files(self.folder)
        if file in (MANIFEST, PLANNED) or (is_other_file and file != "report.html"):
            raise InputError(f"{self.folder / file} cannot be a target. Ask for {self.folder / 'eer.csv'}.")
        return [plan.corpus, plan.tables, plan.report, plan.detector]

    def published_inputs(self, wildcards: Any) -> list[str]:
        """The bundles behind a file in results/NAME. Its path has no key, so the manifest vouches for it."""
        with reported_errors():
            if wildcards.experiment != self.folder.name:
                raise InputError(
                    f"These settings make {self.folder}, not {RESULTS / wildcards.experiment}. "
                    "Give the same --config or --configfile as for that experiment."
                )
            state, bundles = self._state, self._bundles(wildcards.file)
            if self._executing:
                self._plan.recipes.write()
                record_plan(self.folder, encoded({**state, "cache": self._plan.recipes.keys()}))
            if not is_published(self.folder, state["key"], bundles):
                # As --forcerun does. A newer input would do it too, but only while all clocks agree.
                self._workflow.dag.forcefiles.add(f"{self.folder}/{wildcards.file}")
            return self._settled(bundles)

    def _settled(self, paths: list[str]) -> list[str]:
        """A keyed file cannot be out of date, so its age counts only when the user forces a rerun."""
        from snakemake.io import ancient

        return paths if self._workflow.dag_settings.forcerun else [ancient(path) for path in paths]

    def _recipe(self, key: str) -> Recipe:
        with reported_errors():
            if not self._workflow.is_main_process:
                return read_recipe(key)
            if key not in self._plan.recipes.by_key:
                raise InputError(
                    f"No cache file of this experiment has the key {key}. Ask for a file in {self.folder}."
                )
            return self._plan.recipes.by_key[key]

    def _is_finished(self, recipe: Recipe) -> bool:
        """Whether the graph can end at this job's output. Forcing, and drawing the graph, need all of it."""
        asked = self._workflow.dag_settings
        is_forced = asked.forcerun or asked.forceall or asked.forcetargets
        return (
            not is_forced and self._workflow.executor_plugin is not None and Path(recipe["output"]).exists()
        )

    def inputs(self, name: str) -> Callable[[Any], list[str]]:
        """An input function for the recipe's inputs of this name.

        A finished job has none, or Snakemake would repeat it whenever another job needs a deleted input back.
        """

        def paths(wildcards: Any) -> list[str]:
            recipe = self._recipe(wildcards.key)
            return [] if self._is_finished(recipe) else self._settled(recipe["inputs"].get(name, []))

        return paths

    def threads(self, wildcards: Any) -> int:
        return self._recipe(wildcards.key)["resources"]["threads"]

    def mem_mb(self, wildcards: Any, attempt: int) -> int:
        return attempt * self._recipe(wildcards.key)["resources"]["mem_mb"]

    def runtime(self, wildcards: Any, attempt: int) -> int:
        return attempt * self._recipe(wildcards.key)["resources"]["runtime"]

    def summary(self) -> str:
        """What a finished run prints."""
        manifest = read_manifest(self.folder)
        if manifest.get("key") != self._state["key"]:  # as after --until
            return f"\n{self.folder} was not updated.\n"
        said = manifest["summary"].values()
        return "\n".join(["", *filter(None, said), f"Results are in {self.folder}", ""])
