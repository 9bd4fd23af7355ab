"""How much each pass of training reads, and how boldly it moves.

Early iterations move the components far, so a sample of the frames steers them as well as all would. Each
draws a fresh one, which also keeps a component from clinging to the frames that it was estimated from.
"""

from typing import NamedTuple

import numpy as np

K_MEANS_PASSES = 6  # one reaches the same likelihood, but costs LFS several points of EER
K_MEANS_FRAMES = 40_000
SAMPLED_ITERATIONS = 19
FIRST_SHARE, LAST_SHARE = 0.05, 0.3  # of the frames, in the first and the last of those
SMALLEST_SAMPLE, SAMPLE_A_COMPONENT = 8192, 16  # frames
SETTLING_ITERATIONS = 2  # the last sampled ones are plain


class Step(NamedTuple):
    """One iteration. The defaults are plain EM."""

    share: float = 1  # of the frames
    sharpness: float = 1  # the power of the posteriors: softer ones lead out of poor optima
    overshoot: float = 0  # how much further than EM's update to go, as a share of it


class Schedule(NamedTuple):
    k_means: list[float]  # each pass's share of the frames
    steps: list[Step]


def plan(iterations: int, frames: int, components: int) -> Schedule:
    """The last iteration, and any after the sampled ones, is plain EM on all frames."""

    def enough(share: float) -> float:
        share = max(share, max(SMALLEST_SAMPLE, SAMPLE_A_COMPONENT * components) / frames)
        return share if share < 0.5 else 1  # past a half, sampling saves too little

    growing = np.geomspace(LAST_SHARE, FIRST_SHARE, min(iterations - 1, SAMPLED_ITERATIONS))[::-1]
    shares = [share for share in map(enough, growing) if share < 1]
    bold = [Step(share, sharpness=0.75, overshoot=0.5) for share in shares[:-SETTLING_ITERATIONS]]
    steps = bold + [Step(share) for share in shares[len(bold) :]] + [Step()] * (iterations - len(shares))
    return Schedule([shares[0] if bold else enough(K_MEANS_FRAMES / frames)] * K_MEANS_PASSES, steps)
