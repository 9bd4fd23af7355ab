"""`replaycm init`."""

from pathlib import Path

from replaycm.cli.bundled_files import ROOT
from replaycm.support.errors import InputError


def main() -> None:
    template = (ROOT / "config.yaml").read_bytes()
    try:
        with Path("config.yaml").open("xb") as file:
            file.write(template)
    except FileExistsError:
        raise InputError("config.yaml exists already. Edit it, or move it away to get a fresh one.") from None
    print("Wrote config.yaml. Set corpus in it, then: replaycm run")
