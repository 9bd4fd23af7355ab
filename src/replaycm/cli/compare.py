"""`replaycm compare`: experiments and the combinations of studies, each against the first."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, product
from string import ascii_uppercase
from typing import Any

from replaycm.models.base import model_kinds
from replaycm.pipeline.saved import SavedExperiment, load_experiment
from replaycm.results.comparison import Difference, Pairing, ScoredRun
from replaycm.results.published import SELECTED
from replaycm.results.study.runs import RunKey, by_combination, described, size_text
from replaycm.support.errors import InputError, errors_in

BACKWARDS = "ranks the classes backwards, which its EER of at most 50% hides"
TRAINING_SEED = re.compile(rf"((features\..+\.)?({'|'.join(model_kinds())})\.)?seed")
NO_SETTINGS = ("experiment", "seed", "fold", "folds")  # the list of sides says these


@dataclass(frozen=True)
class Side:
    letter: str
    title: str
    settings: dict[str, Any]  # by dotted name
    runs: list[ScoredRun]

    @property
    def folds(self) -> int:
        return len({run.key.fold for run in self.runs})


def _sides(name: str, letters: Iterator[str], is_wanted: Callable[[str, str], bool]) -> Iterator[Side]:
    saved = load_experiment(name)
    if isinstance(saved, SavedExperiment):
        opened: Any = [(RunKey({}, saved.settings.get("seed", 0), saved.settings.get("fold") or 0), saved)]
    else:
        opened = saved
    scored = (
        (key, (ScoredRun.of(key, one.published, is_wanted), one.settings, "synthetic" in one.published.eer))
        for key, one in opened
    )
    for group in by_combination(scored):
        runs, (first, settings, is_synthetic) = [run for run, _, _ in group], group[0]
        title = " ".join(filter(None, [str(saved.published.place), described(first.key.values)]))
        title += " (synthetic demo data)" * is_synthetic
        size = size_text(1, len({run.key.seed for run in runs}), len({run.key.fold for run in runs}))
        title += f"; {size}" if len(runs) > 1 else f"; selected: {first.selected}"
        own = {} if len(runs) > 1 else {key: settings.get(key) for key in ("seed", "fold") if key in settings}
        shown = {key: value for key, value in settings.items() if key not in NO_SETTINGS}
        yield Side(next(letters), title, dict(_flattened(shown | own)), runs)


def _flattened(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _differing(sides: list[Side]) -> dict[str, dict[str, Any]]:
    """Each side's value of the settings that differ, apart from those of a stream or test set it lacks."""

    def applies(key: str, side: Side) -> bool:
        if key.startswith("tests.") and not key.endswith(".corpus"):
            return f"tests.{key.split('.')[1]}.corpus" in side.settings
        own = (f"features.{name}." for name in side.settings.get("streams", ()))
        return not key.startswith("features.") or key.startswith(tuple(own))

    differing = {}
    for key in dict.fromkeys(key for side in sides for key in side.settings):
        values = {side.letter: side.settings.get(key) for side in sides if applies(key, side)}
        if len(set(map(str, values.values()))) > 1:
            differing[key] = values
    return differing


def _introduction(sides: list[Side]) -> Iterator[str]:
    yield from (f"{side.letter}: {side.title}" for side in sides)
    for key, values in _differing(sides).items():
        said = (f"{'unset' if value is None else value} in {letter}" for letter, value in values.items())
        yield f"{key}: {', '.join(said)}"


def _method(a: Side, b: Side, pairing: Pairing) -> str:
    if pairing.folds > 1:
        return f"paired by fold, with the spread of the {pairing.folds} folds"
    sampling, single = (
        f"paired bootstrap over {pairing.unit}",
        [side for side in (a, b) if len(side.runs) == 1],
    )
    if len(single) == 2:
        return sampling
    borrowed = "".join(f", taken to hold for {side.letter} too" for side in single)
    return f"{sampling}, with the spread of the seeds{borrowed}"


def _finding(a: Side, b: Side, difference: Difference) -> str:
    if difference.low <= 0 <= difference.high:
        return "no clear difference"
    verdict = f"{b.letter if difference.high < 0 else a.letter} is better"
    if difference.has_training_noise:
        return verdict
    if (differing := _differing([a, b])) and all(map(TRAINING_SEED.fullmatch, differing)):
        return "only a seed differs, so this is training noise"
    return f"{verdict}, leaving training noise out"


