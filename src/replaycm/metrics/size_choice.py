"""The record of choosing a model's or a cohort's size by dev EER."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class SizeChoice:
    """The size that dev chose, and the dev EER of each that it could choose from."""

    chosen: int | None = None  # None for a model that has no sizes
    eers: list[tuple[int, float]] = field(default_factory=list)
    left_out: list[int] = field(default_factory=list)  # too large for train
