"""Disturbing a run at an exact point of its work, with no timing."""

import fcntl
import json
import os
import subprocess
import time
from pathlib import Path


class Saboteur:
    def __init__(self, folder):
        self.folder = folder
        self._runs = []

    def __enter__(self):
        self.folder.mkdir()
        self._gate, self._alive = ((self.folder / name).open("w") for name in ("gate", "alive"))
        return self

    def __exit__(self, *error):
        self.release()
        self._gate.close()
        self._alive.close()

    def strike(self, command, action, event, path):
        """Start the command, and return its process once a function of sitecustomize.py has struck.

        `event` is the audit event `open`, `os.rename` or `os.remove`, and `path` a regular expression.
        """
        orders = {"folder": str(self.folder), "action": action, "event": event, "path": path}
        environment = {"SABOTAGE": json.dumps(orders), "PYTHONPATH": str(Path(__file__).parent / "saboteur")}
        fcntl.flock(self._gate, fcntl.LOCK_EX)
        with (self.folder / "console").open("w") as console:
            process = subprocess.Popen(
                ["env", "--default-signal=INT", *command],  # a background job inherits it as ignored
                env=os.environ | environment,
                stdout=console,
                stderr=console,
                start_new_session=True,
            )
        self._runs.append(process)
        while process.poll() is None and not (self.folder / "struck").exists():
            time.sleep(0.05)
        assert (self.folder / "struck").exists(), f"The run never came to {path}:\n{self.console}"
        return process

    def release(self):
        """Let a paused job go on, and wait until no process of the run is left."""
        fcntl.flock(self._gate, fcntl.LOCK_UN)
        while self._runs:
            self._runs.pop().wait()
        fcntl.flock(self._alive, fcntl.LOCK_EX)
        fcntl.flock(self._alive, fcntl.LOCK_UN)
        if (self.folder / "struck").exists():
            (self.folder / "struck").rmdir()

    def spoil(self, command, action, event, path):
        """Strike, and return what the run printed before it failed."""
        process = self.strike(command, action, event, path)
        self.release()
        assert process.returncode != 0, self.console
        return self.console

    @property
    def console(self):
        return (self.folder / "console").read_text()