def _table(a: Side, b: Side, pairing: Pairing, *, changes_only: bool) -> Iterator[str]:
    differences = {
        name: one
        for name, one in pairing.differences().items()
        if name == SELECTED or not changes_only or one.low != one.high
    }
    if not differences:
        raise InputError(
            f"--system: {a.letter} and {b.letter} share no score file of that name. Give one in their scores "
            "folders, such as raw-mfs."
        )
    width = max(14, *map(len, differences))
    tuned = " (both were tuned on these trials)" * (pairing.subset == "dev")
    yield f"{pairing.subset}: {pairing.trials:,} trials, {_method(a, b, pairing)}{tuned}"
    yield f"{'EER in percent':{width}}{a.letter:>8}{b.letter:>8}{f'{b.letter} - A':>8}  {'95% interval':>16}"
    for name, one in differences.items():
        figures = f"{one.first:8.2f}{one.second:8.2f}{one.change:+8.2f}  {one.low:+6.2f} to {one.high:+6.2f}"
        yield f"{name:{width}}{figures}  {_finding(a, b, one)}"
    for name, one in differences.items():
        for side in (side for side, is_backwards in zip((a, b), one.backwards, strict=True) if is_backwards):
            yield f"Note: in {side.letter}, {name} {BACKWARDS}."


def _pairings(a: Side, b: Side) -> list[Pairing]:
    if a.folds != b.folds:
        raise InputError(
            f"They have {a.folds} and {b.folds} folds, so their trials cannot be paired. Give both the same "
            "folds."
        )
    shared = [name for name in a.runs[0].trials if all(name in run.trials for run in (*a.runs, *b.runs))]
    return [
        Pairing(a.runs, b.runs, name)
        for name in sorted(shared, key=lambda name: (name != "eval", name == "dev"))
    ]


def _comparison(a: Side, b: Side, pairings: list[Pairing], *, changes_only: bool) -> Iterator[str]:
    for pairing in pairings:
        if any(pairing.unpaired):
            rest = (
                f"Only the {pairing.trials:,} in both are compared"
                if pairing.is_measurable
                else "It is left out"
            )
            yield (
                f"\nNote: the labelled trials of {pairing.subset} differ: {pairing.unpaired[0]:,} are only "
                f"in {a.letter} and {pairing.unpaired[1]:,} only in {b.letter}. {rest}."
            )
        if pairing.is_measurable:
            yield from ("", *_table(a, b, pairing, changes_only=changes_only))


def _cautions(sides: list[Side]) -> Iterator[str]:
    if len(sides[0].runs) == 1 and any(len(side.runs) == 1 for side in sides[1:]):
        yield (
            "Note: between single runs, the intervals leave training noise out, and another seed alone can "
            "look better. To include it, run each with seeds=5 or folds=5."
        )
    if len(sides) > 2:
        yield "Note: of many comparisons between equals, about one in twenty looks clear by chance."


def main(names: list[str], systems: list[str] | None = None) -> None:
    letters = ("".join(word) for length in count(1) for word in product(ascii_uppercase, repeat=length))
    sides = [
        side
        for name in names
        for side in _sides(name, letters, lambda system, _: not systems or system in systems)
    ]
    if len(sides) < 2:
        raise InputError(f"{names[0]} has nothing to be compared with. Name another experiment or study.")
    first, lines, is_compared = sides[0], list(_introduction(sides)), False
    for side in sides[1:]:
        with errors_in(f"{first.title.partition(';')[0]} and {side.title.partition(';')[0]}"):
            pairings = _pairings(first, side)
        lines += _comparison(first, side, pairings, changes_only=len(sides) > 2 and not systems)
        is_compared |= any(pairing.is_measurable for pairing in pairings)
    if not is_compared:
        raise InputError(
            "They share no dev or eval trials of both classes, so nothing can be paired. Compare experiments "
            "with the same corpus and split."
        )
    print("\n".join([*lines, "", *_cautions(sides)]).rstrip())
