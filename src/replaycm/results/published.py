"""An experiment's tables and score files, read back: from results/NAME, or from one run of a study."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd
import yaml

from replaycm.support.errors import InputError
from replaycm.support.spreadsheet import uncelled

SELECTED = "selected"  # stands for the system that each run selected
_FILE_COLUMNS = ["file_bytes", "file_mtime_ns"]


class FolderFiles(Mapping[str, bytes]):
    """Its tables and score files by their paths in it, each read when it is asked for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __getitem__(self, name: str) -> bytes:
        if not (self._folder / name).is_file():
            raise KeyError(name)
        return (self._folder / name).read_bytes()

    def __iter__(self) -> Iterator[str]:
        paths = (
            path for form in ("*.csv", "tables/*.csv", "scores/*/*.txt") for path in self._folder.glob(form)
        )
        return iter(sorted(path.relative_to(self._folder).as_posix() for path in paths))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def read_table(content: bytes, *, as_text: bool = False) -> pd.DataFrame:
    """One of our CSV files. Only an empty cell is missing, since NA and null may be names."""
    table = pd.read_csv(
        io.BytesIO(content),
        keep_default_na=False,
        na_values=None if as_text else [""],
        dtype=str if as_text else dict.fromkeys(["utterance", "subset", "stream", "speaker"], str),
    )
    if b"'" in content:
        for name in table.select_dtypes(exclude=["number", "bool"]):
            table[name] = table[name].map(lambda cell: uncelled(cell) if isinstance(cell, str) else cell)
    return table.rename(columns=uncelled)


@lru_cache(maxsize=20)  # a study's runs have one table a fold
def _labelled_trials(inputs: bytes) -> dict[str, pd.DataFrame]:
    table = read_table(inputs, as_text=True).set_index("utterance")
    labelled = table[(table["label"] != "") & (table["subset"] != "train")]
    return {str(name): rows[["label", "speaker"]].sort_index() for name, rows in labelled.groupby("subset")}


class Published:
    """`place` names it in messages."""

    def __init__(self, files: Mapping[str, bytes], place: object) -> None:
        self.files, self.place = files, place

    @contextmanager
    def reading(self, name: str) -> Iterator[bytes]:
        try:
            yield self.files[name]
        except (KeyError, IndexError, TypeError, ValueError, yaml.YAMLError):
            raise InputError(
                f"{self.place}: {name} is missing or was changed. Move any files of your own away, delete "
                "the folder and run that experiment again: it is restored from the cache."
            ) from None

    def table(self, name: str) -> pd.DataFrame:
        with self.reading(name) as content:
            return read_table(content)

    @cached_property
    def eer(self) -> pd.DataFrame:
        return self.table("eer.csv")

    @cached_property
    def selected(self) -> str:
        with self.reading("eer.csv"):
            return self.eer["system"][self.eer["selected"]].iloc[0]

    def utterances(self) -> pd.DataFrame:
        with self.reading("inputs.csv") as content:
            return read_table(content, as_text=True).drop(columns=_FILE_COLUMNS)

    @cached_property
    def trials(self) -> dict[str, pd.DataFrame]:
        """Of each set with figures: the `label` and `speaker` of its labelled trials, by utterance."""
        with self.reading("inputs.csv") as content:
            trials = _labelled_trials(content)
        with self.reading("eer.csv"):
            sources = {subset: subset.partition("+")[0] for subset in self.eer["subset"]}
        return {subset: trials[source] for subset, source in sources.items() if source in trials}

    def systems(self, subset: str) -> list[str]:
        """Those with a score file."""
        names = (name.split("/") for name in self.files)
        return [parts[1] for parts in names if parts[0] == "scores" and parts[2] == f"{subset}.txt"]

    def scores(self, system: str, subset: str, ids: pd.Index | None = None) -> pd.Series:
        """Of these utterances, or else of all."""
        with self.reading(
            f"scores/{self.selected if system == SELECTED else system}/{subset}.txt"
        ) as content:
            words = content.decode().split()
            scores = pd.Series(
                list(map(float, words[1::2])), pd.Index(words[::2], name="utterance"), name=system
            )
            return scores if ids is None else scores.loc[ids]
