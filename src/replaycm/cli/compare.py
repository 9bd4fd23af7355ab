"""`replaycm compare`: two experiments side by side, from the files that each one published."""

import csv
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml

from replaycm.corpus.scores import align_scores, read_scores
from replaycm.metrics.curves import Curve
from replaycm.metrics.intervals import Bootstrap
from replaycm.pipeline.manifest import SETTINGS
from replaycm.pipeline.paths import RESULTS
from replaycm.results.finished import BACKWARDS_EER
from replaycm.support.errors import InputError
from replaycm.support.spreadsheet import uncelled


class Trial(NamedTuple):
    label: str
    speaker: str


class Published:
    """One experiment's folder. `trials` holds the labelled ones, by subset and utterance."""

    def __init__(self, name: str) -> None:
        places = [Path(name), RESULTS / name] if "/" in name else [RESULTS / name, Path(name)]
        self.folder = next((place for place in places if (place / "eer.csv").is_file()), places[0])
        if not (self.folder / "eer.csv").is_file():
            known = ", ".join(sorted(path.parent.name for path in RESULTS.glob("*/eer.csv"))) or "none"
            raise InputError(
                f"{self.folder} holds no finished experiment. Give the folder of one, or a name under "
                f"./{RESULTS}, which has {known}."
            )
        try:
            selected = next(row for row in self._rows("eer.csv") if row["selected"] == "True")
            self.selected, self.synthetic = selected["system"], "synthetic" in selected
            self.trials: dict[str, dict[str, Trial]] = {"dev": {}, "eval": {}}
            for row in self._rows("inputs.csv"):
                if row["label"] and row["subset"] in self.trials:
                    self.trials[row["subset"]][uncelled(row["utterance"])] = Trial(
                        row["label"], row["speaker"]
                    )
            self.settings = dict(_flattened(dict(yaml.safe_load((self.folder / SETTINGS).read_bytes()))))
        except (FileNotFoundError, StopIteration, KeyError, TypeError, ValueError, csv.Error, yaml.YAMLError):
            raise InputError(
                f"{self.folder}: eer.csv, inputs.csv or {SETTINGS} is missing or was changed. Delete the "
                "folder and run that experiment again: it is restored from the cache."
            ) from None

    def _rows(self, name: str) -> Iterator[dict[str, str]]:
        with (self.folder / name).open(encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)

    def systems(self, subset: str) -> set[str]:
        return {path.parent.name for path in self.folder.glob(f"scores/*/{subset}.txt")}

    def scores(self, system: str, subset: str, ids: list[str]) -> np.ndarray:
        path = self.folder / "scores" / system / f"{subset}.txt"
        if not path.is_file():
            raise InputError(f"{path} is missing. Run that experiment again: it is restored from the cache.")
        return align_scores(read_scores(path), ids, source=path)


def _flattened(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _introduction(a: Published, b: Published) -> list[str]:
    lines = [
        f"{letter}: {one.folder}{' (synthetic demo data)' * one.synthetic}; selected: {one.selected}"
        for letter, one in (("A", a), ("B", b))
    ]
    return lines + [
        f"{key}: {value} in A, {b.settings[key]} in B"
        for key, value in a.settings.items()
        if key != "experiment" and b.settings.get(key, value) != value
    ]


def _shared_trials(a: Published, b: Published, subset: str) -> list[str]:
    ours, theirs = a.trials[subset], b.trials[subset]
    ids = sorted(ours.keys() & theirs.keys())
    if disputed := [name for name in ids if ours[name].label != theirs[name].label]:
        raise InputError(
            f"The labels differ for {len(disputed):,} of the {subset} trials: {disputed[0]} is "
            f"{ours[disputed[0]].label} in {a.folder} and {theirs[disputed[0]].label} in {b.folder}. "
            "Run both experiments with the same labels."
        )
    return ids


def _comparison(a: Published, b: Published, subset: str, ids: list[str]) -> list[str]:
    trials = [a.trials[subset][name] for name in ids]
    speakers = [
        trial.speaker or b.trials[subset][name].speaker for name, trial in zip(ids, trials, strict=True)
    ]
    bootstrap = Bootstrap(np.array([trial.label == "genuine" for trial in trials]), speakers)
    pairs = {"selected": (a.selected, b.selected)}
    pairs |= {system: (system, system) for system in sorted(a.systems(subset) & b.systems(subset))}
    scores = [
        one.scores(system, subset, ids)
        for pair in pairs.values()
        for one, system in zip((a, b), pair, strict=True)
    ]
    eers = 100 * bootstrap.eers(scores)
    width = max(map(len, pairs))
    lines = [
        f"{subset}: {len(ids):,} trials, paired bootstrap over {bootstrap.unit}"
        + " (both were tuned on these trials)" * (subset == "dev"),
        f"{'EER in percent':{width}}{'A':>8}{'B':>8}{'B - A':>8}  {'95% interval':>16}",
    ]
    for name, first, second in zip(pairs, eers[::2], eers[1::2], strict=True):
        change, low, high = bootstrap.difference(second, first)
        finding = "B is better" if high < 0 else "A is better" if low > 0 else "no clear difference"
        figures = f"{first[0]:8.2f}{second[0]:8.2f}{change:+8.2f}  {low:+6.2f} to {high:+6.2f}"
        lines.append(f"{name:{width}}{figures}  {finding}")
    backwards = 100 * Curve.of(np.array(scores), bootstrap.genuine).nearest_eer() > BACKWARDS_EER
    lines += (
        f"Note: in {letter}, {name} ranks the classes backwards, which its EER of at most 50% hides."
        for (name, letter), is_backwards in zip(product(pairs, "AB"), backwards, strict=True)
        if is_backwards
    )
    return lines


def main(first: str, second: str) -> None:
    a, b = Published(first), Published(second)
    lines, compared = _introduction(a, b), False
    for subset in ("eval", "dev"):
        ids = _shared_trials(a, b, subset)
        measurable = len({a.trials[subset][name].label for name in ids}) == 2
        only_a, only_b = (len(one.trials[subset]) - len(ids) for one in (a, b))
        if only_a or only_b:
            consequence = f"Only the {len(ids):,} in both are compared" if measurable else "It is left out"
            lines += [
                "",
                f"Note: the labelled trials of {subset} differ: {only_a:,} are only in A and {only_b:,} only "
                f"in B. {consequence}.",
            ]
        if measurable:
            lines += ["", *_comparison(a, b, subset, ids)]
            compared = True
    if not compared:
        raise InputError(
            f"{a.folder} and {b.folder} share no dev or eval trials of both classes, so nothing can be "
            "paired. Compare experiments on the same corpus."
        )
    print("\n".join(lines))
