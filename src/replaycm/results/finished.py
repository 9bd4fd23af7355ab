"""A finished experiment: all that its tables and its report are made from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from replaycm.fusion.streams import FittedStream
from replaycm.fusion.systems import FittedSystems, Output
from replaycm.results.corpus_table import CorpusTable
from replaycm.results.measurement import Measurement
from replaycm.results.trials import Trials

Row = dict[str, Any]
OWN_SUBSETS = ("dev", "eval")
BACKWARDS_EER = 60  # percent: chance alone seldom puts a useless system's nearest-point EER this high


@dataclass(frozen=True)
class FinishedExperiment:
    """`measurements` go by subset: dev, eval if there is one, then each further test set."""

    corpus: CorpusTable
    corpus_notices: list[str]
    streams: dict[str, FittedStream]
    fitted: FittedSystems
    measurements: dict[str, Measurement]

    @property
    def measurable(self) -> list[str]:
        """Those of dev and eval that have labelled trials of both classes."""
        own = (subset for subset in self.measurements if subset in OWN_SUBSETS)
        return [subset for subset in own if self.trials(subset).has_both_classes]

    @property
    def further_tests(self) -> list[str]:
        """The other corpora and the stress conditions."""
        return [subset for subset in self.measurements if subset not in OWN_SUBSETS]

    def trials(self, subset: str) -> Trials:
        return self.measurements[subset].scored.trials

    def figures(self, system: str, subset: str) -> Row:
        return {"system": system, "subset": subset, **self.measurements[subset].figures.get(system, {})}

    def labelled_output(self, system: str, subset: str) -> Output:
        return self.measurements[subset].scored.labelled_output(self.fitted.systems[system])

    def llrs(self, subset: str) -> np.ndarray:
        """The detector's scores of the labelled trials."""
        return self.fitted.calibration(self.labelled_output(self.fitted.selected, subset).scores)

    def accepted(self, subset: str) -> np.ndarray:
        """Which labelled trials lie above the detector's threshold."""
        return self.llrs(subset) > self.fitted.threshold

    def notices(self) -> list[str]:
        notices = list(self.corpus_notices)
        for name, stream in self.streams.items():
            if sizes := ", ".join(map(str, stream.model_size.left_out)):
                notices.append(
                    f"{name}: train has too few frames for {sizes} components, which were left out."
                )
        backwards: list[str] = []
        for subset in self.measurements:
            if not self.trials(subset).labelled.any():
                notices.append(f"{subset} has no labels, so it has scores and no EER.")
            watched = [
                self.fitted.selected,
                *(self.fitted.ranked_on_dev("raw") if subset in OWN_SUBSETS else ()),
            ]
            eers = {name: self.figures(name, subset).get("eer_nearest", 0) for name in watched}
            backwards += (f"{name} on {subset}" for name, eer in eers.items() if eer > BACKWARDS_EER)
        if backwards:
            notices.append(
                "These rank the classes backwards, which an EER of at most 50% hides: "
                f"{', '.join(backwards)}. Either the labels are swapped, or the system fails there."
            )
        return notices
