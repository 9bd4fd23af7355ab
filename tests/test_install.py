"""replaycm installed as users would, in a clean environment outside the checkout."""

import io
import shutil
import sys

import oracles
import pandas as pd
import pytest
import yaml
from harness import TINY, copy_checkout, eer_table, run

pytestmark = pytest.mark.slow


# In percent: the shipped detector's own on real replay, with room for one digit to round to the other side.
MOST_ERRORS = {
    "digits": {"eer": 1.6, "misses": 2.8, "false alarms": 2.0},
    "array": {"eer": 0, "misses": 0, "false alarms": 0},
}


def check_the_shipped_detector(here, scripts, reference_data):
    (file,) = scripts.parent.glob("lib/*/site-packages/replaycm/detector/general.h5")
    assert file.stat().st_size <= 2e6
    assert not list(scripts.parent.glob("lib/*/site-packages/torch"))
    for name, limits in MOST_ERRORS.items():
        folder = reference_data / "physical" / name
        table = pd.read_csv(folder / "corpus.csv")
        scored = here(
            scripts / "replaycm", "score", "general", *(folder / path for path in table.path), ok=None
        )
        rows = pd.read_csv(io.StringIO(scored.stdout))
        live, replays = rows[table.label == "genuine"], rows[table.label == "spoof"]
        found = {
            "eer": 100 * oracles.hull_eer(live.score.to_numpy(), replays.score.to_numpy()),
            "misses": 100 * (live.decision != "genuine").mean(),
            "false alarms": 100 * (replays.decision == "genuine").mean(),
        }
        assert all(found[kind] <= limit + 1e-9 for kind, limit in limits.items()), (name, found)


# One test, since the clean environment takes minutes to install.
def test_the_wheel_and_a_git_url_run_the_workflow_and_score(tmp_path, reference_data):
    source, folder, scripts = tmp_path / "source", tmp_path / "my experiments", tmp_path / "clean env/bin"
    copy_checkout(source)
    folder.mkdir()

    def here(*command, ok=True):
        return run(command, cwd=folder, ok=ok, PYTHONPATH="")

    here(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path / "dist", source)
    here(sys.executable, "-m", "venv", scripts.parent)
    here(scripts / "python", "-m", "pip", "install", "--quiet", *tmp_path.glob("dist/*.whl"))
    check_the_shipped_detector(here, scripts, reference_data)
    assert "replaycm[neural]" in here(scripts / "replaycm", "run", "--preset", "neural", ok=False).output
    here(scripts / "replaycm", "init")
    config = yaml.safe_load((folder / "config.yaml").read_text())
    (folder / "config.yaml").write_text(yaml.safe_dump(config | {key: TINY[key] for key in ("gmm", "demo")}))
    assert "synthetic" in here(scripts / "replaycm", "run", "--cores", "2").stdout.lower()
    assert ("dlfs-cqcc+lfs+mfcc+mfs", "eval") in eer_table(folder).index
    scored = here(
        scripts / "replaycm", "score", "results/demo/detector.h5", "results/cache/demo_audio", ok=None
    )
    rows = pd.read_csv(io.StringIO(scored.stdout))
    assert (
        len(rows) == 72
        and rows.decision.isin(["genuine", "spoof"]).mean() > 0.9
        and "no protection" in scored.stderr
    )

    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run(["git", *step], cwd=source)
    here(
        scripts / "python", "-m", "pip", "install", "--force-reinstall", "--no-deps", f"git+{source.as_uri()}"
    )
    shutil.rmtree(source)
    assert "Nothing to be done" in here(scripts / "replaycm", "run", "--cores", "2").output
    here(scripts / "replaycm", "run", "--cores", "2", "--preset", "extended", "results/demo/eer.csv")
    assert ("raw-lfcc_raw", "eval") in eer_table(folder).index
    assert list(scripts.parent.glob("lib/*/site-packages/replaycm/bundled/profiles/slurm/config.yaml"))
