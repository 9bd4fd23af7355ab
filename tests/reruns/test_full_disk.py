"""A disk that really fills: a small tmpfs that only this test's processes see."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import TINY, run, snakemake_command
from reruns.study import NAME, files_in

pytestmark = pytest.mark.slow


@pytest.fixture
def namespace(tmp_path):
    """The id of a process for which tmp_path/disk holds 16 MB."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("needs Linux user and mount namespaces")
    (tmp_path / "disk").mkdir()
    script = (
        "mount -t tmpfs -o size=16m tmpfs disk && mkdir disk/results disk/.snakemake && echo ready && cat"
    )
    with subprocess.Popen(
        [*unshare, "sh", "-c", script], cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        assert holder.stdout.readline() == b"ready\n"
        yield holder.pid


def test_a_full_disk_is_named_and_the_rerun_gives_the_same_result(
    unstarted, base, saboteur, namespace, tmp_path
):
    unstarted.folder.mkdir()
    for name in ("results", ".snakemake"):
        (unstarted.folder / name).symlink_to(tmp_path / "disk" / name)
    results = Path(f"/proc/{namespace}/root{tmp_path}/disk/results")
    enter = ["nsenter", f"--target={namespace}", "--user", "--mount", "--preserve-credentials"]
    command = [*enter, *unstarted.command("--cores", "1")]

    for place in ("replaycm/recipes", "cache/features", "cache/tables", "scores/raw-lfs"):
        console = saboteur.spoil(command, "fill_disk", "open", rf"{place}/.*\.partial")
        assert "the disk is full" in console, console
        assert not re.search("Traceback|Segmentation", console), console
        assert not (results / NAME / "eer.csv").exists()
        assert not list(results.rglob("*.partial"))
        (results / "ballast").unlink()

    run(command, cwd=tmp_path)
    assert files_in(results / NAME) == base.published()


def test_a_run_that_cannot_fit_stops_before_any_job(namespace, tmp_path):
    config = TINY | {"demo": TINY["demo"] | {"seconds": 10}}
    (tmp_path / "results").symlink_to(tmp_path / "disk/results")
    enter = ["nsenter", f"--target={namespace}", "--user", "--mount", "--preserve-credentials"]
    refusal = r"needs about \d+ MB of disk space in results, which has 17 MB free.*check_disk: false"

    def console(config, *flags, ok):
        return run([*enter, *snakemake_command(tmp_path, config, *flags)], cwd=tmp_path, ok=ok).output

    assert re.search(refusal, console(config, "--dry-run", ok=True))
    assert re.search(f"Error: This run {refusal}", console(config, ok=False))
    assert not list(Path(f"/proc/{namespace}/root{tmp_path}/disk/results/cache").glob("[!.]*"))
    assert "the disk is full" in console(config | {"check_disk": False}, ok=False)
