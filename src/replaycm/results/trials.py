"""The trials of dev or of a test set, with their scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from replaycm.fusion.systems import Output, StreamScores, System


@dataclass(frozen=True)
class Trials:
    """A label is `genuine`, `spoof` or, where it is unknown, empty; so is an unknown speaker."""

    subset: str
    ids: list[str]
    labels: list[str]
    speakers: list[str]

    @cached_property
    def labelled(self) -> np.ndarray:
        return np.array(self.labels, dtype=object) != ""

    @cached_property
    def genuine(self) -> np.ndarray:
        """For each labelled trial."""
        return np.array(self.labels, dtype=object)[self.labelled] == "genuine"

    @property
    def has_both_classes(self) -> bool:
        return 0 < self.genuine.sum() < len(self.genuine)


@dataclass(frozen=True)
class ScoredTrials:
    trials: Trials
    streams: dict[str, StreamScores]
    cross_fitted: dict[str, np.ndarray]  # on dev, the scores of the logistic systems

    def output(self, system: System) -> Output:
        if system.name in self.cross_fitted:
            return system.labelled(self.cross_fitted[system.name])
        return system.apply(self.streams)

    def labelled_output(self, system: System) -> Output:
        labelled = self.trials.labelled
        if labelled.all():
            return self.output(system)
        scores, genuine, optimal = self.output(system)
        return Output(scores[labelled], genuine[labelled], None if optimal is None else optimal[labelled])

    def score_file(self, system: System) -> bytes:
        """`utterance score` lines, at full precision."""
        words = [""] * (4 * len(self.trials.ids))
        words[0::4], words[2::4] = self.trials.ids, shortest_texts(self.output(system).scores)
        words[1::4], words[3::4] = ([gap] * len(self.trials.ids) for gap in " \n")
        return "".join(words).encode()


def shortest_texts(numbers: np.ndarray) -> list[str]:
    """Each number's `repr`, in a fifth of the time."""
    from pydantic_core import to_json

    values = numbers.tolist()
    texts = to_json(values).decode()[1:-1].split(",") if values else []
    # Outside this range, JSON writes exponents and NaN in another way.
    for place in np.flatnonzero(~((np.abs(numbers) > 1e-3) & (np.abs(numbers) < 1e9))).tolist():
        texts[place] = repr(values[place])
    return texts
