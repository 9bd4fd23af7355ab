"""`runs.csv`, `summary.csv` and the report of a study."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from replaycm.pipeline.cache import Bundle
from replaycm.pipeline.planning.study_plan import StudyPlan
from replaycm.results.comparison import Difference, Pairing, ScoredRun
from replaycm.results.published import SELECTED, Published
from replaycm.results.study.finished import FinishedStudy
from replaycm.results.study.page import StudyReport
from replaycm.results.study.runs import by_combination
from replaycm.results.study.tables import StudyTables
from replaycm.support.errors import InputError


def run(plan: StudyPlan, tables: Iterator[Bundle]) -> Bundle:
    """`tables` has each run's, in the order of the plan. One at a time is in memory."""
    eers, scored, notices = [], [], Counter[str]()
    for key, bundle in zip(plan.keys, tables, strict=True):
        published = Published(bundle.files, "results/cache/tables")
        eers.append(published.eer)
        scored.append((key, ScoredRun.of(key, published, _is_compared)))
        notices.update(bundle.notices)
    study = FinishedStudy(plan.keys, eers)
    counted = [
        text if count == len(eers) else f"In {count} of the runs: {text}" for text, count in notices.items()
    ]
    layout = StudyTables(study, _differences(by_combination(scored), study.held_out))
    report = StudyReport(layout, plan.corpora, plan.notices + counted)
    files = {"runs.csv": study.runs_file(), "summary.csv": study.summary_file()}
    return Bundle(files | report.files(plan.config), report.summary())


def _is_compared(system: str, subset: str) -> bool:
    return system == SELECTED and subset != "dev" and "+" not in subset


def _differences(combinations: list[list[ScoredRun]], subset: str | None) -> dict[int, Difference]:
    """Against the first, which no figure has picked. Only where the trials are the same."""
    differences, first = {}, combinations[0]
    for place, runs in enumerate(combinations):
        if place and subset and all(subset in run.trials for run in (*first, *runs)):
            with suppress(InputError):  # other labels
                pairing = Pairing(first, runs, subset)
                if pairing.is_measurable and not any(pairing.unpaired):
                    differences[place] = pairing.differences()[SELECTED]
    return differences
