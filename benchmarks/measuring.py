"""What the parts share: clocks, running the workflow, and printing tables."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from replaycm.corpus.reader import read_corpus

CHECKOUT = Path(__file__).parents[1]
CORES = 2
TURNS = 3  # whole runs vary by a tenth, so the median of these counts
ONE_SIZE = {"components": 512, "iterations": 10}


def utterances(corpus: Path) -> pd.DataFrame:
    return read_corpus(corpus).utterances


def preset(name: str) -> dict[str, Any]:
    return yaml.safe_load((CHECKOUT / "workflow/presets" / f"{name}.yaml").read_text())


def timed(work: Callable[..., Any], *arguments: Any, repeats: int = 1) -> float:
    """Seconds on the wall clock: the best of the repeats."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def timed_cold(work: Callable[..., Any], folder: Path, *arguments: Any) -> float:
    """Of work that takes its folder first, which is emptied."""
    shutil.rmtree(folder, ignore_errors=True)
    return timed(work, folder, *arguments)


def call(*command: Any, folder: Path) -> str:
    done = subprocess.run([sys.executable, *map(str, command)], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return done.stdout + done.stderr


def score(*arguments: Any, folder: Path) -> None:
    command = [sys.executable, "-m", "replaycm", "score", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if not done.stdout.startswith("path"):  # the exit status is 1 even for one unsure row
        sys.exit(done.stderr)


def workflow(folder: Path, config: dict[str, Any], *targets: str, flags: Sequence[str] = ()) -> str:
    """Run the experiment `x` to these files, or else to the default target. Returns the console's text."""
    folder.mkdir(exist_ok=True)
    (folder / "x.yaml").write_text(yaml.safe_dump({**config, "experiment": "x"}))
    files = ["--configfile", "x.yaml", "-s", CHECKOUT / "Snakefile", *flags]
    return call(
        "-m", "snakemake", *files, "--cores", CORES, *(f"results/x/{name}" for name in targets), folder=folder
    )


def warm_up(folder: Path) -> None:
    """Compile the kernels, as the first run after an install does."""
    demo = {"train": 8, "dev": 8, "eval": 8, "seconds": 5}
    workflow(
        folder / "warm-up", {"streams": ["cqcc", "lfs"], "demo": demo, "gmm": {"components": 2}}, "eer.csv"
    )


def stages(folder: Path) -> pd.DataFrame:
    """Each stage's jobs, processor time, peak memory and disk, from the jobs' logs."""
    rows = []
    for stage in sorted((folder / "results/cache").glob("[!.]*")):
        text = "".join(log.read_text() for log in stage.rglob("*.log"))
        if usage := re.findall(r"([\d.]+) s of processor time, at most (\d+) MB", text):
            seconds, megabytes = zip(*((float(s), int(mb)) for s, mb in usage), strict=True)
            disk = sum(path.stat().st_size for path in stage.rglob("*")) / 1e6
            rows.append([stage.name, len(usage), sum(seconds), max(megabytes), disk])
    return pd.DataFrame(rows, columns=["stage", "jobs", "core-seconds", "peak MB", "disk MB"])


def show(title: str, table: pd.DataFrame, digits: int = 2) -> None:
    rows = [
        list(table.columns),
        ["---"] * table.shape[1],
        *table.round(digits).astype(object).to_numpy().tolist(),
    ]
    print(f"\n{title}\n", *(f"| {' | '.join(map(str, row))} |" for row in rows), sep="\n", flush=True)
