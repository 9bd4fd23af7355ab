"""Planning at the size of ASVspoof 2019 PA, and fusion and tables with many streams or trials."""

import re
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measuring import show, stages, timed, workflow

PA_2019 = {"train": 54_000, "dev": 29_700, "eval": 134_730}


def _table(folder: Path, sizes: dict[str, int]) -> pd.DataFrame:
    folder.mkdir(exist_ok=True)
    subsets = np.repeat(list(sizes), list(sizes.values()))
    numbers = np.arange(len(subsets))
    return pd.DataFrame(
        {
            "utterance": [f"u{number:07}" for number in numbers],
            "label": np.where(numbers % 7 == 0, "genuine", "spoof"),
            "subset": subsets,
            "speaker": [f"{subset}{number % 24}" for subset, number in zip(subsets, numbers, strict=True)],
            "attack": [f"a{number % 57}" if number % 7 else "" for number in numbers],
        }
    )


def _score_streams(folder: Path, streams: int, sizes: dict[str, int]) -> None:
    table, rng, features = _table(folder, sizes), np.random.default_rng(0), {}
    table.to_csv(folder / "table.csv", index=False)
    for name in (f"s{number}" for number in range(streams)):
        scores = table.assign(score=rng.standard_normal(len(table)) + (table.label == "genuine") - 0.5)
        for subset, rows in scores.groupby("subset"):
            rows[["utterance", "score"]].to_csv(
                folder / f"{name}.{subset}", sep=" ", header=False, index=False
            )
        features[name] = {"type": "scores", "dev": f"{name}.dev", "eval": f"{name}.eval"}
    seconds = timed(
        workflow, folder, {"corpus": "table.csv", "streams": list(features), "features": features}
    )
    show(f"{streams} streams on {len(table):,} trials: {seconds:.0f} s", stages(folder), 1)


def run(corpus: Path, folder: Path) -> None:
    table = _table(planning := folder / "planning", PA_2019)
    table["path"] = table.utterance + ".flac"
    for path in table.path:
        (planning / path).touch()  # a dry run only looks at sizes and times
    table.to_csv(planning / "table.csv", index=False)
    start = time.perf_counter()
    jobs = re.findall(
        r"^total\s+(\d+)",
        workflow(planning, {"corpus": "table.csv", "band_edge_hz": None}, flags=["-n"]),
        re.MULTILINE,
    )[0]
    print(f"\nA dry run at {len(table):,} utterances: {time.perf_counter() - start:.1f} s, {jobs} jobs")
    _score_streams(folder / "streams", 12, {"dev": 1710, "eval": 13_306})
    _score_streams(folder / "trials", 4, {"dev": PA_2019["dev"], "eval": PA_2019["train"] + PA_2019["eval"]})
