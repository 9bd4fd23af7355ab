"""The paper and the extended preset through the workflow, with the speakers rotated through five folds."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from benchmarks.measuring import preset, show, utterances, workflow
from replaycm.fusion.systems import system_name
from replaycm.pipeline.settings import Settings

FOLDS = 5


def _eval_eers(folder: Path, config: dict) -> dict[str, float]:
    def experiment(streams: list[str]) -> tuple[pd.Series, pd.Series, str]:
        workflow(folder, config | {"streams": streams}, "eer.csv")
        table = pd.read_csv(folder / "results/x/eer.csv", index_col="system")
        dev, evaluation = (table[table.subset == subset].eer for subset in ("dev", "eval"))
        return dev, evaluation, table.index[table.selected][0]

    dev, eers, selected = experiment(paper := Settings().streams)
    dlfs = [name for name in eers.index if name.startswith("dlfs-")]
    figures = {f"paper: {name}": eers[name] for name in [*(f"cohort-{stream}" for stream in paper), *dlfs]}
    figures["paper: the DLFS subset that dev chooses"] = eers[dev[dlfs].idxmin()]
    figures["paper: the selected system"] = eers[selected]

    dev, eers, selected = experiment(streams := preset("extended")["streams"])
    figures["preset: the selected system"] = eers[selected]
    figures["preset: the lowest dev EER of all systems"] = eers[dev.idxmin()]
    figures |= {f"preset: {kind} of all": eers[system_name(kind, streams)] for kind in ("mean", "dlfs")}
    figures |= {f"preset: {name} alone": eers[f"raw-{name}"] for name in streams}
    # Up to six streams, every logistic subset is in the table, so the ablation needs no further run.
    return figures | {
        f"preset: without {name}": eers[system_name("logistic", set(streams) - {name})] for name in streams
    }


def run(corpus: Path, folder: Path) -> None:
    table, columns = utterances(corpus), defaultdict(list)
    group = table.speaker.map({name: place % FOLDS for place, name in enumerate(sorted(set(table.speaker)))})
    for fold in range(FOLDS):
        subsets = group.map(defaultdict(lambda: "train", {fold: "eval", (fold + 1) % FOLDS: "dev"}))
        table.assign(subset=subsets).to_csv(rotated := folder / f"fold{fold}.csv", index=False)
        for column, trim in (("untrimmed", False), ("trimmed", True)):
            columns[column].append(_eval_eers(folder, {"corpus": str(rotated), "trim": trim}))
        columns["demo"].append(_eval_eers(folder, {"demo": {"seed": fold}}))
    by_fold = {name: pd.DataFrame(rows) for name, rows in columns.items()}
    means = pd.DataFrame({name: rows.mean() for name, rows in by_fold.items()})
    show(
        "Eval EER in percent: the mean of five folds, or of five demo seeds",
        means.reset_index(names="system"),
        1,
    )
    for name, rows in by_fold.items():
        shown = rows[["paper: the DLFS subset that dev chooses", "preset: the selected system"]]
        show(f"By fold, {name}", shown, 1)
