"""Whether the disk has room for the jobs that are about to run."""

import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from replaycm.pipeline.keys.jobs import Jobs
from replaycm.pipeline.paths import RESULTS
from replaycm.pipeline.scratch import SCRATCH

DOUBT = 0.1  # an estimate may be this much too high, and a run that fits must not be refused


class Demand(NamedTuple):
    """On one file system, in bytes."""

    folder: Path
    needed: float
    free: int

    @property
    def is_too_much(self) -> bool:
        return self.needed > (1 + DOUBT) * self.free

    def __str__(self) -> str:
        needed, free = _amount(self.needed), _amount(self.free)
        return f"about {needed} of disk space in {self.folder}, which has {free} free"


def demands(jobs: Jobs, outputs: Iterable[str], at_once: int) -> list[Demand]:
    """Of the jobs that write these files. Links may spread `results` over several file systems."""
    needed, scratch = Counter[Path](), []
    for path in outputs:
        if sizes := jobs.sizes(path):
            needed[Path(path).parent] += 0 if Path(path).exists() else round(sizes.kept)
            needed[RESULTS] += round(sizes.published)
            scratch += [sizes.scratch] if sizes.scratch else []
    if scratch:  # the largest job, beside average ones
        needed[SCRATCH] = round(max(scratch) + (min(at_once, len(scratch)) - 1) * sum(scratch) / len(scratch))
    found: dict[int, Demand] = {}
    for folder, size in sorted(needed.items()):
        place = next(one for one in (folder, *folder.parents) if one.exists())
        free = shutil.disk_usage(place).free
        earlier = found.get(device := place.stat().st_dev, Demand(folder, 0, free))
        found[device] = earlier._replace(needed=earlier.needed + size)
    return [demand for demand in found.values() if demand.needed]


def _amount(size: float) -> str:
    unit, name = next((pair for pair in ((1e12, "TB"), (1e9, "GB")) if size >= pair[0]), (1e6, "MB"))
    return f"{size / unit:.{size < 10 * unit:d}f} {name}"
