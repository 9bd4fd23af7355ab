"""The paper's Tables 1 to 5 for this corpus; on ASVspoof 2017, with the paper's own figures beside them."""

from replaycm.results import paper_tables
from replaycm.results.measurement import PAPER_SYSTEMS
from replaycm.results.report import published_figures as paper
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.table import COUNT, FIGURE, RANGE, Column, Row, Table

SYSTEM = Column("System", "system")
BY_FEATURE = [Column("System", "system", shortened=True), Column("Optimal feature", "stream")]


class PaperTables:
    def __init__(self, inputs: ReportInputs) -> None:
        self.inputs = inputs
        version = inputs.experiment.corpus.kind.partition("-v")[2]
        self._on_2017 = inputs.is_papers_corpus
        self._source = f"This run, corpus version {version}" if self._on_2017 else ""

    def tables(self) -> list[Table]:
        tables = [self._table_1(), self._table_2()]
        if best := self.inputs.fitted.best_on_dev("dlfs"):
            tables += [self._table_3(), self._table_4(best), self._table_5(best)]
        return tables

    def _beside(self, ours: list[Row], published: list[Row]) -> list[Row]:
        rows: dict[tuple, Row] = {}
        for row in ours + (published if self._on_2017 else []):
            rows.setdefault((row["system"], row.get("stream")), {}).update(row)
        return list(rows.values())

    def _table_1(self) -> Table:
        inputs, rows = self.inputs, []
        for subset, members in inputs.members.items():
            row: Row = {"subset": subset, "source": self._source, "utterances": int(members.sum())}
            if len(inputs.trial_rows(subset)):
                row |= {label: int((members & of).sum()) for label, of in inputs.labelled.items()}
            for column in inputs.columns.keys() & {"speaker", "configuration"}:
                if values := inputs.values(column, subset):
                    row[f"{column}s"] = len(values)
            if inputs.audio:
                row["hours"] = inputs.seconds(subset) / 3600
            rows.append(row)
            if self._on_2017:
                rows += [{**row, "source": paper.SOURCE} for row in paper.TABLE_1 if row["subset"] == subset]
        counts = ("speakers", "utterances", "genuine", "spoof", "configurations")
        columns = [Column("Subset", "subset"), Column("Source", "source")]
        columns += [
            *(Column(key.capitalize(), key, COUNT) for key in counts),
            Column("Hours", "hours", FIGURE),
        ]
        note = "Hours are after trimming." if inputs.audio and inputs.settings["trim"] else ""
        return Table("table1_corpus", "The corpus", note, columns, rows)

    def _highlighted(self, rows: list[Row]) -> list[Row]:
        return [row | {"highlight": row["system"] == self.inputs.fitted.selected} for row in rows]

    def _figure_columns(self) -> list[Column]:
        def figures(prefix: str, group: str) -> list[Column]:
            return [
                Column("Dev EER", f"{prefix}dev_eer", FIGURE, group),
                Column("Eval EER", f"{prefix}eval_eer", FIGURE, group),
                Column("95% interval", f"{prefix}eval_eer_low {prefix}eval_eer_high", RANGE, group),
                Column("Dev accuracy", f"{prefix}dev_accuracy", FIGURE, group),
                Column("Eval accuracy", f"{prefix}eval_accuracy", FIGURE, group),
            ]

        return figures("", self._source) + figures("paper_", paper.SOURCE)

    def _table_2(self) -> Table:
        rows = self._highlighted(paper_tables.table_2(self.inputs.experiment))
        published = [row | {"stream": row["system"].removeprefix("cohort-")} for row in paper.TABLE_2]
        sizes = [Column("GMM size", "components", COUNT), Column("Cohort size", "cohort_size", COUNT)]
        return Table(
            "table2_baselines",
            "Single streams after cohort normalisation",
            "In percent. Accuracy takes a trial as genuine if its raw score is above 0.",
            [SYSTEM, *self._figure_columns(), *sizes],
            self._beside(rows, published),
            has_own_csv=False,
        )

    def _table_3(self) -> Table:
        ranked = paper_tables.table_3(self.inputs.experiment)
        rows = self._highlighted(
            [
                row | {"rank": rank, "role": self._why_in_table_3(row["system"], rank)}
                for rank, row in enumerate(ranked, start=1)
                if row["dev_eer_low"] is not None
            ]
        )
        note = "In percent, best on dev first."
        columns = [SYSTEM, *self._figure_columns()]
        if len(rows) < len(ranked):
            note += f" Only {len(rows)} of the {len(ranked):,} are shown, so ranks are skipped."
            note += " The CSV file has them all, with intervals for these."
            columns += [Column("Rank on dev", "rank", COUNT), Column("Why it is here", "role")]
        if self._on_2017:
            note += " The paper's headline, 6.23, is its best system on eval; its best on dev has 6.60."
        return Table(
            "table3_dlfs", "DLFS systems", note, columns, self._beside(rows, paper.TABLE_3), has_own_csv=False
        )

    def _why_in_table_3(self, system: str, rank: int) -> str:
        fitted = self.inputs.fitted
        reasons = {
            fitted.how_selected: system == fitted.selected,
            "best three on dev": rank <= 3,
            "in the paper": system in PAPER_SYSTEMS,
            "all streams": system in fitted.of_all_streams(),
        }
        return ", ".join(reason for reason, holds in reasons.items() if holds)

    def _by_feature(self, rows: list[Row], best: str, published: list[Row]) -> list[Row]:
        systems = {best, *(row["system"] for row in published if self._on_2017)}
        return [row for row in rows if row["system"] in systems]

    def _table_4(self, best: str) -> Table:
        name = "table4_optimal_features"
        rows = [
            {**row, f"{row['subset']}_trials": row["trials"]}
            for row in self._by_feature(paper_tables.table_4(self.inputs.experiment), best, paper.TABLE_4)
        ]
        counts = [
            Column(f"{subset.capitalize()} trials", f"{prefix}{subset}_trials", COUNT, group)
            for prefix, group in (("", self._source), ("paper_", paper.SOURCE))
            for subset in ("dev", "eval")
        ]
        note = "How often each stream supplied the score. The first system is the best DLFS on dev."
        return Table(
            name,
            "Optimal features",
            note,
            [*BY_FEATURE, *counts],
            self._beside(rows, paper.TABLE_4),
            has_own_csv=False,
        )

    def _table_5(self, best: str) -> Table:
        name, subset = "table5_errors_by_feature", self.inputs.subset
        rows = self._by_feature(paper_tables.table_5(self.inputs.experiment), best, paper.TABLE_5)
        rows = [row for row in rows if row["subset"] == subset]
        counts = [
            Column(key.replace("_", " ").capitalize(), prefix + key, COUNT, group)
            for prefix, group in (("", self._source), ("paper_", paper.SOURCE))
            for key in ("hits", "misses", "false_alarms")
        ]
        return Table(
            name,
            f"Errors by optimal feature, on {subset}",
            "A miss is a rejected genuine trial; a false alarm is an accepted spoof.",
            [*BY_FEATURE, *counts],
            self._beside(rows, paper.TABLE_5 if subset == "eval" else []),
            has_own_csv=False,
        )
