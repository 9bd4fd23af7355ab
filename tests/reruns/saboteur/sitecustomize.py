"""Loaded by every Python process of a sabotaged run: strikes once, just before a chosen file operation."""

import contextlib
import fcntl
import json
import os
import re
import signal
import sys
from pathlib import Path

ORDERS = json.loads(os.environ["SABOTAGE"])
FOLDER = Path(ORDERS["folder"])

fcntl.flock(os.open(FOLDER / "alive", os.O_RDONLY), fcntl.LOCK_SH)


def kill_all():
    os.killpg(0, signal.SIGKILL)


def kill_job():
    os.kill(os.getpid(), signal.SIGKILL)


def pause():
    fcntl.flock(os.open(FOLDER / "gate", os.O_RDONLY), fcntl.LOCK_SH)


def kill_snakemake():
    os.kill(os.getpgid(0), signal.SIGKILL)
    pause()


def fill_disk():
    with contextlib.suppress(OSError), Path("results/ballast").open("wb", buffering=0) as ballast:
        for _ in range(2**14):  # more than the test's own small disk holds
            ballast.write(bytes(4096))


def watch(event, arguments):
    if ORDERS["action"] == "kill_snakemake" and os.getpid() == os.getpgid(0):
        return  # that is for a job to do
    if event == ORDERS["event"] and re.search(ORDERS["path"], str(arguments[event == "os.rename"])):
        try:
            (FOLDER / "struck").mkdir()
        except FileExistsError:
            return
        globals()[ORDERS["action"]]()


sys.addaudithook(watch)
