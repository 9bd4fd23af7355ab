"""The deepest gap at the top of dev's band. Without a band edge, a deeper one in other audio is filled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from replaycm.audio.cues import Audit
from replaycm.audio.preparation import Preparation
from replaycm.audio.resampling_gap import max_gap_depth


@dataclass(frozen=True)
class ResamplingGap:
    max_depth: float | None


def run(dev_audits: Iterator[Audit]) -> ResamplingGap:
    return ResamplingGap(
        max_gap_depth(np.concatenate([audit.spectra for audit in dev_audits]).astype(np.float32))
    )


def with_gap(preparation: Preparation, gap: ResamplingGap | None) -> Preparation:
    return replace(preparation, max_gap_depth=gap.max_depth) if gap else preparation
