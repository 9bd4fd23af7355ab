"""All that decides one job's result, on disk, so that a cluster job need not plan again."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from replaycm.pipeline.keys.code_identity import CodeIdentity
from replaycm.pipeline.paths import recipe_path
from replaycm.pipeline.planning.resources import Resources
from replaycm.support.digests import file_digest
from replaycm.support.errors import InputError
from replaycm.support.serialising import restored


@dataclass(frozen=True)
class Recipe:
    input: dict[str, list[str]]
    params: dict[str, str]  # as JSON
    code: CodeIdentity
    files: dict[str, str]  # the digest of each of the user's files that the job reads
    needs: Resources
    stream: str  # for messages only; empty if the job serves several

    @classmethod
    def read(cls, key: str) -> Self:
        if not recipe_path(key).exists():
            raise InputError(
                f"No experiment has a cache file with the key {key}. Ask for a file in results/NAME."
            )
        return restored(cls, json.loads(recipe_path(key).read_bytes()), {})

    def check_nothing_changed(self) -> None:
        """Otherwise what the new code or file gives would be cached under the old key."""
        if not self.code.still_holds():
            raise InputError("The code or a library changed while the workflow was running. Run it again.")
        for path, digest in self.files.items():
            if file_digest(Path(path)) != digest:
                raise InputError(f"{path} changed while the workflow was running. Run it again.")
