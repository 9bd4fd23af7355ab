"""Opening results/NAME from Python. Nothing is read before it is asked for, and nothing is written."""

from os import PathLike
from pathlib import Path

import yaml

from replaycm.pipeline.paths import RESULTS
from replaycm.pipeline.publishing.manifest import SETTINGS
from replaycm.pipeline.saved.cached import CachedRuns
from replaycm.pipeline.saved.experiment import SavedExperiment
from replaycm.pipeline.saved.study import SavedStudy
from replaycm.results.published import FolderFiles, Published
from replaycm.support.errors import InputError

_MAIN_FILES = ("eer.csv", "runs.csv")


def load_experiment(folder: str | PathLike[str]) -> SavedExperiment | SavedStudy:
    """The finished experiment or study in this folder, or of this name under ./results."""
    given = Path(folder).expanduser()
    places = [RESULTS / given, given] if "/" not in str(folder) else [given, RESULTS / given]
    found = next((place for place in places if _is_finished(place)), None)
    if found is None:
        known = ", ".join(sorted(path.name for path in RESULTS.glob("*") if _is_finished(path))) or "none"
        raise InputError(
            f"{places[0]} holds no finished experiment. Give the folder of one, or a name under ./{RESULTS}, "
            f"which has {known}."
        )
    published, cached = Published(FolderFiles(found.absolute()), found), CachedRuns(found)
    if cached.is_study:
        return SavedStudy(published, cached)
    with published.reading(SETTINGS) as content:
        settings = dict(yaml.safe_load(content))
    return SavedExperiment(published, settings, cached)


def _is_finished(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _MAIN_FILES)
