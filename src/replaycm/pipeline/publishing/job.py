"""The job that copies cached bundles into results/NAME, in place of an earlier configuration's files."""

import argparse
import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import yaml

from replaycm.pipeline.cache import Bundle, load
from replaycm.pipeline.paths import CACHE, lock
from replaycm.pipeline.publishing.manifest import MANIFEST, PLANNED, SETTINGS, Manifest
from replaycm.support.atomic import PARTIAL, remove, write_atomically, write_if_different
from replaycm.support.errors import InputError, refuse
from replaycm.support.exits import job_errors

LOCK = CACHE / ".publishing.lock"
LONG_AGO = (1, 1)


def refuse_others_files(folder: Path, names: Iterable[str], manifest: Manifest) -> None:
    refuse(
        [
            str(folder / name)
            for name in names
            if os.path.lexists(folder / name) and not manifest.wrote(folder, name)
        ],
        "These files have the names of results, but the workflow did not write them, or they were edited "
        "since",
        "move or delete them, or set another experiment",
    )


def publish(request: Path, bundle_paths: list[Path], outputs: list[Path]) -> None:
    """The manifest lists a file before it is written and until it is removed, so any kill is recoverable."""
    asked, bundles = (
        json.loads(request.read_bytes()),
        {str(path): load(Bundle, path) for path in bundle_paths},
    )
    folder = Path(asked["folder"])
    lock(LOCK)
    planned, manifest = Manifest.read(folder / PLANNED), Manifest.read(folder / MANIFEST)
    if planned.key != asked["key"]:  # this job outlived a killed run
        raise InputError(f"Another run has taken over {folder}. Run this one again when that has ended.")

    files = {SETTINGS: yaml.safe_dump(planned.settings, sort_keys=False, allow_unicode=True).encode()}
    for bundle in bundles.values():
        files |= bundle.files
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    refuse_others_files(folder, files, manifest)
    is_current = manifest.key == planned.key
    outdated = (
        [name for name in digests if manifest.sha256.get(name) != digests[name]]
        if is_current
        else manifest.names
    )
    _remove(folder, folder.rglob(f".*{PARTIAL}"))
    _remove(folder, (folder / name for name in outdated if manifest.wrote(folder, name)))

    kept = manifest if is_current else Manifest()
    manifest = replace(
        planned,
        files=dict(
            sorted((kept.files | {path: sorted(bundle.files) for path, bundle in bundles.items()}).items())
        ),
        sha256=dict(sorted((kept.sha256 | digests).items())),
        summary=dict(
            sorted((kept.summary | {path: bundle.summary for path, bundle in bundles.items()}).items())
        ),
        cache=sorted({*kept.cache, *planned.cache, *(path.stem for path in bundle_paths)}),
    )
    write_atomically(folder / MANIFEST, manifest.to_bytes(without="settings"))
    # The rule's own outputs come last, so that they stand for all the rest.
    for name in sorted(files, key=lambda name: (folder / name in outputs, folder / name == outputs[0])):
        write_if_different(folder / name, files[name])
    os.utime(request, LONG_AGO)

    for path in outputs:
        if path.relative_to(folder).as_posix() not in files:
            reasons = " ".join(bundle.summary for bundle in bundles.values() if not bundle.files)
            raise InputError(
                f"This experiment does not make {path}. {reasons or 'Its report does not need it.'}"
            )


def _remove(folder: Path, paths: Iterable[Path]) -> None:
    """Remove these files, and the subfolders that this leaves empty."""
    for path in list(paths):
        remove(path)
        with suppress(OSError):  # the folder is not empty
            for parent in path.relative_to(folder).parents[:-1]:
                (folder / parent).rmdir()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--request", type=Path)
    parser.add_argument("--bundles", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, nargs="+")
    arguments = parser.parse_args()
    with job_errors():
        publish(arguments.request, arguments.bundles, arguments.output)
