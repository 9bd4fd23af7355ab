"""A mapping that loads a value only when it is asked for."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import PurePosixPath
from typing import TypeVar

import pandas as pd

from replaycm.results.published import Published
from replaycm.support.errors import InputError
from replaycm.support.validation import suggestion

T = TypeVar("T")
SHOWN = 12


class UnknownNameError(InputError, KeyError):
    __str__ = InputError.__str__  # KeyError's would put the message in quotes


def known(name: str, names: Collection[str], kind: str) -> str:
    if name not in names:
        cure = suggestion(name, names) if 0 < len(names) <= 10 * SHOWN else f"There are {len(names):,}."
        raise UnknownNameError(f"There is no {kind} {name!r}. {cure}")
    return name


class ByName(Mapping[str, T]):
    def __init__(self, names: Iterable[str], load: Callable[[str], T], kind: str) -> None:
        self._names, self._load, self._kind = dict.fromkeys(names), load, kind

    def __getitem__(self, name: str) -> T:
        return self._load(known(name, self._names, self._kind))

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<{len(self):,} by name: {', '.join(islice(self, SHOWN))}{', ...' * (len(self) > SHOWN)}>"


def tables_of(published: Published) -> ByName[pd.DataFrame]:
    names = (PurePosixPath(name).stem for name in published.files if name.startswith("tables/"))
    return ByName(names, lambda name: published.table(f"tables/{name}.csv"), "table")
