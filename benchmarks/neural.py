"""The neural preset beside the extended one, on trimmed audio, with the speakers rotated."""

from pathlib import Path

import pandas as pd

from benchmarks.folds import rotated
from benchmarks.measuring import preset, show, stages, timed, workflow

NOISY = "noise-30db"


def _eers(folder: Path, name: str) -> pd.Series:
    """Of the selected system and, for the neural preset, of each stream and of dev's best DLFS."""
    table = pd.read_csv(folder / "results/x/eer.csv")
    dev = table[table.subset == "dev"]
    names = {dev.system[dev.selected].item(): f"{name}, selected"}
    if name == "neural":
        names |= {system: system for system in dev.system if system.startswith("raw-")}
        names[dev[dev.system.str.startswith("dlfs-")].nsmallest(1, "eer").system.item()] = "best DLFS on dev"
    tests = table[table.system.isin(names) & (table.subset != "dev")]
    return tests.assign(system=tests.system.map(names)).set_index(["subset", "system"]).eer


def run(corpus: Path, folder: Path) -> None:
    eers, costs = {}, []
    for fold in rotated(corpus, folder):
        parts = []
        for name in ("neural", "extended"):
            own, config = folder / f"{fold.stem}-{name}", preset(name) | {"trim": True, "stress": [NOISY]}
            seconds = timed(workflow, own, config | {"corpus": str(fold)})
            parts.append(_eers(own, name))
            costs.append([fold.stem, name, seconds / 60, stages(own)["peak MB"].max()])
        eers[fold.stem] = pd.concat(parts)
    table = pd.DataFrame(eers).sort_index()
    show("Eval EER in percent", table.assign(mean=table.mean(axis=1)).reset_index(), 1)
    show("Each run", pd.DataFrame(costs, columns=["fold", "preset", "minutes", "largest job, MB"]), 1)
