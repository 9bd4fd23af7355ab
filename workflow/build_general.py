"""Rebuild the detector that ships with the package: `make general DATA=REFERENCE_DATA`.

It is the preset `general` on crowd-sourced live speech and the sample of ASVspoof 2019 PA, with measured
rooms, noise and loudspeakers. The work goes to results/general.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd

from replaycm.detector.shipped import GENERAL_FILE

TABLE = Path("results/general.csv")
# The live files name no speakers, so they go to the subsets in turn.
TURNS = ("eval", "train", "train", "dev", "train", "train")


def corpus(data: Path) -> pd.DataFrame:
    files = sorted(data.glob("live-speech/*/*.flac"))
    live = pd.DataFrame(
        {
            "utterance": [f"{file.parent.name}/{file.stem}" for file in files],
            "path": files,
            "label": "genuine",
            "subset": [TURNS[place % len(TURNS)] for place in range(len(files))],
            "source": [file.parent.name for file in files],
        }
    )
    pa = pd.read_csv(data / "asvspoof2019-pa/corpus.csv", usecols=["path", "label", "subset", "speaker"])
    files = [data / "asvspoof2019-pa" / path for path in pa.path]
    return pd.concat([live, pa.assign(utterance=[file.stem for file in files], path=files, source="pa")])


def main(data: Path, *more: str) -> None:
    if missing := [
        name for name in ("live-speech", "asvspoof2019-pa", "acoustics") if not (data / name).is_dir()
    ]:
        sys.exit(f"{data} has no {missing[0]}. Give the folder of reference data: make general DATA=FOLDER.")
    TABLE.parent.mkdir(exist_ok=True)
    corpus(data).to_csv(TABLE, index=False)
    settings = {
        "corpus": TABLE,
        "augment.rooms": data / "acoustics/rooms",
        "augment.noise": data / "acoustics/noise",
        "simulate_replay.loudspeakers": data / "acoustics/loudspeakers",
    }
    words = [f"{name}={value}" for name, value in settings.items()]
    if status := subprocess.call(
        [sys.executable, "-m", "replaycm", "run", "--preset", "general", *words, *more]
    ):
        sys.exit(status)
    shutil.copyfile("results/general/detector.h5", GENERAL_FILE)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "").resolve(), *sys.argv[2:])
