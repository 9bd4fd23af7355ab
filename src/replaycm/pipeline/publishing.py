"""Copying cached bundles into results/NAME, and removing whatever an earlier configuration left there."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from replaycm.atomic import PARTIAL, remove, write_atomically
from replaycm.errors import InputError
from replaycm.exits import reported_errors
from replaycm.pipeline.paths import CACHE, MANIFEST, PLANNED, lock

SETTINGS = "settings.yaml"


def read_state(path: Path) -> dict[str, Any]:
    """The manifest, or the record of the latest plan; empty if there is none."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, TypeError):
        raise InputError(
            f"{path} is damaged. Delete the folder {path.parent}: a rerun restores it from the cache."
        ) from None


def is_published(folder: Path, key: str, bundles: list[str]) -> bool:
    """Whether the folder holds every file of these bundles, from the configuration with this key."""
    manifest = read_state(folder / MANIFEST)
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
    lock(CACHE / ".publishing.lock")
    planned, manifest = read_state(folder / PLANNED), read_state(folder / MANIFEST)
    if manifest.get("key") != planned["key"]:
        _clear(folder, [name for names in manifest.get("files", {}).values() for name in names])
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
    if target not in {*files, MANIFEST}:
        reason = manifest["summary"][bundles[-1]] if target == "detector.h5" else "Check its name."
        raise InputError(f"This experiment does not make {folder / target}. {reason}")


def _clear(folder: Path, published: list[str]) -> None:
    """Remove what the workflow wrote, and nothing that the user put there."""
    paths = [
        folder / name for name in [SETTINGS, *published] if ".." not in Path(name).parts and name[:1] != "/"
    ]
    for path in [
        *paths,
        *folder.glob("scores/*/dev.txt"),
        *folder.glob("scores/*/eval.txt"),
        *folder.rglob(f".*{PARTIAL}"),
    ]:
        remove(path)
        with suppress(OSError):  # the folder is not empty
            for parent in path.relative_to(folder).parents[:-1]:
                (folder / parent).rmdir()


if __name__ == "__main__":
    with reported_errors():
        publish(Path(sys.argv[1]), sys.argv[2], [path for path in sys.argv[3:] if path.endswith(".h5")])
