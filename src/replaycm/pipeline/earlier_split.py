"""Where an earlier run put each utterance, so that a drawn split leaves them there as the corpus grows."""

import csv
from collections import UserDict
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

import yaml

from replaycm.corpus.options import Split
from replaycm.corpus.utterances import SUBSETS
from replaycm.pipeline.manifest import MANIFEST, SETTINGS, Manifest
from replaycm.pipeline.paths import RESULTS
from replaycm.support.errors import InputError
from replaycm.support.spreadsheet import uncelled


class EarlierSplit(UserDict[str, str]):
    """From this experiment's `inputs.csv` or else another's, with the same corpus and `split` settings.

    It is read on first use, since most corpora name their own subsets.
    """

    def __init__(self, experiment: str, source: str, split: Split) -> None:
        self._experiment, self._source, self._split = experiment, source, split

    @cached_property
    def data(self) -> dict[str, str]:  # type: ignore[override]
        files = sorted(
            RESULTS.glob("*/inputs.csv"), key=lambda file: (file.parent.name != self._experiment, file)
        )
        for file in files:
            if self._has_the_same_split(file.parent):
                with file.open(encoding="utf-8", newline="") as lines:
                    rows = csv.DictReader(lines)
                    return {
                        uncelled(row["utterance"]): row["subset"] for row in rows if row["subset"] in SUBSETS
                    }
        return {}

    def _has_the_same_split(self, folder: Path) -> bool:
        try:
            manifest = Manifest.read(folder / MANIFEST)
        except InputError:  # that experiment's own run says so
            return False
        if manifest.corpus != self._source or not all(
            manifest.wrote(folder, name) for name in (SETTINGS, "inputs.csv")
        ):
            return False
        return bool(yaml.safe_load((folder / SETTINGS).read_bytes()).get("split") == asdict(self._split))
