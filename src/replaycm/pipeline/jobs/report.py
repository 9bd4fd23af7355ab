"""Placeholder."""

from pathlib import Path

from replaycm.pipeline.cache import Job, save_bundle


def run(job: Job, output: Path) -> None:
    save_bundle(output, {"report.html": "x"})
