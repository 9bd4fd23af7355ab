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
        return np.array(self.labels) != ""

    @cached_property
    def genuine(self) -> np.ndarray:
        """For each labelled trial."""
        return np.array(self.labels)[self.labelled] == "genuine"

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
        scores, genuine, optimal = self.output(system)
        return Output(scores[labelled], genuine[labelled], None if optimal is None else optimal[labelled])

    def score_file(self, system: System) -> bytes:
        """`utterance score` lines, at full precision."""
        return "".join(map("{} {!r}\n".format, self.trials.ids, self.output(system).scores.tolist())).encode()
