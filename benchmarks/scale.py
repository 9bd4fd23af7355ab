"""A generated corpus of the size of ASVspoof 2017, and one of a tenth of it, through all four streams."""

import shutil
from pathlib import Path

from benchmarks.measuring import ONE_SIZE, preset, show, stages, timed, warm_up, workflow
from replaycm.corpus.demo.table import demo_corpus


def run(corpus: Path, folder: Path) -> None:
    warm_up(folder)
    full = preset("asvspoof2017-size")["demo"]
    tenth = full | {subset: full[subset] // 10 for subset in ("train", "dev", "eval")}
    for name, demo in (("tenth", tenth), ("full", full)):
        # The audio is made first, and then read through a table as any corpus would be.
        source, config = folder / f"{name}-audio", {"corpus": f"../{name}-audio/table.csv", "gmm": ONE_SIZE}
        workflow(source, {"demo": demo}, flags=["--until", "screen"])
        _write_table(source, demo)
        seconds = timed(workflow, folder / name, config)
        show(f"{name}: {seconds:.0f} s from a cold cache to the default target", stages(folder / name), 1)
        print(f"\nA rerun with nothing to do: {timed(workflow, folder / name, config, repeats=3):.2f} s")
        for used in (source, folder / name):
            shutil.rmtree(used)


def _write_table(folder: Path, demo: dict) -> None:
    table = demo_corpus(train=demo["train"], dev=demo["dev"], eval=demo["eval"], seed=0).utterances
    paths = {path.stem: path for path in folder.glob("results/cache/demo_audio/*/*.wav")}
    table.assign(path=table.utterance.map(paths)).to_csv(folder / "table.csv", index=False)
