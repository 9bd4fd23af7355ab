"""Recipes: everything that one job needs, filed under the hash of everything that decides its result.

Jobs read their recipe and never the config or the corpus, so a cluster job does not plan again.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from replaycm.pipeline.keys import code_identity, code_stamps, encoded, file_digest, key_of
from replaycm.pipeline.paths import CACHE, recipe_path
from replaycm.pipeline.resources import Resources
from replaycm.support.atomic import write_if_different

Recipe = dict[str, Any]


@dataclass
class Recipes:
    by_key: dict[str, Recipe] = field(default_factory=dict)
    lists: dict[str, bytes] = field(default_factory=dict)
    _written: set[str] = field(default_factory=set)

    def add_list(self, content: Any) -> str:
        """File something long that recipes refer to, such as a shard's recordings. Returns its path."""
        data = encoded(content)
        path = f"{CACHE}/lists/{key_of(data)}.json"
        self.lists[path] = data
        return path

    def add(
        self,
        stage: str,
        resources: Resources,
        *,
        stream: str | None = None,
        inputs: Mapping[str, list[str]] | None = None,
        after: Mapping[str, list[str]] | None = None,
        lists: Mapping[str, str] | None = None,
        params: Mapping[str, Any] | None = None,
        keyed_as: Mapping[str, Any] | None = None,
        files: Iterable[str] = (),
        code: Iterable[str] = (),
        suffix: str = ".h5",
    ) -> str:
        """File a job of `jobs/STAGE.py`, and return the path of its output.

        `after` are inputs that it only waits for, and `keyed_as` replaces params in the key. `files` are
        users' files that it reads, and `code` names the modules that it imports by name.
        """
        recipe: Recipe = {
            "stage": stage,
            "inputs": dict(inputs or {}),
            "lists": dict(lists or {}),
            "params": {**({"stream": stream} if stream else {}), **(params or {})},
            "files": {path: file_digest(Path(path)) for path in files},
            "code": code_identity([f"replaycm.pipeline.jobs.{stage}", *code]),
        }
        key = key_of(encoded({**recipe, "params": {**recipe["params"], **(keyed_as or {})}}))
        output = f"{CACHE}/{stage}/{f'{stream}/' if stream else ''}{key}{suffix}"
        recipe["inputs"].update(after or {})
        self.by_key[key] = {**recipe, "output": output, "resources": resources._asdict()}
        self.by_key[key]["code_stamps"] = code_stamps(recipe["code"]["modules"])
        return output

    def keys(self) -> list[str]:
        """Of every cache entry that these recipes use."""
        return [*self.by_key, *(Path(path).stem for path in self.lists)]

    def write(self) -> None:
        """Put on disk what was added since the last call."""
        for path in self.lists.keys() - self._written:
            write_if_different(Path(path), self.lists[path])
        for key in self.by_key.keys() - self._written:
            write_if_different(recipe_path(key), encoded(self.by_key[key]))
        self._written = {*self.lists, *self.by_key}


def read_recipe(key: str) -> Recipe:
    return json.loads(recipe_path(key).read_bytes())
