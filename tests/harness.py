"""Running the real workflow and command, as a user would."""

import json
import os
import re
import shutil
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
    assert ok in (None, done.returncode == 0), done.output
    assert "Traceback" not in done.output, done.output
    return listing(done, cwd)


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


def copy_checkout(folder):
    """With the compiled kernels, and without results or tests."""

    def left_out(parent, names):
        return [
            name
            for name in names
            if Path(parent) == CHECKOUT and (name[0] == "." or name in ("results", "tests"))
        ]

    shutil.copytree(CHECKOUT, folder, ignore=left_out)
    shutil.copy(CHECKOUT / ".gitignore", folder)


def replaycm(*arguments, cwd, ok=True):
    return run(
        [sys.executable, "-m", "replaycm", *arguments], cwd=cwd, ok=ok, PYTHONPATH=str(CHECKOUT / "src")
    )


def jobs(done):
    """How many jobs of each (rule, stream) a run or a dry run lists. Publishing is left out."""
    found = Counter()
    for stage, key in re.findall(r"^\s+log: results/cache/(\w+)/(\w+)\.log$", done.listing, re.MULTILINE):
        recipe = json.loads((done.folder / f".snakemake/replaycm/recipes/{key}.json").read_text())
        found[stage, recipe["stream"]] += 1
    return found


def listing(done, folder):
    """Adds Snakemake's own account of the jobs: a dry run prints it, and a real run keeps it in its log."""
    logs = sorted(Path(folder).glob(".snakemake/log/*.log"))
    is_dry = "--dry-run" in done.args
    done.folder, done.listing = Path(folder), done.output if is_dry or not logs else logs[-1].read_text()
    return done


def eer_table(folder, experiment="demo"):
    return pd.read_csv(folder / "results" / experiment / "eer.csv").set_index(["system", "subset"])


def score_file(folder, system, subset, experiment="demo"):
    path = folder / "results" / experiment / "scores" / system / f"{subset}.txt"
    return {name: float(score) for name, score in map(str.split, path.read_text().splitlines())}
