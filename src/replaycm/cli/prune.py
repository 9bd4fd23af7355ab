"""`replaycm prune`: remove the cache entries that no experiment uses."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from replaycm.pipeline.keys.code_identity import KEY_LENGTH
from replaycm.pipeline.paths import CACHE, PLAN, RESULTS, lock_cache
from replaycm.pipeline.publishing.manifest import MANIFEST, PLANNED, Manifest
from replaycm.support.atomic import CHECKPOINT, PARTIAL, remove
from replaycm.support.errors import InputError

ENTRY = re.compile(rf"\.?([0-9a-f]{{{KEY_LENGTH}}})(\.h5|\.json|\.log|\{CHECKPOINT})?(\.[0-9a-f]+{PARTIAL})?")


def main(dry_run: bool) -> None:
    if not CACHE.is_dir():
        raise InputError(f"There is no {CACHE} here. Run this in the folder where the workflow ran.")
    lock_cache()
    manifests = (Manifest.read(folder / name) for folder in RESULTS.iterdir() for name in (MANIFEST, PLANNED))
    used = {key for manifest in manifests for key in manifest.cache}
    unused = [path for folder in (CACHE, PLAN) if folder.is_dir() for path in _unused(folder, used)]
    if not unused:
        print("Nothing to prune: every cache entry belongs to an experiment.")
        return
    entries, sizes = Counter[str](), Counter[str]()
    for path in unused:
        group = path.parent.as_posix()
        entries[group] += 1
        sizes[group] += sum(
            item.lstat().st_size for item in [path, *([] if path.is_symlink() else path.rglob("*"))]
        )
    for group in sorted(entries):
        print(f"{sizes[group] / 1e6:10.1f} MB {entries[group]:6} files  {group}")
    print(f"{'Would free' if dry_run else 'Freeing'} {sizes.total() / 1e6:,.1f} MB.", flush=True)
    if not dry_run:
        for path in unused:
            remove(path)


def _unused(folder: Path, used: set[str]) -> Iterator[Path]:
    """Only names that the workflow gives are considered, and links are not followed."""
    for path in sorted(folder.iterdir()):
        entry = ENTRY.fullmatch(path.name)
        if entry and (entry[3] or entry[1] not in used):
            yield path
        elif not entry and path.is_dir() and not path.is_symlink():
            yield from _unused(path, used)
