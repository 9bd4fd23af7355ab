"""`replaycm run`: Snakemake on the installed workflow."""

import os
import sys
from pathlib import Path

from replaycm.cli.bundled_files import ROOT
from replaycm.support.errors import InputError

CONFIG_FLAGS = ("--configfile", "--configfiles")
PRESETS = ROOT / "workflow" / "presets"


def main(preset: str | None, flags: list[str]) -> None:
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *snakemake_arguments(preset, flags)])


def snakemake_arguments(preset: str | None, flags: list[str]) -> list[str]:
    """Later config files win: the folder's config.yaml, then the preset, then those on the command line."""
    configs = ["config.yaml"] if Path("config.yaml").is_file() else []
    if preset is not None:
        if not (PRESETS / f"{preset}.yaml").is_file():
            names = ", ".join(sorted(path.stem for path in PRESETS.glob("*.yaml")))
            raise InputError(f"--preset: there is no preset {preset!r}. Use one of: {names}.")
        configs.append(str(PRESETS / f"{preset}.yaml"))

    passed, option = [], ""
    end = flags.index("--") if "--" in flags else len(flags)
    for flag in flags[:end]:
        for word in flag.split("=", 1) if flag.startswith(("--configfile", "--profile")) else [flag]:
            if word.startswith("-"):
                option = word
            if option in CONFIG_FLAGS:  # Snakemake keeps only the last of these flags, so they become one
                configs += [] if word == option else [_located(word, ROOT)]
            elif option == "--profile" and word != option:
                passed.append(_located(word, ROOT, ROOT / "profiles"))
                option = ""
            else:
                passed.append(word)
    config_flag = ["--configfile", *configs] if configs else []
    return [*config_flag, "--snakefile", str(ROOT / "Snakefile"), *passed, *flags[end:]]


def _located(name: str, *homes: Path) -> str:
    """The user's own file, profile or, failing those, the one of that name that comes with replaycm."""
    own = (Path(name), Path.home() / ".config" / "snakemake" / name)
    if any(path.exists() for path in own):
        return name
    return next((str(home / name) for home in homes if (home / name).exists()), name)
