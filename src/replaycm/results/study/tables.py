"""A study's tables of mean and deviation, for its page and for LaTeX."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from replaycm.fusion.systems import split_name
from replaycm.results.comparison import Difference
from replaycm.results.finished import OWN_SUBSETS, Row
from replaycm.results.published import SELECTED
from replaycm.results.report.names import short_name
from replaycm.results.report.table import FIGURE, Column, Table
from replaycm.results.study.choice import Choice, choices, is_choosable
from replaycm.results.study.finished import FinishedStudy
from replaycm.results.study.runs import value_text

SPREAD = "{:.2f} ± {:.2f}"


class StudyTables:
    """`differences` has the selected systems of each combination against the first's, where they pair."""

    def __init__(self, study: FinishedStudy, differences: Mapping[int, Difference]) -> None:
        self.study, self._differences = study, differences
        self.subsets = list(dict.fromkeys(["dev", study.held_out or "dev"]))
        self.labels = {name: _labels([one[name] for one in study.combinations]) for name in study.varied}
        counts = [(len(study.seeds), "seeds"), (len(study.folds), "folds")]
        self.repeats = " and ".join(f"{count} {unit}" for count, unit in counts if count > 1)
        self.method = (
            f"EER in percent: the mean and standard deviation over {self.repeats}."
            if self.repeats
            else "EER in percent, of one run each."
        )

    @cached_property
    def streams(self) -> list[str]:
        return [name for name in self.study.runs["system"].unique() if name.startswith("raw-")]

    @cached_property
    def choices(self) -> list[Choice]:
        """For the selected systems, and for each stream on which the settings bear."""
        own = (choice for name in self.streams for choice in choices(self.study, name))
        return [*choices(self.study, SELECTED), *(choice for choice in own if not choice.is_tied)]

    def named(self, combination: int, settings: Sequence[str] | None = None) -> str:
        names = self.study.varied if settings is None else settings
        return ", ".join(f"{name}={self.labels[name][combination]}" for name in names)

    def all(self) -> dict[str, Table]:
        tables = self._settings(), self._choices(), self._test_sets(), self._systems()
        return {table.name: table for table in tables if table.rows}

    def _settings(self) -> Table:
        study, rows = self.study, []
        chosen = {one.combination for one in self.choices if one.system == SELECTED and not one.is_tied}
        for combination in range(len(study.combinations)):
            system, count = study.selections(combination).most_common(1)[0]
            row = self._row(combination, SELECTED) | {"highlight": combination in chosen}
            row["most_selected"] = short_name(system) + f" ({count} of {study.repeats})" * (study.repeats > 1)
            if difference := self._differences.get(combination):
                row |= {key: getattr(difference, key) for key in ("change", "low", "high")}
            rows.append(row)
        against = f"Against the first, on {study.held_out}"
        columns = [
            *self._setting_columns(),
            *self._eer_columns(),
            Column("Difference", "change", "{:+.2f}", against),
            Column("95% interval", "low high", "{:+.2f} to {:+.2f}", against),
            Column("System selected most often" if self.repeats else "System selected", "most_selected"),
        ]
        note = f"{self.method} Each run has the system that it selected on dev."
        if self._differences:
            note += (
                f" The intervals are paired, and cover the draw of the trials and of the {self.repeats}."
                if self.repeats
                else " The intervals are paired, and leave training noise out: set seeds to include it."
            )
        return Table("study_settings", "The selected systems", note, columns, rows)

    def _choices(self) -> Table:
        study, eer, chosen = self.study, f"{self.study.held_out}_eer", "Chosen on dev"
        rows = [
            {
                "system": choice.system,
                **self._cells(choice.combination),
                "folds": f"{choice.by_fold.count(choice.combination)} of {len(study.folds)}"
                * (len(study.folds) > 1),
                **(
                    {f"{eer}_mean": choice.held_out.mean(), f"{eer}_sd": choice.held_out.std()}
                    if len(choice.held_out)
                    else {}
                ),
            }
            for choice in self.choices
            if not choice.is_tied
        ]
        columns = [
            Column("System", "system"),
            *(Column(name, _key(name)) for name in study.varied if not is_choosable(name)),
            self._figure(f"EER on {study.held_out}", eer),
            *(Column(name, _key(name), group=chosen) for name in study.varied if is_choosable(name)),
            Column("In folds", "folds", group=chosen),
        ]
        note = self.method + (
            " One fold's dev is another's eval, so each fold chooses by its own dev, and the EER is that of "
            "each fold's own choice." * (len(study.folds) > 1)
        )
        return Table("study_choices", "What dev chooses", note, columns, rows)

    def _test_sets(self) -> Table:
        study = self.study
        has_further = any(subset not in OWN_SUBSETS for subset in study.subsets)
        rows = [
            {**self._cells(combination), "subset": subset, **figures}
            for (combination, system, subset), figures in study.summary.items()
            if has_further and system == SELECTED and subset != "dev"
        ]
        columns = [
            *self._setting_columns(),
            Column("Test set", "subset"),
            self._figure("EER", "eer"),
            self._figure("Genuine rejected", "miss_rate", "At the dev threshold"),
            self._figure("Spoofs accepted", "false_alarm_rate", "At the dev threshold"),
        ]
        note = self.method.replace("EER in", "In")
        return Table("study_test_sets", "The selected systems beyond their corpus", note, columns, rows)

    def _systems(self) -> Table:
        systems: dict[int, list[str]] = {}
        for combination, system, subset in self.study.summary:
            if subset == "dev" and system != SELECTED:
                systems.setdefault(combination, []).append(system)
        rows: list[Row] = []
        for combination, own in systems.items():
            most = max(len(split_name(system)[1]) for system in own)
            shown = (name for name in own if len(split_name(name)[1]) in (1, most))
            rows += (self._row(combination, system) | {"system": system} for system in shown)
        columns = [*self._setting_columns(), Column("System", "system", shortened=True), *self._eer_columns()]
        note = f"{self.method} summary.csv has every other system."
        return Table("study_systems", "Each stream, and all together", note, columns, rows)

    def _row(self, combination: int, system: str) -> Row:
        return self._cells(combination) | {
            f"{subset}_{key}": value
            for subset in self.subsets
            for key, value in self.study.summary.get((combination, system, subset), {}).items()
        }

    def _cells(self, combination: int) -> Row:
        return {_key(name): labels[combination] for name, labels in self.labels.items()}

    def _setting_columns(self) -> list[Column]:
        return [Column(name, _key(name)) for name in self.study.varied]

    def _eer_columns(self) -> list[Column]:
        return [self._figure(f"EER on {subset}", f"{subset}_eer") for subset in self.subsets]

    def _figure(self, title: str, key: str, group: str = "") -> Column:
        keys, form = (f"{key}_mean {key}_sd", SPREAD) if self.repeats else (f"{key}_mean", FIGURE)
        return Column(title, keys, form, group)


def _key(setting: str) -> str:
    return setting.replace(" ", "_")


def _labels(values: Sequence[object]) -> list[str]:
    """Absolute paths lose the folders that they share, which name people and machines."""
    texts = list(map(value_text, values))
    if all(text.startswith("/") for text in texts):
        shared = os.path.commonpath([Path(text).parent for text in texts])
        return [str(Path(text).relative_to(shared)) for text in texts]
    return texts
