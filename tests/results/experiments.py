"""Small experiments, run in this process: Snakemake and a Python for each job would cost ten times more."""

import csv
import html
import io
import re
import wave
from contextlib import chdir
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from harness import CHECKOUT

from replaycm.pipeline.cache import Bundle, load
from replaycm.pipeline.keys.recipe import Recipe
from replaycm.pipeline.run import Run
from replaycm.pipeline.stages.__main__ import run_job
from replaycm.support.threads import single_threaded

RATE = 16000


def planned(config):
    """The experiment or study, and the functions beside the rules, in a Snakefile's own namespace."""
    namespace = {"RUN": Run(config)}
    for path in sorted((CHECKOUT / "workflow/rules").glob("*.smk"), key=lambda path: path.stem != "common"):
        python = re.sub(
            r"^(rule \w+|wildcard_constraints):\n(    .*\n)+", "", path.read_text(), flags=re.MULTILINE
        )
        exec(python, namespace)
    (experiment,) = namespace["RUN"].named.values()
    return experiment, SimpleNamespace(**namespace)


def make(path):
    """Run the job of this cached file, after those of its inputs."""
    if not Path(path).exists():
        recipe = Recipe.read(Path(path).stem)
        for earlier in chain(*recipe.input.values()):
            make(earlier)
        with single_threaded():  # as in a job's own process
            run_job(Path(path).parent.name, recipe, Path(path))
    return Path(path)


def run_jobs(config, *stages):
    """The bundles of these stages."""
    experiment, rules = planned(config)
    return [load(Bundle, make(getattr(rules, f"{stage}_path")(experiment))) for stage in stages]


class Made:
    """The files that an experiment's tables and report stages make."""

    def __init__(self, folder, config):
        with chdir(folder):
            tables, report = run_jobs(config, "tables", "report")
        self.tables, self.files = tables.files, report.files
        self.folder, self.summary, self.closing_table = folder, report.summary, tables.summary
        self.page = self.files["report.html"].decode()

    def rows(self, name):
        return list(csv.DictReader(io.StringIO((self.tables | self.files)[name].decode())))

    def text(self, section):
        markup = re.search(rf'<section id="{section}">(.*?)</section>', self.page, re.DOTALL)[1]
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup.replace("<wbr>", ""))).split())


def write_table(folder, rows):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "corpus.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return str(folder / "corpus.csv")


def trials(**sizes):
    """Rows of a corpus table, with the classes in turn."""
    return [
        {"utterance": f"{subset}{n:04d}", "subset": subset, "label": "spoof" if n % 2 else "genuine"}
        for subset, size in sizes.items()
        for n in range(size)
    ]


def score_config(folder, rows, gaps):
    """Score streams with unit noise. `gaps` gives each a function: how far below 0 a spoof's row lies."""
    corpus, rng, features = write_table(folder, rows), np.random.default_rng(0), {}
    for stream, gap in gaps.items():
        features[stream] = {"type": "scores"}
        for subset in sorted({row["subset"] for row in rows} - {"train"}):
            lines = [
                f"{row['utterance']} {rng.normal() + (-gap(row) if row['label'] == 'spoof' else 1)}\n"
                for row in rows
                if row["subset"] == subset
            ]
            path = folder / f"{stream}.{subset}.txt"
            path.write_text("".join(lines))
            features[stream][subset] = str(path)
    return {"corpus": corpus, "streams": list(gaps), "features": features}


def audio_config(folder, rows, lead):
    """Noise between faint pauses, duller in a spoof. `lead` gives a row's seconds of leading pause."""
    rng = np.random.default_rng(0)
    for row in rows:
        sound = rng.normal(size=int(rng.uniform(0.2, 0.3) * RATE))
        sound += np.roll(sound, 1) * (0.5 if row["label"] == "spoof" else 0)
        before, after = (
            rng.normal(0, 0.01, int(RATE * (s + rng.uniform(0, 0.05)))) for s in (lead(row), 0.05)
        )
        samples = np.concatenate([before, sound / sound.std(), after]) * rng.uniform(1000, 4000)
        row["path"] = f"{row['utterance']}.wav"
        with wave.open(str(folder / row["path"]), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(samples.astype("<i2").tobytes())
    gmm = {"components": 1, "iterations": 1}
    return {"corpus": write_table(folder, rows), "streams": ["lfs"], "gmm": gmm, "shard_size": 25}
