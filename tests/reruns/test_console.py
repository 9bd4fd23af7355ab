import os
import pty
import re
import signal
import subprocess
import termios
from contextlib import suppress

import pytest


@pytest.fixture
def changed(study):
    study.config["cohort"]["size"] = 3
    return study


def test_a_run_prints_its_stages_and_then_its_table(changed):
    done = changed.run()
    stages = re.findall(r"^ *\d+:\d\d  (\w+) +(\d) of \2 done$", done.stderr, re.MULTILINE)
    assert stages == [("cohorts", "2"), ("fusion", "1"), ("measure", "2"), ("tables", "1")]
    assert len(done.output.splitlines()) < 20 and not re.search("[0-9a-f]{16}", done.output)
    assert re.fullmatch(
        r"(?s)\nExperiment my study, on corpus.csv\nEER in percent.*"
        r"\nWhy it was selected: [^\n]*standard errors[^\n]*\n.*Results are in results/my study\n",
        done.stdout,
    )


@pytest.mark.slow
def test_a_terminal_gets_a_bar(changed):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    screen = b""
    with subprocess.Popen(changed.command(), stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        with suppress(OSError):  # Linux ends a terminal's output with an error
            while chunk := os.read(ours, 4096):
                screen += chunk
    os.close(ours)
    assert process.returncode == 0
    assert re.search(r"(?s)% \|.*\| \d/\d jobs.*EER in percent", screen.decode())


@pytest.mark.parametrize(
    "flags", [[], ["-q"], *(pytest.param(flags, marks=pytest.mark.slow) for flags in (["-q", "all"], ["-p"]))]
)
def test_a_failed_run_ends_with_its_cause(study, tmp_path, flags):
    (tmp_path / "own.py").write_text("def extract(samples, sample_rate):\n    raise ValueError('no good')\n")
    study.config |= {
        "streams": ["own"],
        "features": {"own": {"type": "python", "file": str(tmp_path / "own.py")}},
    }
    done = study.run(*flags, ok=False)
    assert re.match(
        "Error: in the stream own: .*own.py, line 2: ValueError: no good", done.stderr.splitlines()[-1]
    )
    assert flags == ["-p"] or (len(done.output.splitlines()) < 8 and done.output.count("no good") == 1)


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["recipes/", "cohorts/"], ids=["planning", "running"])
def test_ctrl_c_gives_no_traceback(changed, saboteur, moment):
    process = saboteur.strike(changed.command(), "pause", "os.rename", moment)
    os.killpg(process.pid, signal.SIGINT)
    saboteur.release()
    assert process.returncode != 0
    assert "Traceback" not in saboteur.console and saboteur.console.endswith("command to go on.\n"), (
        saboteur.console
    )
    changed.run()
