import copy
import fcntl
import os
import shutil

import pytest
from reruns.sabotage import Saboteur
from reruns.study import SETTINGS, SIZES, Study, recorded_row, write_table


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """One finished run, which all workers share and no test changes. Every name in it has a space."""
    root = tmp_path_factory.getbasetemp()
    shared = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "shared base"
    corpus = shared / "the corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    study = Study(shared / "first run", {**SETTINGS, "corpus": str(corpus / "corpus.csv")})
    with (shared / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (study.results / "eer.csv").exists():
            places = [(subset, index) for subset, size in SIZES.items() for index in range(size)]
            write_table(corpus, [recorded_row(corpus, *place) for place in places])
            study.run()
    return study


@pytest.fixture
def unstarted(base, tmp_path):
    """The base's settings in an empty folder."""
    return Study(tmp_path / "a run", copy.deepcopy(base.config))


@pytest.fixture
def study(base, unstarted):
    """A copy of the finished base."""
    shutil.copytree(base.folder, unstarted.folder)
    return unstarted


@pytest.fixture
def saboteur(tmp_path):
    with Saboteur(tmp_path / "saboteur") as saboteur:
        yield saboteur
