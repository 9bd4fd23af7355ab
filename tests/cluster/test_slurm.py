"""The workflow on a real SLURM, which with-slurm.sh starts for each run."""

import os
import re
import shutil
import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml
from harness import CHECKOUT, TINY, jobs, run, snakemake
from reruns.study import files_in

pytestmark = pytest.mark.slow

LOCAL_RULES = {"screen", "choose_model", "cohorts", "resampling_gap", "model_cost"}
THEN_LIST_JOBS = (
    '"$@"; status=$?; squeue --states=all --noheader --format="%k %T %m %l" > queue; exit $status'
)


@pytest.fixture
def folder(tmp_path):
    search = f"{os.environ['PATH']}:/usr/sbin:/sbin"
    tools = [shutil.which(name, path=search) for name in ("slurmctld", "slurmd", "sbatch", "munged", "ip")]
    if os.geteuid() or not all(tools) or not find_spec("snakemake_executor_plugin_slurm"):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("needs root, the slurm extra, and slurmctld, slurmd, slurm-client, munge and iproute2")
    return tmp_path / "on the cluster"


def on_slurm(folder, config, *arguments, ok=True):
    """The finished run, and the rule, state, megabytes and time limit of each job that SLURM was given."""
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    cluster = ["timeout", "--signal=KILL", "900", "sh", Path(__file__).with_name("with-slurm.sh")]
    workflow = [sys.executable, "-m", "replaycm", "run", *arguments, "--profile", "slurm"]
    command = [
        *cluster,
        "sh",
        "-c",
        THEN_LIST_JOBS,
        "sh",
        *workflow,
        "--slurm-init-seconds-before-status-checks=2",
    ]
    done = run(command, cwd=folder, ok=ok, PYTHONPATH=str(CHECKOUT / "src"))
    return done, re.findall(
        r"^rule_(\w+)_wildcards\S+ (\w+) (\d+)M (\S+)$", (folder / "queue").read_text(), re.MULTILINE
    )


def test_the_demo_gives_the_same_results_as_locally(folder, tmp_path):
    config = {**TINY, "streams": ["lfs"]}  # each job costs two starts of Snakemake
    _, submitted = on_slurm(folder, config)
    local = snakemake(tmp_path / "local", config)

    assert files_in(folder / "results/demo") == files_in(tmp_path / "local/results/demo")
    expected = Counter(rule for rule, _ in jobs(local).elements() if rule not in LOCAL_RULES)
    assert Counter(rule for rule, *_ in submitted) == expected
    assert {state for _, state, *_ in submitted} == {"COMPLETED"}
    assert all(re.fullmatch(r"\d+:00", limit) for *_, limit in submitted)
    assert len({megabytes for *_, megabytes, _ in submitted}) > 1


def test_a_failed_job_is_retried_with_more_memory_and_shows_its_cause(folder, tmp_path):
    (tmp_path / "own.py").write_text("def extract(samples, sample_rate):\n    raise ValueError('no good')\n")
    config = {
        **TINY,
        "streams": ["own"],
        "features": {"own": {"type": "python", "file": str(tmp_path / "own.py")}},
    }
    snakemake(folder, config, "--until", "screen")
    done, submitted = on_slurm(folder, config, "results/demo/eer.csv", ok=False)

    assert "own.py, line 2: ValueError: no good" in done.output
    assert {(rule, state) for rule, state, *_ in submitted} == {("features", "FAILED")}
    first, second = sorted({int(megabytes) for *_, megabytes, _ in submitted})
    assert second == 2 * first
