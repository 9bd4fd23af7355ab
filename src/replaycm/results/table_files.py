"""`eer.csv`, the paper's tables, the score files and `inputs.csv`, by their paths in results/NAME."""

from collections.abc import Iterator, Sequence

from replaycm.fusion.systems import SINGLE_KINDS
from replaycm.results import paper_tables
from replaycm.results.corpus_table import CorpusTable
from replaycm.results.finished import FinishedExperiment, Row
from replaycm.support.spreadsheet import csv_line, csv_lines, csv_text

FIRST_EER_COLUMNS = ("system", "subset", "eer", "accuracy", "selected", "eer_low", "eer_high")
AT_DEV_THRESHOLD = ("miss_rate", "false_alarm_rate")
ROWS_AT_ONCE = 20_000


def table_files(experiment: FinishedExperiment) -> dict[str, bytes]:
    def as_csv(rows: list[Row], first: tuple[str, ...] = ("system",), without: tuple[str, ...] = ()) -> bytes:
        columns = dict.fromkeys(
            [*first, *(column for row in rows for column in row if column not in without)]
        )
        mark = {"synthetic": True} if experiment.corpus.synthetic else {}
        return csv_text([*columns, *mark], (row | mark for row in rows)).encode()

    fitted = experiment.fitted
    rows = [
        {**experiment.figures(system, subset), "selected": system == fitted.selected}
        for system in fitted.systems
        for subset, measurement in experiment.measurements.items()
        if measurement.figures
    ]
    return {
        "eer.csv": as_csv(rows, FIRST_EER_COLUMNS, () if experiment.further_tests else AT_DEV_THRESHOLD),
        "tables/table2_baselines.csv": as_csv(paper_tables.table_2(experiment)),
        "tables/table3_dlfs.csv": as_csv(paper_tables.table_3(experiment)),
        "tables/table4_optimal_features.csv": as_csv(paper_tables.table_4(experiment)),
        "tables/table5_errors_by_feature.csv": as_csv(paper_tables.table_5(experiment)),
        "tables/comparisons.csv": as_csv(paper_tables.comparisons(experiment)),
    }


def score_files(experiment: FinishedExperiment) -> dict[str, bytes]:
    """Of the single streams, all streams together and the selected system. Others are made on request."""
    fitted = experiment.fitted
    return {
        f"scores/{system}/{subset}.txt": measurement.scored.score_file(fitted.systems[system])
        for system in sorted(
            {*fitted.ranked_on_dev(*SINGLE_KINDS), *fitted.of_all_streams(), fitted.selected}
        )
        for subset, measurement in experiment.measurements.items()
    }


def inputs_file(corpora: Sequence[CorpusTable]) -> bytes:
    """Every utterance with its file's size and time. A further corpus's name is its rows' subset."""
    names = list(dict.fromkeys(name for table in corpora for name in table.columns))

    def blocks(table: CorpusTable) -> Iterator[bytes]:
        count = len(table.columns["utterance"])
        blank = [""] * count
        cells = table.columns | ({"subset": [table.test_name] * count} if table.test_name else {})
        for first in range(0, count, ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            stamps = list(zip(*table.stamps[rows], strict=True)) or [tuple(blank[rows])] * 2
            yield csv_lines([*(cells.get(name, blank)[rows] for name in names), *stamps]).encode()

    header = csv_line([*names, "file_bytes", "file_mtime_ns"]).encode()
    return b"".join([header, *(block for table in corpora for block in blocks(table))])
