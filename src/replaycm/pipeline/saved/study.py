"""A finished study's tables, and each of its runs as an experiment."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from replaycm.pipeline.saved.by_name import tables_of
from replaycm.pipeline.saved.cached import CachedRuns
from replaycm.pipeline.saved.experiment import SavedExperiment
from replaycm.results.published import Published
from replaycm.results.study.runs import RunKey, described, value_text
from replaycm.support.errors import InputError


class SavedStudy:
    def __init__(self, published: Published, cached: CachedRuns) -> None:
        self.published, self._cached = published, cached

    def __repr__(self) -> str:
        return f"<study {self.published.place}: {len(self._cached.runs):,} runs>"

    @property
    def runs(self) -> pd.DataFrame:
        return self.published.table("runs.csv")

    @property
    def summary(self) -> pd.DataFrame:
        return self.published.table("summary.csv")

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        return tables_of(self.published)

    def __iter__(self) -> Iterator[tuple[RunKey, SavedExperiment]]:
        """Every run: its `values`, `seed` and `fold`, and the experiment."""
        return ((key, self._opened(place)) for place, (key, _) in enumerate(self._cached.runs))

    def run(
        self, values: Mapping[str, Any] | None = None, *, seed: int | None = None, fold: int | None = None
    ) -> SavedExperiment:
        """The run with these values, by dotted name. What is the same in all runs may be left out."""
        asked = {**(values or {}), "seed": seed, "fold": fold}
        wanted = {
            name: _text(value) for name, value in asked.items() if value is not None or name in (values or {})
        }
        keys = [{**key.values, "seed": key.seed, "fold": key.fold} for key, _ in self._cached.runs]
        texts = [{name: _text(value) for name, value in key.items()} for key in keys]
        places = [place for place, own in enumerate(texts) if wanted.items() <= own.items()]
        if len(places) != 1:
            options = (
                f"{name} ({', '.join(dict.fromkeys(own[name] for own in texts))})" for name in texts[0]
            )
            raise InputError(
                f"{self.published.place}: {len(places):,} runs match. Pick one by {', '.join(options)}."
            )
        return self._opened(places[0])

    def _opened(self, place: int) -> SavedExperiment:
        key, contents = self._cached.runs[place]
        name = f"{self.published.place} ({described({**key.values, 'seed': key.seed, 'fold': key.fold})})"
        published = Published(self._cached.files(contents.tables), name)
        return SavedExperiment(published, contents.settings, self._cached, place)


def _text(value: Any) -> str:
    """The same for a value from the config and for its cell in a table."""
    value = value.item() if hasattr(value, "item") else value
    return value_text(int(value) if isinstance(value, float) and value.is_integer() else value)
