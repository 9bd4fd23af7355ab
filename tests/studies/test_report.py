"""A study's page in a browser, and its tables through LaTeX."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from latex import compile_tables

from replaycm.results.study.finished import FinishedStudy
from replaycm.results.study.page import StudyReport
from replaycm.results.study.runs import RunKey
from replaycm.results.study.tables import StudyTables

pytestmark = pytest.mark.slow


def test_a_real_study(folder, open_report):
    results = folder / "results/widths"
    files = {path.relative_to(results).as_posix(): path.read_bytes() for path in results.rglob("*.*")}
    compile_tables(files)
    report = open_report(files)
    report.check()
    assert report.column("#study_settings", "features.mfs.width") == ["2", "5"]
    links = report.page.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))")
    assert links and set(links) <= set(files)


def test_a_large_study_with_users_text_for_values(open_report):
    varied = {
        "features.own.options.window": ["<script>alert(1)</script>", "окно ≥ 5%", r"$\input{x}$_&"],
        "streams": [["own"], ["own", "cqcc", "mfcc", "lfs", "mfs"]],
        "augment.rooms": [f"/home/someone/{name}/rooms" for name in ("a", "b", "c", "d")],
    }
    keys = [
        RunKey(dict(zip(varied, one, strict=True)), seed)
        for one in product(*varied.values())
        for seed in (0, 1)
    ]
    rows = pd.DataFrame(
        product(["raw-own", "cohort-own"], ["dev", "eval", "eval+noise-20db"]), columns=["system", "subset"]
    )
    rng, rows = np.random.default_rng(0), rows.assign(selected=rows.system == "raw-own")
    tables = [rows.assign(**{name: rng.uniform(0, 50, 6) for name in ("eer", "miss_rate")}) for _ in keys]
    files = StudyReport(StudyTables(FinishedStudy(keys, tables), {}), ["corpus"], []).files({"vary": varied})
    compile_tables(files)
    report = open_report(files)
    report.check()
    assert report.column("#study_settings", "features.own.options.window")[0] == "<script>alert(1)</script>"
    assert report.column("#study_settings", "augment.rooms")[:2] == ["a/rooms", "b/rooms"]
    assert b"someone" not in files["report.html"]
