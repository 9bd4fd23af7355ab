"""Putting the report together."""

from replaycm.results.report import audio_figures, beyond, score_figures, systems, verdict
from replaycm.results.report.audit import audit_cues
from replaycm.results.report.canvas import Picture, house_style, rendered
from replaycm.results.report.conditions import Conditions
from replaycm.results.report.failures import hardest_trials_table
from replaycm.results.report.html import TEMPLATES, render_page
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.paper_layout import PaperTables
from replaycm.results.report.size_and_cost import size_and_cost_table
from replaycm.results.report.table import Table


class Report:
    def __init__(self, inputs: ReportInputs) -> None:
        self.inputs = inputs
        self.audit = audit_cues(inputs)
        self.conditions = Conditions(inputs)
        self.hardest_trials = hardest_trials_table(inputs)
        self.contenders = systems.contenders_table(inputs)
        self.comparisons = systems.comparisons_table(inputs)
        self.size_and_cost = size_and_cost_table(inputs)
        self.detector = systems.detector_table(inputs)
        self.beyond, self.beyond_by_stream = beyond.beyond_table(inputs), beyond.streams_table(inputs)
        self.paper_tables = PaperTables(inputs).tables()

    def summary(self) -> str:
        """For the end of a run, so that nobody quotes the EER without it."""
        warning = verdict.shortcut_warning(self.inputs, self.audit)
        return warning and f"Note: {warning}"

    def files(self) -> dict[str, str | bytes]:
        """By their path in results/NAME."""
        pictures, synthetic = self._pictures(), self.inputs.synthetic
        files: dict[str, str | bytes] = {
            f"figures/{name}.pdf": picture.pdf for name, picture in pictures.items()
        }
        for table in self._tables():
            files[f"tables/{table.name}.tex"] = table.latex(synthetic=synthetic)
            if table.has_own_csv:
                files[f"tables/{table.name}.csv"] = table.csv(synthetic=synthetic)
        return files | {"report.html": self._page(pictures)}

    def _tables(self) -> list[Table]:
        tables = [
            self.contenders,
            self.comparisons,
            self.size_and_cost,
            self.detector,
            self.beyond,
            self.beyond_by_stream,
            self.hardest_trials,
            *self.paper_tables,
        ]
        tables += [self.conditions.novelty_table(), *(one.table for one in self.conditions.breakdowns)]
        tables += [self.audit.table] if self.audit else []
        return [table for table in tables if table.rows]

    def _pictures(self) -> dict[str, Picture]:
        inputs = self.inputs
        with house_style():
            plots = [
                score_figures.det(inputs),
                score_figures.distributions(inputs),
                score_figures.dlfs_choices(inputs, self.conditions),
                *score_figures.size_sweeps(inputs),
            ]
            if inputs.audio:
                plots.append(audio_figures.spectrograms(inputs))
                plots.append(audio_figures.mean_spectra(inputs, inputs.audio))
            return {plot.name: rendered(plot, synthetic=inputs.synthetic) for plot in plots if plot}

    def _page(self, pictures: dict[str, Picture]) -> str:
        inputs = self.inputs
        answers = [
            verdict.about_trust(inputs, self.audit),
            verdict.in_use(inputs, self.detector),
            verdict.about_failures(self.conditions),
            verdict.about_other_audio(self.beyond),
            verdict.about_dlfs(inputs, self.comparisons),
        ]
        return render_page(
            TEMPLATES / "report.html",
            f"Replay detection: {inputs.experiment.corpus.title}",
            inputs.settings,
            synthetic=inputs.synthetic,
            report=self,
            inputs=inputs,
            result=inputs.experiment.figures(inputs.fitted.selected, inputs.subset),
            answers=[answer for answer in answers if answer],
            pictures=pictures,
            every_system=systems.every_system(inputs),
        )
