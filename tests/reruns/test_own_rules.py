"""Users' own rules behave as in any workflow."""

import re
import zipfile

import pytest
from harness import CHECKOUT, jobs
from reruns.study import NAME

COPY = """
rule mine:
    input:
        "results/{{experiment}}/eer.csv",
    output:
        "{output}",
    params:
        lines=config.get("custom", {{}}).get("lines", 1),
    shell:
        "{command}"
"""
HEAD = "head -n {params.lines} {input:q} > {output:q}"


def with_rule(study, output, command=HEAD):
    """Returns the target. The study's Snakefile now includes ours."""
    study.checkout = study.folder
    (study.folder / "Snakefile").write_text(
        f'include: "{CHECKOUT}/Snakefile"\n' + COPY.format(output=output, command=command)
    )
    if not (study.folder / "profiles").exists():
        (study.folder / "profiles").symlink_to(CHECKOUT / "profiles")
    return output.format(experiment=NAME)


@pytest.mark.parametrize(
    "output",
    [
        "results/{experiment}/mine.txt",
        "results/plots/{experiment}.pdf",
        pytest.param("results/{experiment}/tables/mine.csv", marks=pytest.mark.slow),
        pytest.param("results/{experiment}/scores/raw-mine/eval.txt", marks=pytest.mark.slow),
    ],
)
def test_a_rule_writes_anywhere_in_results_and_follows_its_settings_and_code(study, output):
    target = with_rule(study, output)
    header, first, *_ = (study.results / "eer.csv").read_text().splitlines(keepends=True)

    def made():
        assert not jobs(study.run("--", target, targets=[]))
        return (study.folder / target).read_text()

    assert made() == header
    study.config["custom"] = {"lines": 2}
    assert made() == header + first
    with_rule(study, output, "echo edited > {output:q}")
    assert made() == "edited\n"


@pytest.mark.slow
def test_a_rule_follows_our_results_and_rests_when_they_do(study):
    target = with_rule(study, "results/{experiment}/mine.txt", "cp {input:q} {output:q}")
    study.run("--", target, targets=[])
    assert "Nothing to be done" in study.run("--", target, targets=[]).output
    study.config["streams"] = ["lfs"]
    study.run("--", target, targets=[])
    assert "mfcc" not in (study.folder / target).read_text()


@pytest.mark.slow
def test_what_a_killed_rule_left_half_written_is_made_again(study):
    halfway = (
        "echo half > {output:q}; if mkdir struck; then kill -KILL $PPID; exit; fi; echo whole >> {output:q}"
    )
    target = with_rule(study, "results/{experiment}/mine.txt", halfway)
    study.run("--", target, targets=[], ok=False)
    assert (study.folder / target).read_text() == "half\n"
    study.run("--", target, targets=[])
    assert (study.folder / target).read_text() == "half\nwhole\n"


@pytest.mark.slow
def test_a_rule_that_fails_shows_its_command(study):
    target = with_rule(study, "results/{experiment}/mine.txt", "exit 3")
    assert re.search(
        r"(?s)Error in rule mine.*exit 3", study.run("-q", "--", target, targets=[], ok=False).output
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("err.csv", "No rule to produce"),
        ("scores/dlfs-mfcc+lfs/eval.txt", "The streams are lfs, mfcc"),
        pytest.param("../other/eer.csv", "No rule to produce", marks=pytest.mark.slow),
    ],
)
def test_a_target_that_does_not_exist_fails_a_dry_run(study, name, message):
    assert message in study.run("--dry-run", targets=[name], ok=False).output


@pytest.mark.slow
def test_the_workflow_is_a_module(study, base):
    (study.folder / "Snakefile").write_text(
        f'module replaycm:\n    snakefile: "{CHECKOUT}/Snakefile"\n    config: config["ours"]\n'
        "use rule * from replaycm as cm_*\n" + COPY.format(output="{experiment}.txt", command=HEAD)
    )
    (study.folder / "config.yaml").write_text("not ours: true\n")
    study.checkout, settings = study.folder, study.config
    study.config = {"ours": settings | {"features": {"lfs": {"width": 5}}}, "experiment": NAME}
    done = study.run("--", f"{NAME}.txt", targets=[])
    assert "localrule cm_features" in done.output and not jobs(done)["features", "mfcc"]
    assert (study.folder / f"{NAME}.txt").read_text().startswith("system,subset,eer")
    assert study.scores()["scores/raw-lfs/eval.txt"] != base.scores()["scores/raw-lfs/eval.txt"]


def test_a_rule_cannot_put_another_result_under_one_of_our_keys(study):
    with_rule(study, "{experiment}.txt")
    with (study.folder / "Snakefile").open("a") as file:
        file.write('use rule cohorts as cohorts_2 with:\n    params: sizes="[2]", seed="0"\n')
        file.write("ruleorder: cohorts_2 > cohorts\n")
    assert "gives cohorts another sizes than its output's key stands for" in study.run(ok=False).output


@pytest.mark.slow
def test_snakemakes_report_shows_our_results_and_any_of_them_is_a_target(study):
    study.run(targets=[])
    study.run("--report", "report.zip", targets=[])
    with zipfile.ZipFile(study.folder / "report.zip") as archive:
        shown = {name.rpartition("/")[2] for name in archive.namelist() if "/data/raw/" in name}
    assert {"report.html", "eer.csv", "table3_dlfs.csv"} <= shown

    complete = study.published()
    names = [name for name in complete if name not in ("manifest.json", ".planned.json")]
    for name in names:
        (study.results / name).unlink()
    study.run(targets=[name for name in names if not name.startswith("scores/")])
    assert study.published() == complete


def test_one_run_makes_several_experiments_and_shares_their_work(study, base):
    seeded = {"gmm": {"seed": 1}, "streams": ["lfs"]}
    study.config["experiments"] = {"b": seeded | {"cohort": {"size": 3}}, NAME: None, "seeded": seeded}
    done = study.run("--", *(f"results/{name}/eer.csv" for name in study.config["experiments"]), targets=[])
    assert (jobs(done)["features", "lfs"], jobs(done)["train", "lfs"], jobs(done)["fusion", ""]) == (0, 1, 2)
    assert re.findall(r"^Experiment (.*), on corpus.csv$", done.stdout, re.MULTILINE) == ["b", NAME, "seeded"]
    assert study.published() == base.published()
    raw, other = (study.folder / f"results/{name}/scores/raw-lfs/eval.txt" for name in ("seeded", "b"))
    assert raw.read_bytes() == other.read_bytes() != base.scores()["scores/raw-lfs/eval.txt"]


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "limited"), [([], False), (["--max-jobs-per-timespan", "5/1s"], True)])
def test_only_a_rate_limit_that_was_asked_for_holds(study, flags, limited):
    target = with_rule(study, "mine-{experiment}.txt")
    with (study.folder / "Snakefile").open("a") as file:
        file.write('onsuccess:\n    print("limited:", bool(workflow.scheduler.job_rate_limiter))\n')
    assert f"limited: {limited}" in study.run(*flags, "--", target, targets=[]).stdout
