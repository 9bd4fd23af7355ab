from contextlib import chdir

import pytest
from harness import snakemake
from results.experiments import run_jobs

STUDY = {
    "experiment": "widths",
    "streams": ["mfs", "colour"],
    "gmm": {"components": 4, "iterations": 2},
    "demo": {"train": 24, "dev": 24, "eval": 24, "seconds": 0.4},
    "vary": {"features.mfs.width": [2, 5]},
    "seeds": 2,
    "folds": 3,
}


@pytest.fixture(scope="session")
def config():
    return STUDY


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Where the study has run."""
    folder = tmp_path_factory.mktemp("study")
    with chdir(folder):
        run_jobs(STUDY, "study")  # leaves Snakemake only the publishing
    (folder / "console.txt").write_text(snakemake(folder, STUDY).stdout)
    return folder
