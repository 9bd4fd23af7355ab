"""What a detector says about a recording, and about a window of one."""

from typing import NamedTuple, Self


class _Unpacked(NamedTuple):
    score: float  # a log-likelihood ratio
    decision: str  # "genuine", "spoof" or "unsure"
    streams: dict[str, float]  # each stream's raw score
    feature: str | None  # for DLFS, the stream that supplied the score


class Verdict(_Unpacked):
    """It unpacks into four values. Beside them, `reason` explains `unsure`, or names a replayed stretch."""

    reason: str | None = None

    def because(self, reason: str | None) -> Self:
        self.reason = reason
        return self


class Window(NamedTuple):
    start: float  # in seconds, as is the next
    end: float
    verdict: Verdict | None  # None for a pause
