"""Corpora of the largest sizes in use, made in seconds: score files, and hard links to a few recordings."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile

from replaycm.corpus.layouts import ASVSPOOF2019_PA, PHASE_SIZES_2021

RATE = 16000
LINKS_A_FILE = 50_000  # ext4 allows 65,000
SPEAKERS = 67
STREAMS = ("a", "b", "c", "d")


def scored_table(folder: Path, trials: int) -> dict[str, Any]:
    """The config of a table with two conditions, and of four systems' scores, with EERs of 16 to 23%."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, sizes = np.random.default_rng(0), {"dev": trials // 30, "eval": trials}
    subset = np.repeat(list(sizes), list(sizes.values()))
    genuine, speaker = rng.random(len(subset)) < 0.13, rng.integers(SPEAKERS, size=len(subset))
    table = pd.DataFrame(
        {
            "utterance": [f"PA_E_{1_000_000 + row}" for row in range(len(subset))],
            "label": np.where(genuine, "genuine", "spoof"),
            "subset": subset,
            "speaker": _named("PA_", speaker + SPEAKERS * (subset == "dev")),
            "room": _named("R", rng.integers(9, size=len(subset))),
            "attack": np.where(genuine, "", _named("A", rng.integers(27, size=len(subset)))),
        }
    )
    table.to_csv(folder / "table.csv", index=False)
    shared = 0.6 * rng.standard_normal(len(table)) + 0.1 * rng.standard_normal(SPEAKERS)[speaker]
    features: dict[str, dict[str, str]] = {stream: {"type": "scores"} for stream in STREAMS}
    for stream, gap in zip(STREAMS, (1.0, 0.9, 0.8, 0.75), strict=True):
        scores = shared + 0.8 * rng.standard_normal(len(table)) + np.where(genuine, gap, -gap)
        for name in sizes:
            features[stream][name] = str(path := folder / f"{stream}.{name}.txt")
            rows = subset == name
            _write(path, map("{} {!r}".format, table.utterance[rows].tolist(), scores[rows].tolist()))
    return {"corpus": str(folder / "table.csv"), "streams": list(STREAMS), "features": features}


def answer_key(folder: Path, trials: int) -> list[str]:
    """The arguments of `evaluate` for files in the form of 2021 PA, with 2.5 verification trials a trial."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, lines = np.random.default_rng(0), [_line_of_2021(row).split() for row in range(trials)]
    _write(folder / "key.txt", map(" ".join, lines))
    scores = (rng.standard_normal(trials) + 2 * (np.arange(trials) % 8 == 0)).tolist()
    _write(folder / "scores.txt", (f"{lines[row][1]} {scores[row]!r}" for row in rng.permutation(trials)))
    kinds = {"spoof": ["spoof"], "bonafide": ["target", *["nontarget"] * 12]}
    with (folder / "asv-key.txt").open("w") as key, (folder / "asv.txt").open("w") as verification:
        for row, cells in enumerate(lines):
            for claim, kind in enumerate(kinds[cells[9]]):
                speaker = f"PA_{(row + claim) % SPEAKERS:04d}"
                key.write(f"{speaker} {' '.join(cells[1:9])} {kind} notrim eval\n")
                verification.write(f"{speaker} {cells[1]} {scores[row - claim] - 4 * (claim > 0):.6f}\n")
    return ["scores.txt", "key.txt", "--verification-scores", "asv.txt", "--verification-key", "asv-key.txt"]


def asvspoof2019(folder: Path, share: float, recordings: Sequence[Path]) -> Path:
    """The layout of 2019 PA, with this share of its trials."""
    for subset, size in ASVSPOOF2019_PA.published_sizes.items():
        ids = [f"PA_{subset[0].upper()}_{row + 1:07d}" for row in range(round(size * share))]
        _link(recordings, folder / f"ASVspoof2019_PA_{subset}" / "flac", ids)
        kinds = ["- bonafide", *(f"{first}{second} spoof" for first in "ABC" for second in "ABC")]
        _write(
            folder / "ASVspoof2019_PA_cm_protocols" / f"{ASVSPOOF2019_PA.protocol_name(subset)}.txt",
            (
                f"PA_{subset}{row % SPEAKERS} {name} {'abc'[row % 3] * 3} {kinds[row % 10]}"
                for row, name in enumerate(ids)
            ),
        )
    return folder


def asvspoof2021(folder: Path, share: float, recordings: Sequence[Path]) -> Path:
    """The layout of 2021 PA with this share of its trials, all in the eval phase so that all are scored."""
    ids = [f"PA_E_{1_000_001 + row}" for row in range(round(sum(PHASE_SIZES_2021.values()) * share))]
    for part in range(7):
        _link(recordings, folder / f"ASVspoof2021_PA_eval_part{part:02d}" / "flac", ids[part::7])
    _write(folder / "keys/PA/CM/trial_metadata.txt", map(_line_of_2021, range(len(ids))))
    return folder


def _line_of_2021(row: int) -> str:
    replay = f"d{row % 6} r{row % 9} m{row % 3} s{row % 4} c{row % 5} spoof"
    kind = replay if row % 8 else f"D{row % 6} - - - - bonafide"
    return f"PA_{row % SPEAKERS:04d} PA_E_{1_000_001 + row} R{row % 9} M{row % 3} {kind} notrim eval"


def short_recordings(folder: Path, sizes: dict[str, int], seconds: float) -> Path:
    """A table of WAV files of noise, which is duller in a spoof. No two are alike."""
    rng, rows = np.random.default_rng(0), ["path,label,subset,speaker"]
    for subset, size in sizes.items():
        (folder / subset).mkdir(parents=True, exist_ok=True)
        for row in range(size):
            noise = rng.standard_normal(int(RATE * seconds * rng.uniform(0.8, 1.2)), np.float32)
            noise[1:] += noise[:-1] * (rng.normal(0.2 * (row % 2), 0.1))
            soundfile.write(folder / (path := f"{subset}/{subset}{row:06d}.wav"), 0.05 * noise, RATE)
            rows.append(f"{path},{'spoof' if row % 2 else 'genuine'},{subset},{subset}{row % SPEAKERS}")
    _write(folder / "table.csv", rows)
    return folder / "table.csv"


def _named(prefix: str, numbers: np.ndarray) -> np.ndarray:
    return np.array([f"{prefix}{number:04d}" for number in range(numbers.max() + 1)], dtype=object)[numbers]


def _link(recordings: Sequence[Path], folder: Path, ids: Sequence[str]) -> None:
    """The links are to copies of the recordings, which may lie on another disk."""
    folder.mkdir(parents=True, exist_ok=True)
    paths, block = [f"{folder}/{name}.flac" for name in ids], LINKS_A_FILE * len(recordings)
    for row, path in enumerate(paths):
        first = row - row % block + row % len(recordings)
        if first == row:
            Path(path).write_bytes(recordings[row % len(recordings)].read_bytes())
        else:
            os.link(paths[first], path)


def _write(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
