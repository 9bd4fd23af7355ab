"""DLFS beside each single model, as the paper sets it beside an LCNN: in errors, size and arithmetic."""

from collections.abc import Iterable

from replaycm.fusion.systems import split_name
from replaycm.results.model_cost import ModelCost
from replaycm.results.paper_tables import own_figures
from replaycm.results.report import published_figures as paper
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.table import COUNT, FIGURE, RANGE, Column, Row, Table

SCORE_FILE = ModelCost("score file")
COLUMNS = [
    Column("System", "system"),
    Column("Dev EER", "dev_eer", FIGURE),
    Column("Eval EER", "eval_eer", FIGURE),
    Column("95% interval", "eval_eer_low eval_eer_high", RANGE),
    Column("Model", "model"),
    Column("Parameters", "parameters", COUNT, if_missing="unknown"),
    Column("Multiply-adds a second", "multiply_adds_a_second", COUNT, if_missing="unknown"),
    Column("Why it is here", "role"),
]
NOTE = (
    "EERs are in percent. Parameters and multiply-adds are summed over a system's models. Multiply-adds "
    "are counted for scoring dev, and divided by its seconds of audio as the features see it. Feature "
    "extraction is left out, and can cost more than the model; so are cohorts and fusion, which cost little."
)


def size_and_cost_table(inputs: ReportInputs) -> Table:
    fitted = inputs.fitted
    roles = {name: ["best DLFS on dev"] for name in fitted.ranked_on_dev("dlfs")[:1]}
    roles.setdefault(fitted.selected, []).append(fitted.how_selected)
    for name in fitted.ranked_on_dev("raw"):
        roles.setdefault(name, []).append("single stream")
    rows = [_row(inputs, system) | {"role": ", ".join(said)} for system, said in roles.items()]
    if inputs.is_papers_corpus:
        rows += [row | {"role": paper.SOURCE} for row in paper.BESIDE_THE_LCNN]
    return Table("size_and_cost", "Errors, size and scoring cost", NOTE, COLUMNS, rows)


def _row(inputs: ReportInputs, system: str) -> Row:
    costs = [inputs.model_costs.get(stream, SCORE_FILE) for stream in split_name(system)[1]]
    multiply_adds = _total(cost.multiply_adds for cost in costs)
    return {
        "system": system,
        "model": ", ".join(sorted({cost.kind for cost in costs})),
        **own_figures(inputs.experiment, system),
        "parameters": _total(cost.parameters for cost in costs),
        "multiply_adds_a_second": multiply_adds and round(multiply_adds / inputs.seconds("dev")),
        "highlight": system == inputs.fitted.selected,
    }


def _total(counts: Iterable[int | None]) -> int | None:
    """Unknown if any part is."""
    total = 0
    for count in counts:
        if count is None:
            return None
        total += count
    return total
