"""Running the real workflow and command, as a user would."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import yaml

CHECKOUT = Path(__file__).parents[1]
TINY = {
    "streams": ["lfs", "mfcc"],
    "gmm": {"components": 4, "iterations": 3},
    "demo": {"train": 24, "dev": 24, "eval": 24, "seconds": 0.6},
}


def run(command, *, cwd, ok=True, **environment):
    """The finished process, with `.output` for both streams. Whatever happens, users see no traceback."""
    done = subprocess.run(
        [str(word) for word in command], cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    done.output = done.stdout + done.stderr
    assert (done.returncode == 0) == ok, done.output
    assert "Traceback" not in done.output, done.output
    return done


def snakemake_command(folder, config, *arguments, checkout=CHECKOUT):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings.yaml").write_text(yaml.safe_dump(config))
    files = ["--configfile", folder / "settings.yaml", "-s", checkout / "Snakefile", "-d", folder]
    return [
        sys.executable,
        "-m",
        "snakemake",
        "--cores",
        "2",
        "--replace-workflow-config",
        *files,
        *arguments,
    ]


def snakemake(folder, config, *arguments, checkout=CHECKOUT, ok=True, **environment):
    command = snakemake_command(folder, config, *arguments, checkout=checkout)
    return run(command, cwd=folder, ok=ok, **environment)


def replaycm(*arguments, cwd, ok=True):
    return run(
        [sys.executable, "-m", "replaycm", *arguments], cwd=cwd, ok=ok, PYTHONPATH=str(CHECKOUT / "src")
    )


def jobs(done):
    """How many jobs of each (rule, stream) a run or a dry run lists."""
    return Counter(
        re.findall(r"^\s+log: results/cache/(\w+)/(?:([^/\n]+)/)?\w+\.log$", done.output, re.MULTILINE)
    )


def eer_table(folder, experiment="demo"):
    return pd.read_csv(folder / "results" / experiment / "eer.csv").set_index(["system", "subset"])


def score_file(folder, system, subset, experiment="demo"):
    path = folder / "results" / experiment / "scores" / system / f"{subset}.txt"
    return {name: float(score) for name, score in map(str.split, path.read_text().splitlines())}
