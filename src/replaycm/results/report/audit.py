"""Whether the corpus gives the class away by something other than replay."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from replaycm.audio.cues import Cues
from replaycm.metrics.shortcuts import Rule, finding_limit, genuine_shares
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.table import FIGURE, Column, Row, Table

CUE_NAMES = {
    "duration": ("duration", "s"),
    "leading_silence": ("leading silence", "s"),
    "trailing_silence": ("trailing silence", "s"),
    "zero_run": ("longest run of zeros", "ms"),
    "level": ("level", "dBFS"),
    "peak": ("peak level", "dBFS"),
    "clipping": ("clipping", "% of samples"),
}
STORAGE_NAMES = ("source rate", "channels", "codec")
TRIMMABLE = [CUE_NAMES[cue][0] for cue in ("duration", "leading_silence", "trailing_silence", "zero_run")]
MUCH = 0.5  # of the way from chance to the selected system's EER


class Audit(NamedTuple):
    table: Table
    shortcuts: list[Row]  # the table's rows that are findings, strongest first
    limit: float  # the EER in percent that a finding is below
    explains_much: bool


def audit_cues(inputs: ReportInputs) -> Audit | None:
    """Each cue's rule is fitted on the subsets before the one that it is measured on."""
    if inputs.audio is None:
        return None
    earlier = ("train", "dev") if inputs.subset == "eval" else ("train",)
    fitting, testing = inputs.trial_rows(*earlier), inputs.trial_rows(inputs.subset)
    fitted_on, genuine = " and ".join(earlier), inputs.labelled["genuine"]
    limit = 100 * finding_limit(genuine[testing])
    fitted_limit = 100 * finding_limit(genuine[fitting], fitted=True)

    def judged(rule: Rule, values: np.ndarray) -> Row:
        fitted_eer, eer = (100 * rule.eer(values[part], genuine[part]) for part in (fitting, testing))
        finding = "shortcut" if eer < limit else "suspect" if fitted_eer < fitted_limit else "none"
        return {"fitted_eer": fitted_eer, "eer": eer, "finding": finding, "highlight": eer < limit}

    rows = []
    for cue, values in zip(Cues._fields, inputs.audio.cues.T, strict=True):
        rule = Rule.fit(values[fitting], genuine[fitting])
        row: Row = dict(zip(("cue", "unit"), CUE_NAMES[cue], strict=True))
        row |= {
            "genuine_median": float(np.median(values[testing][inputs.genuine])),
            "spoof_median": float(np.median(values[testing][~inputs.genuine])),
            "rule": _described(rule) if np.ptp(values[fitting]) else "constant",
        }
        rows.append(row | judged(rule, values))
    for cue, texts in zip(STORAGE_NAMES, inputs.audio.storages.T, strict=True):
        names, numbers = np.unique(texts, return_inverse=True)
        categories = numbers[inputs.audio.storage]
        shares = genuine_shares(categories, genuine, fitting)
        likeliest = categories[fitting][shares[fitting].argmax()]
        described = str(names[likeliest]) if np.ptp(categories[fitting]) else "constant"
        rows.append({"cue": cue, "rule": described} | judged(Rule(1), shares))
    columns = [
        Column("Cue", "cue"),
        Column(fitted_on.capitalize(), "fitted_eer", FIGURE, "EER of the cue alone"),
        Column(inputs.subset.capitalize(), "eer", FIGURE, "EER of the cue alone"),
        Column("Finding", "finding"),
        Column("Taken as genuine", "rule"),
        Column("Genuine", "genuine_median", "{:z.2f}", f"Median on {inputs.subset}"),
        Column("Spoof", "spoof_median", "{:z.2f}", f"Median on {inputs.subset}"),
        Column("Unit", "unit"),
    ]
    note = (
        f"Measured {'after trimming, ' * inputs.settings['trim']}as the features saw the audio. Each rule "
        f"was set on {fitted_on}. Chance is 50%; with these trials, a shortcut is an EER below {limit:.1f}%. "
        f"A suspect tells the classes apart on {fitted_on}, but not clearly on {inputs.subset}."
    )
    shortcuts = sorted((row for row in rows if row["highlight"]), key=lambda row: row["eer"])
    result = inputs.experiment.figures(inputs.fitted.selected, inputs.subset)["eer"]
    much = any(50 - row["eer"] >= MUCH * (50 - result) for row in shortcuts)
    return Audit(Table("shortcuts", "Shortcut cues", note, columns, rows), shortcuts, limit, much)


def _described(rule: Rule) -> str:
    if rule.centre is None:
        return "higher" if rule.sign > 0 else "lower"
    return f"{'far from' if rule.sign > 0 else 'near'} {rule.centre:.3g}"


def shared_speakers(inputs: ReportInputs) -> dict[tuple[str, str], int]:
    """How many speakers each pair of subsets shares, where both name theirs."""
    speakers = {subset: inputs.values("speaker", subset) for subset in inputs.members}
    known = [subset for subset in speakers if speakers[subset]]
    return {(one, other): len(speakers[one] & speakers[other]) for one, other in combinations(known, 2)}
