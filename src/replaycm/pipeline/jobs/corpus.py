"""The table of utterances, once their audio has passed, with what the t-DCF needs from verification."""

from pathlib import Path

from replaycm.metrics.costs import tandem_costs
from replaycm.pipeline.cache import Job, save_bundle
from replaycm.pipeline.screening import screen
from replaycm.support.spreadsheet import csv_line


def run(job: Job, output: Path) -> None:
    table = job.read_list("table")
    columns, about, costs = table["columns"], job.params["about"], {}
    if job.inputs["checks"]:
        about = about | {"notices": about["notices"] + screen(job, columns)}
    for subset, path in job.params["verification_scores"].items():
        from replaycm.corpus.scores import read_verification_scores  # brings in pandas

        costs[subset] = tandem_costs(*read_verification_scores(Path(path)))
    stamps = (stamp or ("", "") for stamp in table["stamps"])
    lines = [csv_line([*columns, "file_bytes", "file_mtime_ns"])]
    lines += (csv_line([*row, *stamp]) for *row, stamp in zip(*columns.values(), stamps, strict=True))
    save_bundle(output, {"inputs.csv": "".join(lines)}, **about, columns=columns, tandem_costs=costs)
