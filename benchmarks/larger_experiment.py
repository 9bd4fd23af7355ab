"""The part `experiment` on the corpus four times over, where starting jobs weighs less."""

from pathlib import Path

import pandas as pd

from benchmarks import experiment
from benchmarks.measuring import utterances

COPIES = 4


def run(corpus: Path, folder: Path) -> None:
    originals = utterances(corpus)
    table = pd.concat([originals] * COPIES, ignore_index=True)[["path", "label", "subset", "speaker"]]
    links = [folder / f"{row}{Path(path).suffix}" for row, path in table.path.items()]
    for link, path in zip(links, table.path, strict=True):
        link.unlink(missing_ok=True)
        link.symlink_to(path)
    table.assign(path=links).to_csv(folder / "corpus.csv", index=False)
    experiment.run(folder / "corpus.csv", folder)
