"""A study's report, and the table that ends its run."""

from pathlib import Path
from typing import Any

from replaycm.results.published import SELECTED
from replaycm.results.report.canvas import house_style, rendered
from replaycm.results.report.html import render_page
from replaycm.results.study.choice import Choice, is_choosable
from replaycm.results.study.figures import against_setting
from replaycm.results.study.runs import size_text
from replaycm.results.study.tables import SPREAD, StudyTables

MOST_LINES = 30


class StudyReport:
    def __init__(self, tables: StudyTables, corpora: list[str], notices: list[str]) -> None:
        self.study, self._layout, self.tables = tables.study, tables, tables.all()
        self.title = ", ".join(corpora)
        study = self.study
        self.size = size_text(len(study.combinations), len(study.seeds), len(study.folds))
        self.notices = notices
        self.verdict = [self._sentence(choice) for choice in tables.choices if choice.system == SELECTED]
        if fixed := [name for name in self.study.varied if not is_choosable(name)]:
            self.verdict.append(
                f"Dev makes no choice of {' or '.join(fixed)}: it judges neither data nor seeds."
            )
        if len(self.study.combinations) == 1 and (subset := self.study.held_out):
            row = self.study.summary[0, SELECTED, subset]
            self.verdict.append(
                f"The selected systems have {self._eer(row['eer_mean'], row['eer_sd'])}% EER on {subset}."
            )

    def files(self, config: dict[str, Any]) -> dict[str, bytes]:
        """By their path in results/NAME."""
        synthetic = self.study.synthetic
        with house_style():
            plots = (against_setting(self._layout, setting) for setting in self.study.varied)
            pictures = {plot.name: rendered(plot, synthetic=synthetic) for plot in plots}
        files = {f"figures/{name}.pdf": picture.pdf for name, picture in pictures.items()}
        for name, table in self.tables.items():
            files[f"tables/{name}.tex"] = table.latex(synthetic=synthetic).encode()
            files[f"tables/{name}.csv"] = table.csv(synthetic=synthetic).encode()
        template = Path(__file__).parent / "templates" / "study.html"
        page = render_page(
            template,
            f"Replay detection study: {self.title}",
            config,
            synthetic=synthetic,
            report=self,
            study=self.study,
            pictures=pictures,
        )
        return files | {"report.html": page.encode()}

    def summary(self) -> str:
        """Starts with the corpus's title."""
        study, layout = self.study, self._layout
        synthetic = ": these figures say nothing about real replay" * study.synthetic
        if study.varied:
            names = {layout.named(one): (one, SELECTED) for one in range(len(study.combinations))}
        else:
            names = {system: (0, system) for system in (*layout.streams, SELECTED)}
        head = "Selected system, EER in percent" if study.varied else "EER in percent"
        width = max(len(head), *map(len, names))
        lines = [f"{head:{width}}" + "".join(f"{subset:>16}" for subset in layout.subsets)]
        for name, key in list(names.items())[:MOST_LINES]:
            rows = (study.summary.get((*key, subset), {}) for subset in layout.subsets)
            lines.append(
                f"{name:{width}}"
                + "".join(f"{self._eer(row.get('eer_mean'), row.get('eer_sd')):>16}" for row in rows)
            )
        lines += [f"and {len(names) - MOST_LINES} more, in summary.csv"] * (len(names) > MOST_LINES)
        notes = (f"Note: {notice}" for notice in self.notices)
        return "\n".join([f"{self.title}{synthetic}", self.size, *lines, *self.verdict, *notes])

    def _eer(self, mean: float | None, deviation: float | None) -> str:
        return (
            "-"
            if mean is None
            else SPREAD.format(mean, deviation)
            if self.study.repeats > 1
            else f"{mean:.2f}"
        )

    def _sentence(self, choice: Choice) -> str:
        study, named = self.study, self._layout.named
        chosen = [name for name in study.varied if is_choosable(name)]
        data = named(choice.combination, [name for name in study.varied if name not in chosen])
        start = f"With {data}, dev" if data else "Dev"
        if choice.is_tied:
            return f"{start} chooses nothing: the selected system has the same dev EER in every combination."
        folds = len(study.folds)
        sentence = f"{start} chooses {named(choice.combination, chosen)}"
        sentence += f", in {choice.by_fold.count(choice.combination)} of {folds} folds." if folds > 1 else "."
        if choice.held_out.empty:
            return f"{sentence} No test set has an EER, so there is no held-out result."
        eer = self._eer(choice.held_out.mean(), choice.held_out.std())
        subject = "Each fold's own choice" if folds > 1 else "That"
        return f"{sentence} {subject} has {eer}% EER on {study.held_out}."
