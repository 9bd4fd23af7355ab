"""`report.html`, with its figures as PDF and its tables as CSV and LaTeX."""

from pathlib import Path

from replaycm.pipeline.cache import Job, load, save_bundle
from replaycm.results.outcome import Outcome
from replaycm.results.report.evidence import Evidence
from replaycm.results.report.page import Report


def run(job: Job, output: Path) -> None:
    audit = map(load, job.inputs["audit"])
    report = Report(Evidence(Outcome(job.records), job.params["settings"], job.record("tables"), audit))
    save_bundle(output, report.files(), summary=report.summary())
