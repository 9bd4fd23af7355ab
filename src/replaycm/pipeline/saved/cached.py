"""The cached files behind results/NAME, as its manifest lists them."""

from functools import cached_property
from pathlib import Path
from typing import TypeVar

from replaycm.pipeline.cache import Bundle, load
from replaycm.pipeline.paths import CACHE
from replaycm.pipeline.publishing.contents import Contents, record_code
from replaycm.pipeline.publishing.manifest import MANIFEST, Manifest
from replaycm.results.study.runs import RunKey
from replaycm.support.errors import InputError
from replaycm.support.serialising import restored

T = TypeVar("T")


class CachedRuns:
    def __init__(self, folder: Path) -> None:
        self._name = folder
        # A link may lead to the folder, or stand in results for one that is kept elsewhere.
        caches = [path.parent / CACHE.name for path in (folder.absolute(), folder.resolve())]
        self._cache = next(filter(Path.is_dir, caches), caches[0])
        self._manifest = Manifest.read(folder / MANIFEST)
        self.is_study = "runs.csv" in self._manifest.names

    @cached_property
    def runs(self) -> list[tuple[RunKey, Contents]]:
        if not self._manifest.runs:
            raise self._outdated()
        return [
            (restored(RunKey, run["key"], {}), restored(Contents, run["contents"], {}))
            for run in self._manifest.runs
        ]

    def files(self, bundle: str) -> dict[str, bytes]:
        return load(Bundle, self._existing(bundle)).files

    def record(self, kind: type[T], path: str) -> T:
        return load(kind, self.path(path))

    def path(self, path: str) -> Path:
        if self._manifest.record_code != record_code():
            raise self._outdated()
        return self._existing(path)

    def _existing(self, path: str) -> Path:
        if not (own := self._cache / Path(path).relative_to(CACHE)).exists():
            raise InputError(
                f"{self._name}: this needs the cache, and {own} is missing. Open the folder where the "
                "workflow ran or, if its cache was deleted, run it again with --forceall."
            )
        return own

    def _outdated(self) -> InputError:
        return InputError(
            f"{self._name}: this needs the cache, which another version of replaycm wrote. Run it again "
            "first."
        )
