"""One verdict on a long recording, from those on its windows.

An average would hide a replayed stretch, and the worst of many windows would condemn any long recording. So
the evidence of neighbouring windows is summed, as in Page's CUSUM test, against a bar that grows with their
number.
"""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from replaycm.detector.verdicts import Verdict, Window

# Sums of independent log-likelihood ratios pass ln(windows / this) in at most this share of live recordings.
# The limit below makes it much rarer.
FALSE_STRETCH_RATE = 0.1
MOST_OF_A_WINDOW = 0.4  # as a share of that bar: one odd utterance can span two windows, so it takes three
# In nats. On a new device replays lie nearer to the threshold than on dev, so a rejection counts in itself.
REJECTION = 0.5
UNFAMILIAR = 2.0
DIN_SHARE = 0.5  # of the power of the typical window of speech
# Short replays between live turns make no stretch. They show in the count: more windows are rejected than
# even a hard device would explain, by so many standard deviations.
HARD_DEVICE_MISSES, COUNT_DEVIATIONS, FEWEST_REJECTED = 0.15, 2.5, 3


class Spoken(NamedTuple):
    """A window that is no pause."""

    start: float
    end: float
    verdict: Verdict


def without_pauses(heard: Sequence[tuple[Window, float]]) -> list[Spoken]:
    """From each window and its power. A pause as loud as the speech may be a buried replay, and is kept."""
    spoken = [Spoken(start, end, verdict) for (start, end, verdict), _ in heard if verdict]
    if not spoken:
        return []
    least = DIN_SHARE * statistics.median(power for window, power in heard if window.verdict)
    din = _median(spoken)._replace(decision="unsure")
    din.because("It holds noise or music as loud as the speech, which could hide a replay. Listen to it.")
    return [
        Spoken(start, end, verdict or din)
        for (start, end, verdict), power in heard
        if verdict or power >= least
    ]


def overall(windows: Sequence[Spoken], threshold: float, neutral: float) -> Verdict:
    """That of the median window, of the unfamiliar ones if they are most, unless a stretch objects."""
    unsure = [window for window in windows if window.verdict.decision == "unsure"]
    sure = [window for window in windows if window.verdict.decision != "unsure"]
    typical = _median(unsure if len(unsure) > len(sure) else sure)
    return (objection(windows, threshold, neutral) if typical.decision == "genuine" else None) or typical


def objection(windows: Sequence[Spoken], threshold: float, neutral: float) -> Verdict | None:
    """The verdict on what is clearly replayed, or else on a stretch that is unfamiliar throughout.

    `neutral` is the score that favours neither class. A threshold below it gives one short recording the
    benefit of the doubt, which several in a row do not get.
    """

    def rejected_in(some: Sequence[Spoken]) -> list[Spoken]:
        return [window for window in some if window.verdict.score <= threshold]

    stretch = _clear_stretch(windows, [_evidence(window.verdict, neutral) for window in windows])
    rejected, finding = rejected_in(stretch), "sounds replayed."
    if not rejected and _are_too_many(len(everywhere := rejected_in(windows)), len(windows)):
        stretch = rejected = everywhere
        finding = f"has {len(rejected)} windows that sound replayed."
    if rejected:
        verdict = _median(rejected)
        if verdict.reason:
            finding += f" {verdict.reason}"
        return _placed(verdict, stretch, finding)
    # An unfamiliar replay may score well, as upsampled ones do.
    unfamiliar = [UNFAMILIAR if one.verdict.decision == "unsure" else -math.inf for one in windows]
    if stretch := _clear_stretch(windows, unfamiliar):
        verdict = _median([window for window in stretch if window.verdict.decision == "unsure"])
        return _placed(verdict, stretch, f"cannot be judged. {verdict.reason}")
    return None


def _evidence(verdict: Verdict, neutral: float) -> float:
    """For a replay, in nats. An unfamiliar window cannot speak against one."""
    if (shortfall := neutral - verdict.score) >= 0:
        return shortfall + REJECTION
    return 0 if verdict.decision == "unsure" else shortfall


def _are_too_many(rejected: int, windows: int) -> bool:
    expected = HARD_DEVICE_MISSES * windows
    deviation = math.sqrt(expected * (1 - HARD_DEVICE_MISSES))
    return rejected >= max(FEWEST_REJECTED, expected + COUNT_DEVIATIONS * deviation)


def _clear_stretch(windows: Sequence[Spoken], evidence: Sequence[float]) -> Sequence[Spoken]:
    """The run of windows with the largest sum of evidence, or none if chance could give that sum."""
    bar = math.log(max(1, len(windows)) / FALSE_STRETCH_RATE)
    best, span, total, first = bar, slice(0), 0.0, 0
    for place, amount in enumerate(evidence):
        if total <= 0:
            total, first = 0.0, place
        total += math.copysign(min(abs(amount), MOST_OF_A_WINDOW * bar), amount)
        if total > best:
            best, span = total, slice(first, place + 1)
    return windows[span]


def _median(windows: Sequence[Spoken]) -> Verdict:
    """Of an even number, the lower."""
    verdicts = sorted((window.verdict for window in windows), key=lambda verdict: verdict.score)
    return verdicts[(len(verdicts) - 1) // 2]


def _placed(verdict: Verdict, stretch: Sequence[Spoken], finding: str) -> Verdict:
    place = f"The stretch from {stretch[0].start:.0f} to {stretch[-1].end:.0f} s"
    return Verdict(*verdict).because(f"{place} {finding}")
