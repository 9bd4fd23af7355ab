import statistics
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from harness import jobs, replaycm, snakemake
from results.experiments import run_jobs

from replaycm import load_experiment
from replaycm.results.study.choice import choices
from replaycm.results.study.finished import FinishedStudy
from replaycm.results.study.runs import RunKey

WIDTH = "features.mfs.width"


def table(folder, name):
    return pd.read_csv(folder / "results/widths" / name)


def test_a_run_equals_the_same_experiment_alone(folder, config, tmp_path):
    """The lone one knows nothing of studies: another cache, a table with those subsets, and gmm.seed."""
    run = load_experiment(folder / "results/widths").run({WIDTH: 5}, seed=1, fold=2)
    run.utterances.assign(path=f"{folder}/" + run.utterances.path).to_csv(tmp_path / "fold.csv", index=False)
    alone = {"corpus": "fold.csv", "streams": config["streams"], "features": {"mfs": {"width": 5}}}
    with chdir(tmp_path):
        (bundle,) = run_jobs(alone | {"gmm": config["gmm"] | {"seed": 1}}, "tables")
    scores = [name for name in bundle.files if name.startswith("scores/")]
    assert len(scores) == 14 and all(bundle.files[name] == run.published.files[name] for name in scores)
    lines = (folder / "results/widths/runs.csv").read_text().splitlines()
    own = [line.removeprefix("5,1,2,").removesuffix(",True") for line in lines if line.startswith("5,1,2,")]
    assert own == bundle.files["eer.csv"].decode().splitlines()[1:]


def test_a_run_gets_its_own_report_with_no_training(folder, config):
    one = {"vary": None, "seeds": None, "seed": 1, "fold": 2, "features": {"mfs": {"width": 5}}}
    stages = {
        stage for stage, _ in jobs(snakemake(folder, config | one | {"experiment": "one"}, "--dry-run"))
    }
    assert "report" in stages and not stages & {"decode", "features", "train", "scores", "tables"}


def test_the_summary_has_the_mean_and_deviation_of_the_runs(folder):
    runs, summary = table(folder, "runs.csv"), table(folder, "summary.csv")
    assert list(runs)[:5] == [WIDTH, "seed", "fold", "system", "subset"]
    assert len(summary) == 2 * (1 + runs.system.nunique()) * 2
    for row in summary.to_dict("records"):
        is_system = runs.selected if row["system"] == "selected" else runs.system == row["system"]
        eers = runs.eer[is_system & (runs[WIDTH] == row[WIDTH]) & (runs.subset == row["subset"])].tolist()
        expected = statistics.mean(eers), statistics.stdev(eers), 6
        assert (row["eer_mean"], row["eer_sd"], row["runs"]) == pytest.approx(expected, abs=1e-5)
    assert runs[runs.system == "raw-mfs"].groupby([WIDTH, "fold", "subset"]).eer.nunique().max() == 2


def test_the_console_the_page_and_latex_give_the_same_figures(folder):
    row = table(folder, "summary.csv").query("system == 'selected' and subset == 'eval'").iloc[1]
    mean, deviation = f"{row.eer_mean:.2f}", f"{row.eer_sd:.2f}"
    for name in ("console.txt", "results/widths/report.html"):
        assert f"{mean} ± {deviation}" in (folder / name).read_text()
    assert mean in (folder / "results/widths/tables/study_settings.tex").read_text()
    assert (folder / "results/widths/figures/vary1_features_mfs_width.pdf").read_bytes().startswith(b"%PDF")


def test_compare_gives_the_studys_own_interval(folder):
    output = replaycm("compare", "widths", "--system", "selected", cwd=folder).stdout
    row = table(folder, "tables/study_settings.csv").iloc[1]
    assert f"{row.change:+.2f} {row.low:+.2f} to {row.high:+.2f}" in " ".join(output.split())
    assert "with the spread of the 3 folds" in output and "raw-mfs" not in output


def test_a_rerun_has_nothing_to_do_and_a_deleted_table_comes_back(folder, config):
    assert "Nothing to be done" in snakemake(folder, config, "--dry-run").output
    path = folder / "results/widths/tables/study_systems.tex"
    content = path.read_bytes()
    path.unlink()
    assert not jobs(snakemake(folder, config, "--", "results/widths/tables/study_systems.tex"))
    assert path.read_bytes() == content


def study_of(eers, names=("trim",)):
    """`eers` has dev's and eval's, by the varied values and the fold."""
    keys = [RunKey(dict(zip(names, key[:-1], strict=True)), 0, key[-1]) for key in eers]
    rows = {"system": "raw-a", "subset": ["dev", "eval"], "selected": True}
    return FinishedStudy(keys, [pd.DataFrame(rows | {"eer": pair}) for pair in eers.values()])


def test_each_fold_chooses_by_its_own_dev():
    eers = {("a", 0): [5, 10], ("a", 1): [5, 20], ("a", 2): [30, 30]}
    eers |= {("b", 0): [6, 1], ("b", 1): [6, 2], ("b", 2): [7, 3]}  # the better on eval, and on dev's mean
    (choice,) = choices(study_of(eers), "selected")
    assert (choice.by_fold, choice.combination, sorted(choice.held_out)) == ([0, 0, 1], 0, [3, 10, 20])


def test_a_choice_among_equals_flatters_no_figure():
    """One fold's dev is the next one's eval, so choosing by the mean of dev would give about 18.6."""
    rng, quoted = np.random.default_rng(0), []
    for _ in range(20):
        luck = rng.normal(20, 2, (8, 5))
        eers = {(n, fold): [luck[n, (fold + 1) % 5], luck[n, fold]] for n in range(8) for fold in range(5)}
        quoted.append(choices(study_of(eers), "selected")[0].held_out.mean())
    assert np.mean(quoted) == pytest.approx(20, abs=0.6)


def test_dev_does_not_choose_its_own_trials():
    eers = {("x", "a", 0): [1, 1], ("x", "b", 0): [2, 1], ("y", "a", 0): [9, 1], ("y", "b", 0): [8, 1]}
    assert [one.combination for one in choices(study_of(eers, ("corpus", "trim")), "selected")] == [0, 3]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"seeds": 2, "streams": ["colour"]}, "every seed gives the same figures"),
        ({"vary": {"streams": [["mfs"], ["mfs", "colour"]]}}, "leave training noise out"),
        ({"vary": {"miss_rate": [0.1, None]}, "stress": ["gain-down-20db"]}, "Dev chooses nothing"),
        ({"vary": {"demo.seed": [0, 1]}, "streams": ["colour"]}, "no choice of demo.seed"),
    ],
)
def test_other_shapes_of_study(folder, config, changes, expected):
    with chdir(folder):
        (bundle,) = run_jobs(config | {"vary": None, "seeds": None, "folds": None} | changes, "study")
    assert expected in bundle.files["report.html"].decode()
    header = bundle.files["runs.csv"].decode().partition("\n")[0].split(",")
    assert len(set(header)) == len(header)
    assert ("tables/study_test_sets.tex" in bundle.files) == ("stress" in changes)
