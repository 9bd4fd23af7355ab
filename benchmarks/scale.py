"""The largest sizes in use. For one part, or a share of its size, run python -m benchmarks.scale."""

import argparse
import os
import re
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks import large_corpora
from benchmarks.measuring import call, show, stages, timed, utterances, warm_up, workflow

TRIALS = 1_000_000
RECORDINGS = {"train": 1000, "dev": 1000, "eval": 100_000}
SECONDS = 0.25
# Through a small process, since a child inherits its parent's peak.
WITH_PEAK = (
    "import resource, subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def plan(corpus: Path, folder: Path, share: float) -> None:
    recordings = list(map(Path, utterances(corpus).path[:20]))
    config = {
        "corpus": str(large_corpora.asvspoof2019(folder / "2019", share, recordings)),
        "tests": {"pa2021": str(large_corpora.asvspoof2021(folder / "2021", share, recordings))},
    }
    rows = []
    for cache_tests in (True, False):
        start = time.perf_counter()
        console = workflow(folder / str(cache_tests), config | {"cache_tests": cache_tests}, flags=["-n"])
        jobs = re.findall(r"^total +(\d+)", console, re.MULTILINE)[0]
        rows.append([cache_tests, time.perf_counter() - start, "under 60", jobs, _estimate(console)])
    title = f"A dry run of 2019 PA, with 2021 PA as a test set: {round(1_161_540 * share):,} recordings"
    show(title, pd.DataFrame(rows, columns=["cache_tests", "seconds", "target", "jobs", "disk needed"]), 1)


def trials(corpus: Path, folder: Path, share: float) -> None:
    config = large_corpora.scored_table(folder / "scores", count := round(TRIALS * share))
    seconds = timed(workflow, folder, config)
    table = stages(folder).assign(**{"target MB": "under 2000"})
    show(f"{count:,} trials of four score streams, to the report: {seconds:.0f} s", table, 1)


def evaluate(corpus: Path, folder: Path, share: float) -> None:
    arguments, rows = large_corpora.answer_key(folder, count := round(TRIALS * share)), []
    for name, given in (("scores and a key", arguments[:2]), ("with verification scores", arguments)):
        start = time.perf_counter()
        peak = int(call("-c", WITH_PEAK, "-m", "replaycm", "evaluate", *given, folder=folder).split()[-1])
        megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        rows.append([name, time.perf_counter() - start, "under 19", megabytes, "under 1200"])
    table = pd.DataFrame(rows, columns=["files", "seconds", "target", "peak MB", "target MB"])
    show(f"replaycm evaluate on {count:,} trials", table, 1)


def audio(corpus: Path, folder: Path, share: float) -> None:
    sizes = RECORDINGS | {"eval": round(RECORDINGS["eval"] * share)}
    config: dict[str, Any] = {"streams": ["lfs"], "gmm": {"components": 16, "iterations": 5}}
    config["corpus"] = str(large_corpora.short_recordings(folder / "audio", sizes, SECONDS))
    config["band_edge_hz"] = None  # or planning would open every file, to see its rate
    cached = _estimate(workflow(folder / "cached", config, flags=["-n"]))
    start, peak, results = time.perf_counter(), 0, folder / "results"
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(workflow, folder, config | {"cache_tests": False})
        while not running.done():
            peak = max(peak, _bytes_in(results))
            time.sleep(0.3)
    seconds, kept = time.perf_counter() - start, _bytes_in(results)
    title = f"{sum(sizes.values()):,} recordings of {SECONDS} s (target: 100,000), through LFS and GMMs of 16"
    show(f"{title} with cache_tests: false: {seconds:.0f} s", stages(folder), 1)
    row = [_estimate(running.result()), max(peak, kept) / 1e6, kept / 1e6, cached]
    show("Its disk", pd.DataFrame([row], columns=["estimate", "peak MB", "kept MB", "estimate if cached"]), 0)


PARTS = {part.__name__: part for part in (plan, trials, evaluate, audio)}


def run(corpus: Path, folder: Path, parts: tuple[str, ...] = tuple(PARTS), share: float = 1) -> None:
    if {"plan", "audio"} & set(parts):
        warm_up(folder)
    for name in parts:
        (folder / name).mkdir()
        PARTS[name](corpus, folder / name, share)
        shutil.rmtree(folder / name)


def _estimate(console: str) -> str:
    return re.findall(r"This run needs about (\S+ \S+)", console)[0]


def _bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # a job has just removed it
                total += Path(parent, name).stat().st_size
    return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a corpus table of real recordings at 16 kHz")
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--share", type=float, default=1, help="of the full size")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(given.corpus.resolve(), Path(scratch), (given.part,), given.share)
