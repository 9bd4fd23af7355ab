"""Explain a failed job that could not do so itself: `python -m replaycm.pipeline.postmortem STATUS LOG`."""

import signal
import sys
from pathlib import Path

from replaycm.support.exits import reported_errors

SIGNALLED = 128  # the shell adds the signal's number to this


def explain(status: int, log: Path) -> None:
    """Add the cause to the log, which Snakemake shows. On a full disk that raises, which is the cause."""
    with log.open("a") as file:
        if status - SIGNALLED == signal.SIGKILL:
            file.write(
                "Error: the job was killed, most often for lack of memory. Run again with fewer cores, "
                "or with --set-resources RULE:mem_mb=N on a cluster.\n"
            )
        elif status > SIGNALLED:
            file.write(f"Error: the job ended on signal {status - SIGNALLED}. Run it again.\n")
        elif not file.tell():
            file.write(
                "Error: the job could not write its log. Check that the disk has room, and run again.\n"
            )


if __name__ == "__main__":
    with reported_errors():
        explain(int(sys.argv[1]), Path(sys.argv[2]))
    sys.exit(1)
