"""`eer.csv`, the paper's tables, the score files, and the summary that ends a run."""

from pathlib import Path

from replaycm.fusion.systems import SINGLE_KINDS
from replaycm.pipeline.cache import Job, save_bundle
from replaycm.pipeline.evaluation import Evaluation, Row
from replaycm.results.outcome import Outcome
from replaycm.results.streams import score_file
from replaycm.support.spreadsheet import csv_text

EER_COLUMNS = ("system", "subset", "eer", "accuracy", "selected", "eer_low", "eer_high")


def run(job: Job, output: Path) -> None:
    outcome = Outcome(job.records)
    evaluation = Evaluation(outcome)

    def as_csv(rows: list[Row], first: tuple[str, ...] = ("system",)) -> str:
        columns = list(dict.fromkeys([*first, *(column for row in rows for column in row)]))
        mark = {"synthetic": True} if outcome.corpus["synthetic"] else {}
        return csv_text([*columns, *mark], (row | mark for row in rows))

    files: dict[str, str | bytes] = {
        "eer.csv": as_csv(list(evaluation.rows.values()), EER_COLUMNS),
        "tables/table2_baselines.csv": as_csv(evaluation.table_2()),
        "tables/table3_dlfs.csv": as_csv(evaluation.table_3()),
        "tables/table4_optimal_features.csv": as_csv(evaluation.table_4()),
        "tables/table5_errors_by_feature.csv": as_csv(evaluation.table_5()),
        "tables/comparisons.csv": as_csv(evaluation.comparisons),
    }
    for system in {*outcome.ranked_on_dev(*SINGLE_KINDS), *outcome.of_all_streams(), outcome.selected}:
        for subset, trials in outcome.trials.items():
            files |= score_file(system, subset, trials.ids, outcome.output(system, subset).scores)
    notices = _notices(outcome)
    save_bundle(
        output,
        files,
        summary="\n".join([_short_table(evaluation), *(f"Note: {notice}" for notice in notices)]),
        notices=notices,
        shown=evaluation.shown(),
        interval_units=evaluation.interval_units,
    )


def _notices(outcome: Outcome) -> list[str]:
    notices = list(outcome.corpus["notices"])
    for name, stream in outcome.streams.items():
        if sizes := ", ".join(map(str, stream["left_out"])):
            notices.append(f"{name}: train has too few frames for {sizes} components, which were left out.")
    if "eval" in outcome.trials and "eval" not in outcome.measurable:
        notices.append("Eval has no labels, so it has scores and no EER.")
    return notices


def _short_table(evaluation: Evaluation) -> str:
    outcome = evaluation.outcome
    remarks: dict[str, list[str]] = {f"cohort-{name}": [] for name in outcome.streams}
    remarks |= {name: ["best DLFS on dev"] for name in outcome.ranked_on_dev("dlfs")[:1]}
    remarks.setdefault(outcome.selected, []).append("selected on dev")
    width = max(14, *map(len, remarks))
    synthetic = ": these figures say nothing about real replay" if outcome.corpus["synthetic"] else ""
    lines = [
        f"{outcome.corpus['title']}{synthetic}",
        "EER in percent".ljust(width) + "".join(f"{subset:>8}" for subset in outcome.measurable),
    ]
    for system, said in remarks.items():
        eers = "".join(f"{evaluation.rows[system, subset]['eer']:8.2f}" for subset in outcome.measurable)
        lines.append(f"{system:{width}}{eers}  {', '.join(said)}".rstrip())
    return "\n".join(lines)
