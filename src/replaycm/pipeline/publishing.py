"""Copying cached bundles into results/NAME, and removing whatever an earlier configuration left there."""

import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from replaycm.pipeline.paths import CACHE, MANIFEST, PLANNED, lock
from replaycm.support.atomic import PARTIAL, remove, write_atomically, write_if_different
from replaycm.support.errors import InputError
from replaycm.support.exits import reported_errors

SETTINGS = "settings.yaml"
LOCK = CACHE / ".publishing.lock"
FIXED_NAMES = ("eer.csv", "inputs.csv", "report.html", "detector.h5")


def _read_state(path: Path, *fields: str) -> dict[str, Any]:
    try:
        state = dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, TypeError):
        state = {}
    if not state.keys() >= {"key", "cache", *fields}:
        raise InputError(f"{path} is damaged. Delete it and run the experiment again: it will be restored.")
    return state


def read_manifest(folder: Path) -> dict[str, Any]:
    """What was published, and from what; empty if nothing was."""
    return _read_state(folder / MANIFEST, "files", "summary")


def read_planned(folder: Path) -> dict[str, Any]:
    """The record of the latest run, finished or not; empty if there was none."""
    return _read_state(folder / PLANNED, "settings")


def record_plan(folder: Path, planned: bytes) -> None:
    """After this, a job that outlived an earlier run can publish only what this one would."""
    descriptor = lock(LOCK)
    try:
        write_if_different(folder / PLANNED, planned)
    finally:
        os.close(descriptor)


def published_files(folder: Path) -> list[str]:
    """The names in the folder that the workflow wrote; without a manifest, those that are surely its own."""
    if manifest := read_manifest(folder):
        listed = (name for names in manifest["files"].values() for name in names)
        return [SETTINGS, *(name for name in listed if ".." not in Path(name).parts and name[:1] != "/")]

    from replaycm.fusion.systems import COMBINED_KINDS, SINGLE_KINDS

    scores = (
        path.relative_to(folder).as_posix()
        for kind in (*SINGLE_KINDS, *COMBINED_KINDS)
        for subset in ("dev", "eval")
        for path in folder.glob(f"scores/{kind}-*/{subset}.txt")
    )
    return [SETTINGS, *FIXED_NAMES, *scores]


def is_published(folder: Path, key: str, bundles: list[str]) -> bool:
    """Whether the folder holds every file of these bundles, from the configuration with this key."""
    manifest = read_manifest(folder)
    if manifest.get("key") != key or not manifest["files"].keys() >= set(bundles):
        return False
    return all(
        (folder / name).exists() for bundle in bundles for name in [SETTINGS, *manifest["files"][bundle]]
    )


def publish(folder: Path, target: str, bundles: list[str]) -> None:
    """Each step leaves the manifest listing at least what is there, so a kill at any point is recoverable."""
    import yaml

    from replaycm.pipeline.cache import bundle_files, load

    loaded = {path: load(path) for path in bundles}
    lock(LOCK)
    planned, manifest = read_planned(folder), read_manifest(folder)
    # A job that outlived a killed run must not put its files under the next run's settings.
    if not {Path(path).stem for path in bundles} <= set(planned.get("cache", ())):
        raise InputError(f"Another run has taken over {folder}. Run this one again when that has ended.")
    _remove(folder, folder.rglob(f".*{PARTIAL}"))
    if manifest.get("key") != planned["key"]:
        _remove(folder, (folder / name for name in published_files(folder)))
        manifest = {"files": {}, "summary": {}, "cache": []}
    settings = planned.pop("settings")
    manifest = {**manifest, **planned, "cache": sorted({*manifest["cache"], *planned["cache"]})}
    for path, bundle in loaded.items():
        manifest["files"][path] = sorted(bundle.arrays)
        manifest["summary"][path] = bundle.meta.get("summary", "")
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=1).encode())

    files = {SETTINGS: yaml.safe_dump(settings, sort_keys=False, allow_unicode=True).encode()}
    for bundle in loaded.values():
        files |= bundle_files(bundle)
    for name in sorted(files, key=target.__eq__):
        write_atomically(folder / name, files[name])
    if target not in files:
        reason = manifest["summary"][bundles[-1]] if target == "detector.h5" else "Check its name."
        raise InputError(f"This experiment does not make {folder / target}. {reason}")


def _remove(folder: Path, paths: Iterable[Path]) -> None:
    """Remove these files, and the subfolders that this leaves empty."""
    for path in list(paths):
        remove(path)
        with suppress(OSError):  # the folder is not empty
            for parent in path.relative_to(folder).parents[:-1]:
                (folder / parent).rmdir()


if __name__ == "__main__":
    with reported_errors():
        publish(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
