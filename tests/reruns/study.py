"""An experiment that a test changes and runs again."""

import csv
import re
import shutil
import wave
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from harness import CHECKOUT, jobs, run, snakemake_command

from replaycm.corpus.demo.roles import role_of, utterance_id
from replaycm.corpus.demo.synthesis import synthesise

NAME = "my study"
SIZES = {"train": 12, "dev": 12, "eval": 26}
SETTINGS = {
    "experiment": NAME,
    "streams": ["lfs", "mfcc"],
    "gmm": {"components": 4, "iterations": 3},
    "cohort": {"size": 4},
    "shard_size": 14,  # one shard of train, one of dev and two of eval
}
FUSION_AND_TABLES = Counter({("fusion", ""): 1, ("measure", ""): 2, ("tables", ""): 1})
SCREEN = Counter({("screen", ""): 1})


def stream_jobs(*streams, features=4, train=1, scores=3, choose_model=1):
    """The jobs of these streams; by default all of them."""
    counts = {
        "features": features,
        "train": train,
        "scores": scores,
        "choose_model": choose_model,
        "cohorts": 1,
    }
    return +Counter({(rule, stream): count for rule, count in counts.items() for stream in streams})


def record(path, utterance):
    samples = synthesise(utterance, seed=0, seconds=0.6, sample_rate=16000)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(np.round(np.clip(samples, -1, 1) * 32767).astype(np.int16).tobytes())


def recorded_row(folder, subset, index):
    utterance = utterance_id(subset, index)
    record(path := folder / f"{utterance}.wav", utterance)
    return {"path": str(path), "label": "spoof" if role_of(utterance).replay else "genuine", "subset": subset}


def write_table(folder, rows):
    folder.mkdir(exist_ok=True)
    with (folder / "corpus.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)
    return str(folder / "corpus.csv")


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def outputs(done):
    return sorted(re.findall(r"^\s+output: (.+)$", done.listing, re.MULTILINE))


@dataclass
class Study:
    folder: Path
    config: dict
    checkout: Path = CHECKOUT
    environment: dict = field(default_factory=dict)

    @property
    def results(self):
        return self.folder / "results" / (self.config["experiment"] or Path(self.config["corpus"]).stem)

    @property
    def cache(self):
        return self.folder / "results" / "cache"

    def command(self, *flags, targets=("eer.csv",)):
        paths = [(self.results / name).relative_to(self.folder) for name in targets]
        words = snakemake_command(self.folder, self.config, *paths, *flags, checkout=self.checkout)
        return [str(word) for word in words]

    def run(self, *flags, targets=("eer.csv",), ok=True):
        return run(self.command(*flags, targets=targets), cwd=self.folder, ok=ok, **self.environment)

    def rerun(self, **options):
        """The jobs that ran, which a dry run must foretell without writing a result."""
        before = files_in(self.folder / "results")
        foretold = self.run("--dry-run", **options)
        assert files_in(self.folder / "results") == before
        done = self.run(**options)
        assert outputs(done) == outputs(foretold)
        return jobs(done)

    def published(self):
        return files_in(self.results)

    def cold(self, **options):
        """What the same settings and code publish with no cache."""
        fresh = replace(self, folder=self.folder.with_name("cold"))
        shutil.rmtree(fresh.folder, ignore_errors=True)
        fresh.run(**options)
        return fresh.published()

    def scores(self):
        """Every published figure, without the records of how it was made."""
        return {
            name: content
            for name, content in self.published().items()
            if name.startswith(("scores/", "tables/", "eer.csv"))
        }

    def rows(self):
        with Path(self.config["corpus"]).open(newline="") as file:
            return list(csv.DictReader(file))

    def use_rows(self, rows):
        self.config["corpus"] = write_table(self.folder.with_name("own corpus"), rows)

    def source(self, name):
        """The path of a file in a copy of the checkout, which this study runs from now on."""
        if self.checkout == CHECKOUT:
            self.checkout = self.folder.with_name("own checkout")
            # With __pycache__ and modification times, so that Numba does not compile again.
            for part in ("src", "workflow", "profiles"):
                shutil.copytree(CHECKOUT / part, self.checkout / part)
            for part in ("Snakefile", "config.yaml"):
                shutil.copy(CHECKOUT / part, self.checkout)
        return self.checkout / name

    def edit(self, module, pattern, replacement):
        path = self.source(f"src/replaycm/{module}")
        text, count = re.subn(pattern, replacement, path.read_text(), count=1, flags=re.MULTILINE)
        assert count, f"{module} has no {pattern}"
        path.write_text(text)

    def append(self, module, text):
        self.edit(module, r"\Z", text)
