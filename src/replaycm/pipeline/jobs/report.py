"""`report.html`, with its figures as PDF and its tables as CSV and LaTeX."""

from pathlib import Path

from replaycm.pipeline.cache import Job, save_bundle
from replaycm.report.evidence import Evidence
from replaycm.report.page import Report


def run(job: Job, output: Path) -> None:
    report = Report(Evidence(job))
    save_bundle(output, report.files(), summary=report.summary())
