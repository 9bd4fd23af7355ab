"""A user's own feature: a function in their own Python file.

The file and the modules beside it that it imports travel as text in the definition. So a cache entry or a
detector always runs the code that it was made with, wherever the files have gone since.
"""

import inspect
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from replaycm.features.base import FeatureSettings, Normalization
from replaycm.features.signal.postprocess import normalized
from replaycm.support.digests import file_digest
from replaycm.support.errors import InputError

MAIN = "replaycm_feature"  # the file's module name, so that it may be called anything

# One feature runs at a time: all threads share `sys.modules`, and users' code may keep state of its own.
_running = threading.RLock()


@dataclass(frozen=True, kw_only=True)
class Settings(FeatureSettings):
    file: str
    function: str = "extract"
    options: dict[str, Any] = field(default_factory=dict)
    data: tuple[str, ...] = ()
    normalize: Normalization = "none"
    # Filled in by `with_sources`: text by path from the file's folder, and the SHA-256 of each data file.
    sources: dict[str, str] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)

    @cached_property
    def code(self) -> "_Code":
        return _Code(self)

    def __getstate__(self) -> dict[str, Any]:
        # Modules cannot be pickled, so a copy loads the sources again.
        return {name: value for name, value in vars(self).items() if name != "code"}


class _Code:
    """An importer over the stored sources.

    Its modules, its changes to `sys.path` and what it finds through those are visible only while the feature
    runs: another feature may have a utils.py too.
    """

    def __init__(self, settings: Settings) -> None:
        for file, digest in settings.digests.items():
            if not Path(file).is_file() or file_digest(file) != digest:
                raise InputError(f"{file} is missing, or is not the one used in training. Restore it.")
        self.settings = settings
        self.folder = Path(settings.file).parent
        self.paths = {
            path.removesuffix(".py").removesuffix("/__init__").replace("/", "."): path
            for path in settings.sources
        }
        self.paths[MAIN] = Path(settings.file).name
        self.modules: dict[str, ModuleType] = {}
        self.search_path = sys.path.copy()

    def _owns(self, name: str) -> bool:
        return any(known == name or known.startswith(f"{name}.") for known in self.paths)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not self._owns(name):
            return None
        is_package = self.paths.get(name, "__init__.py").endswith("__init__.py")
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self.modules[module.__name__] = module
        if path := self.paths.get(module.__name__):
            module.__file__ = str(self.folder / path)
            exec(compile(self.settings.sources[path], module.__file__, "exec"), vars(module))

    @contextmanager
    def function(self) -> Iterator[Callable[..., Any]]:
        hidden = _taken_out({*self.paths, *self.modules})
        shared, shared_path = set(sys.modules), sys.path.copy()
        sys.modules.update(self.modules)
        sys.path[:] = self.search_path
        sys.meta_path.insert(0, self)
        try:
            yield getattr(import_module(MAIN), self.settings.function)
        except Exception as error:
            ours = {str(self.folder / path) for path in self.settings.sources}
            steps = [step for step in traceback.extract_tb(error.__traceback__) if step.filename in ours]
            where = f"{steps[-1].filename}, line {steps[-1].lineno}" if steps else self.settings.file
            raise InputError(
                f"{where}: {type(error).__name__}: {error}. "
                f"It must define {self.settings.function}(samples, sample_rate, **options)."
            ) from error
        finally:
            sys.meta_path.remove(self)
            self.search_path, sys.path[:] = sys.path.copy(), shared_path
            loaded = sys.modules.keys() - shared
            own = loaded & self.modules.keys()
            own |= {name for name in loaded - own if "." not in name and _is_private(name, loaded)}
            self.modules = _taken_out(name for name in loaded if name in own or name.partition(".")[0] in own)
            sys.modules.update(hidden)


def _taken_out(names: Iterable[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in names if name in sys.modules}


def _is_private(package: str, loaded: set[str]) -> bool:
    """Whether a plain import would give another module. Compiled code cannot load twice, so it is shared."""
    specs = {name: _spec_of(name) for name in loaded if name.partition(".")[0] == package}
    if any(spec and isinstance(spec.loader, ExtensionFileLoader) for spec in specs.values()):
        return False
    if (spec := specs[package]) is None or spec.name != package:
        return False
    module = sys.modules.pop(package)  # or the search would stop at it
    try:
        plain = find_spec(package)
    finally:
        sys.modules[package] = module
    return plain is None or plain.origin != spec.origin


def _spec_of(name: str) -> ModuleSpec | None:
    """Without waking a module that loads on first use."""
    return inspect.getattr_static(sys.modules[name], "__spec__", None)


def extract(samples: np.ndarray, sample_rate: int, settings: Settings) -> np.ndarray:
    with _running, settings.code.function() as function:
        # A copy, since a detector hands the same samples to every stream.
        frames = np.array(function(samples.copy(), sample_rate, **settings.options), dtype=np.float32)
    if frames.ndim == 1 and frames.size:
        frames = frames[None]
    source = f"{settings.file}: {settings.function}"
    if frames.ndim != 2 or not frames.size:
        raise InputError(
            f"{source} returned shape {frames.shape}. "
            "Return (frames, dimensions), with at least one frame, or (dimensions,)."
        )
    if not np.isfinite(frames).all():
        raise InputError(f"{source} returned NaN or infinity. Add a floor before taking logs or dividing.")
    return normalized(frames, settings.normalize)
