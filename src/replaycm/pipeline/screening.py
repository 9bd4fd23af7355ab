"""Stopping a run, before any feature is extracted, on what the check stage found in the audio."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from replaycm.corpus.utterances import SUBSETS
from replaycm.pipeline.cache import Job
from replaycm.pipeline.model_sizes import supported_components, too_few_frames
from replaycm.support.errors import InputError, refuse


def screen(job: Job, columns: Mapping[str, list[str]]) -> list[str]:
    """Raise for every offender at once, or return notices."""
    shards = job.records("checks")
    subsets = np.array(columns["subset"])
    rows = np.concatenate([np.flatnonzero(subsets == subset) for subset in SUBSETS])
    lengths, digests = (
        np.concatenate([shard.arrays[name] for shard in shards]) for name in ("lengths", "digests")
    )

    offenders = [fault for shard in shards for fault in shard.meta["faults"]]
    for path, shard in zip(job.inputs["checks"], shards, strict=True):
        if shard.meta["faults"]:  # a cure such as chmod changes neither size nor time, so look again next run
            Path(path).unlink()
    copies, first = [], dict[int, int]()
    for row, digest in zip(rows.tolist(), digests.tolist(), strict=True):
        original = first.setdefault(digest, row)
        if digest and subsets[original] != subsets[row]:
            copies.append(
                f"{columns['path'][row]}: the same recording is in two subsets, {subsets[row]} and "
                f"{subsets[original]} ({columns['path'][original]}); keep it in one"
            )
    # An official corpus is what it is: its users cannot mend it and still compare their figures.
    if job.params["about"]["kind"] == "table":
        offenders, copies = offenders + copies, []
    refuse(
        offenders,
        f"{len(offenders):,} of {len(rows):,} recordings cannot be used",
        "mend them or remove their rows",
    )

    labels = np.array(columns["label"])[rows]
    classes = [lengths[(subsets[rows] == "train") & (labels == label)] for label in ("genuine", "spoof")]
    _require_frames(classes, job.params["smallest_gmms"])
    return [f"{len(copies):,} recordings are copies of one in another subset."] if copies else []


def _require_frames(class_lengths: list[np.ndarray], smallest_gmms: Mapping[str, Any]) -> None:
    faults = []
    for stream, (components, (per_sample, offset)) in smallest_gmms.items():
        frames = min(
            int(np.maximum(1, lengths * per_sample + offset + 1e-9).astype(int).sum())
            for lengths in class_lengths
        )
        if (supported := supported_components(frames)) < components:
            faults.append(too_few_frames(stream, components, supported))
    if faults:
        raise InputError("\n".join(faults))
