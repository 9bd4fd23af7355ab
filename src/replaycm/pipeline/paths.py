"""Where a run keeps its files."""

import fcntl
import os
import sys
from pathlib import Path

RESULTS = Path("results")
CACHE = RESULTS / "cache"
SPLITS = RESULTS / ".splits"
# What planning writes: recipes, and lists such as a shard's recordings. Every run writes them again.
PLAN = Path(".snakemake/replaycm")


def recipe_path(key: str) -> Path:
    return PLAN / "recipes" / f"{key}.json"


def planned_input(folder: Path, key: str) -> Path:
    """Alone in a folder: Snakemake lists a folder once, and would miss a file that planning adds later."""
    return PLAN / folder / key / f"{key}.json"


def lock(path: Path, *, waiting_message: str = "") -> int:
    """Hold a lock until the descriptor is closed or the process dies, so that a kill leaves none behind."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        if waiting_message:
            print(waiting_message, file=sys.stderr)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    except OSError:
        pass  # Some cluster file systems have no locks. Writes are atomic there too.
    return descriptor


def lock_cache() -> int:
    return lock(CACHE / ".lock", waiting_message=f"Waiting for another run that is using {CACHE} to end.")
