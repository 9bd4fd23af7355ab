"""How the systems did: the contenders, their paired differences, the detector, and all of them."""

from typing import Any

from replaycm.fusion.systems import COMBINED_KINDS, SINGLE_KINDS, split_name
from replaycm.metrics.costs import act_dcf, cllr
from replaycm.results.paper_tables import comparisons
from replaycm.results.report.inputs import ReportInputs
from replaycm.results.report.table import COST, FIGURE, RANGE, Column, Table

KINDS = (*SINGLE_KINDS, *COMBINED_KINDS)


def contenders_table(inputs: ReportInputs) -> Table:
    subset = inputs.subset
    rows = [
        {
            **inputs.experiment.figures(system, subset),
            "role": ", ".join(roles),
            "dev_eer": inputs.experiment.figures(system, "dev")["eer"] if subset != "dev" else None,
            "highlight": system == inputs.fitted.selected,
        }
        for system, roles in inputs.contenders().items()
    ]
    columns = [
        Column("System", "system"),
        Column("Dev EER", "dev_eer", FIGURE),
        Column(f"{subset.capitalize()} EER", "eer", FIGURE),
        Column("95% interval", "eer_low eer_high", RANGE),
        Column("Why it is here", "role"),
    ]
    note = f"In percent. Intervals are from a bootstrap over {inputs.interval_unit}."
    return Table("contenders", "The best of each kind", note, columns, rows)


def comparisons_table(inputs: ReportInputs) -> Table:
    rows = [
        {**row, "finding": "better" if row["high"] < 0 else "worse" if row["low"] > 0 else "not clear"}
        for row in comparisons(inputs.experiment)
        if row["subset"] == inputs.subset
    ]
    columns = [
        Column("System", "system", shortened=True),
        Column("Against", "against", shortened=True),
        Column("Difference", "eer_difference", "{:+.2f}"),
        Column("95% interval", "low high", "{:+.2f} to {:+.2f}"),
        Column("Finding", "finding"),
    ]
    note = (
        "In points of EER; below 0, the first system is better. Both meet the same resamples. "
        "The intervals are not widened for the number of comparisons."
    )
    return Table(
        "comparisons", f"Paired differences on {inputs.subset}", note, columns, rows, has_own_csv=False
    )


def detector_table(inputs: ReportInputs) -> Table:
    experiment, rows = inputs.experiment, []
    for subset in experiment.measurable:
        llrs, genuine = experiment.llrs(subset), experiment.trials(subset).genuine
        row = {"act_dcf": act_dcf(llrs, genuine), "cllr": cllr(llrs, genuine)}
        rows.append(inputs.experiment.figures(experiment.fitted.selected, subset) | row)
    columns = [
        Column("Subset", "subset"),
        Column("Genuine rejected, %", "miss_rate", FIGURE),
        Column("Spoofs accepted, %", "false_alarm_rate", FIGURE),
        Column("minDCF", "min_dcf", COST),
        Column("actDCF", "act_dcf", COST),
        Column("Cllr, bits", "cllr", COST),
        Column("min t-DCF 2019", "min_tdcf_2019", COST),
        Column("min t-DCF 2021", "min_tdcf_2021", COST),
    ]
    note = (
        "Its calibration and its threshold were set on dev. An actDCF far above minDCF, or a Cllr near 1 or "
        "above, means that the scores should not be read as likelihood ratios on that subset."
    )
    return Table("detector", "The selected system as a detector", note, columns, rows)


def every_system(inputs: ReportInputs) -> dict[str, Any]:
    """For the page's script. Names are a kind and a bit mask, since there can be 8,000."""
    experiment = inputs.experiment
    bits = {stream: 1 << place for place, stream in enumerate(sorted(experiment.streams))}
    measures = {"eer": ("EER", 2), "accuracy": ("accuracy", 2), "min_dcf": ("minDCF", 3)}
    figures = [(subset, key) for key in measures for subset in experiment.measurable]
    rows = []
    for system in dict.fromkeys([experiment.fitted.selected, *experiment.fitted.ranked_on_dev(*KINDS)]):
        kind, streams = split_name(system)
        values = (
            round(inputs.experiment.figures(system, subset)[key] * 10 ** measures[key][1])
            for subset, key in figures
        )
        rows.append([KINDS.index(kind), sum(bits[stream] for stream in streams), *values])
    return {
        "kinds": KINDS,
        "streams": list(bits),
        "titles": [f"{subset.capitalize()} {measures[key][0]}" for subset, key in figures],
        "decimals": [measures[key][1] for _, key in figures],
        "selected": experiment.fitted.selected,
        "how_selected": experiment.fitted.how_selected,
        "rows": rows,
    }
