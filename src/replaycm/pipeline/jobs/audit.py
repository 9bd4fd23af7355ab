"""Placeholder."""

from pathlib import Path

from replaycm.pipeline.cache import Job, save


def run(job: Job, output: Path) -> None:
    save(output, {}, {})
