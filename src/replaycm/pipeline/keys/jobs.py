"""Keyed paths: a job's output is named by a hash of everything that decides it.

The function beside each rule calls `Jobs.output` with its inputs and params. The rule gets them back from the
key in the path that it is asked to make.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from snakemake.io import ancient

from replaycm.pipeline.keys.code_identity import code_identity, key_of
from replaycm.pipeline.keys.recipe import Recipe
from replaycm.pipeline.paths import CACHE, PLAN, planned_input, recipe_path
from replaycm.pipeline.planning.resources import SMALL_JOB, Resources, for_all_in_turn
from replaycm.support.atomic import write_if_different
from replaycm.support.digests import file_digest
from replaycm.support.exits import reported_errors
from replaycm.support.serialising import to_json

SMALL_FILE_BYTES = 12_000  # with its log
PUBLISHED_STAGES = ("tables", "report", "detector")


class Sizes(NamedTuple):
    """A job's bytes on the disk: in the cache, as copies in results/NAME, and while it runs."""

    kept: float
    published: float
    scratch: float


class Jobs:
    def __init__(self, *, writes: bool = True) -> None:
        """A worker process, which `writes` nothing, reads what the main one wrote."""
        self._writes = writes
        self._recipes: dict[str, Recipe] = {}
        self._disk: dict[str, Callable[[], float]] = {}  # by path
        self._steps: dict[str, Sequence[str]] = {}  # likewise
        self._file_digest, self.sizes = cache(file_digest), cache(self._sizes)

    def __len__(self) -> int:
        """Of those planned so far."""
        return len(self._recipes) - len({step for steps in self._steps.values() for step in steps})

    def output(
        self,
        stage: str,
        *,
        input: Mapping[str, str | Sequence[str]],
        params: Mapping[str, Any] | None = None,
        needs: Resources = SMALL_JOB,
        disk: Callable[[], float] = float,
        code: Iterable[str] = (),
        files: Iterable[str] = (),
        files_keyed_as: Any = None,
        stream: str = "",
        suffix: str = ".h5",
    ) -> str:
        """The path that `stages/STAGE.py` writes, given these inputs and params.

        `code` names modules that the stage imports by name, and `files` are the user's that it reads. Those
        enter the key byte for byte, unless `files_keyed_as` stands in for them.
        `disk` gives the output's bytes.
        """
        recipe = Recipe(
            {name: [paths] if isinstance(paths, str) else list(paths) for name, paths in input.items()},
            {name: to_json(value) for name, value in (params or {}).items()},
            code_identity([f"replaycm.pipeline.stages.{stage}", "replaycm.pipeline.cache", *code]),
            {path: self._file_digest(Path(path)) for path in files},
            needs,
            stream,
        )
        identity = [recipe.code.modules, recipe.code.digest, recipe.code.libraries]
        key = key_of(to_json([recipe.input, recipe.params, identity, files_keyed_as or recipe.files]))
        if key not in self._recipes:
            self._recipes[key] = recipe
            self._write(recipe_path(key), to_json(recipe))
        self._disk[path := f"{CACHE}/{stage}/{key}{suffix}"] = disk
        return path

    def in_one(self, stage: str, steps: Iterable[str], *, disk: Callable[[], float], **params: Any) -> str:
        """The path of a job that runs the jobs of these paths in turn, and keeps none of their files.

        Its input `cached` is all else that they read.
        """
        recipes = {step: self._recipes[_key(step)] for step in steps}
        read = (path for recipe in recipes.values() for paths in recipe.input.values() for path in paths)
        path = self.output(
            stage,
            input={"cached": [path for path in dict.fromkeys(read) if path not in recipes]},
            params={"steps": list(recipes), **params},
            needs=for_all_in_turn([recipe.needs for recipe in recipes.values()]),
            disk=disk,
            code={module for recipe in recipes.values() for module in recipe.code.modules},
        )
        self._steps[path] = list(recipes)
        return path

    def _sizes(self, path: str) -> Sizes | None:
        """None for a file that is not one of these jobs'."""
        if path not in self._disk:
            return None
        kept, peak, waiting = self._disk[path](), 0.0, list(self._steps.get(path, ()))
        made, size_of = list[str](), {step: self._disk[step]() for step in waiting}
        while waiting:  # a step's file lasts until its last reader has ended
            read = {
                one for step in waiting for paths in self._recipes[_key(step)].input.values() for one in paths
            }
            made = [*filter(read.__contains__, made), waiting.pop(0)]
            peak = max(peak, sum(size_of[step] for step in made))
        return Sizes(kept + SMALL_FILE_BYTES, kept * (Path(path).parent.name in PUBLISHED_STAGES), peak)

    def listed(self, record: Any) -> str:
        """Write a record that planning knows, such as the labels of train, for jobs to take as an input."""
        text = to_json(record)
        path = planned_input(Path("lists"), key_of(text))
        self._write(path, text)
        return str(path)

    def _write(self, path: Path, text: str) -> None:
        if self._writes:
            write_if_different(path, text.encode())

    def behind(self, paths: Iterable[str]) -> dict[str, Recipe | None]:
        """By key, these files and all that they are made from. A list has no recipe."""
        found: dict[str, Recipe | None] = {}
        waiting = set(paths)
        while waiting:
            key = _key(waiting.pop())
            if key not in found:
                found[key] = recipe = self._recipes.get(key)
                waiting.update(*(recipe.input.values() if recipe else ()))
        return found

    def _recipe(self, wildcards: Any) -> Recipe:
        if recipe := self._recipes.get(wildcards.cache_key):
            return recipe
        with reported_errors():
            return Recipe.read(wildcards.cache_key)

    def input(self, name: str) -> Callable[[Any], list[str]]:
        # A list is named by its content, so its age says nothing.
        return lambda wildcards: [
            ancient(path) if path.startswith(str(PLAN)) else path
            for path in self._recipe(wildcards).input[name]
        ]

    def param(self, name: str) -> Callable[[Any], str]:
        return lambda wildcards: self._recipe(wildcards).params[name]

    def threads(self, wildcards: Any) -> int:
        return self._recipe(wildcards).needs.threads

    def gpus(self, wildcards: Any) -> int:
        return self._recipe(wildcards).needs.gpus

    def mem_mb(self, wildcards: Any, attempt: int) -> int:
        return attempt * self._recipe(wildcards).needs.mem_mb

    def runtime(self, wildcards: Any, attempt: int) -> int:
        return attempt * self._recipe(wildcards).needs.runtime


def _key(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]
