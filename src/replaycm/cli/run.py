"""`replaycm run`: Snakemake on the installed workflow."""

import json
import os
import re
from pathlib import Path
from typing import Any

import yaml

from replaycm.cli.bundled_files import ROOT
from replaycm.support.errors import InputError

PRESETS = ROOT / "workflow" / "presets"
CONFIG_FILE_FLAGS = ("--configfile", "--configfiles")
CONFIG_FLAGS = ("--config", "-C")
SETTING = re.compile(r"[A-Za-z_][\w.-]*=")
TARGET = re.compile(r"results/.*\.(csv|html|h5|txt|pdf|tex)")  # which may follow --configfile FILE
# Snakemake's other flags that take NAME=VALUE words.
TAKES_PAIRS = re.compile(
    r"--(set-.*|default-res.*|res|resources|groups|group-components|batch|consider-ancient)"
)
SETS_CORES = re.compile(r"-[a-z]*[cj](\d*|all)|--(cores|jobs|profile|workflow-profile|executor)|-e")


def main(preset: str | None, flags: list[str]) -> None:
    arguments = snakemake_arguments(preset, flags)
    from snakemake.cli import main as snakemake

    snakemake(arguments)


def snakemake_arguments(preset: str | None, flags: list[str]) -> list[str]:
    """Later settings win: the folder's config.yaml, the preset, each --configfile, then NAME=VALUE words."""
    files = ["config.yaml"] if Path("config.yaml").is_file() else []
    files += [] if preset is None else [_preset_file(preset)]
    # Snakemake keeps only the last --configfile and the last --config, so each kind is gathered into one.
    settings, passed, option = [], [], ""
    end = flags.index("--") if "--" in flags else len(flags)
    for flag in flags[:end]:
        for word in (
            flag.split("=", 1) if flag.startswith(("--config", "--profile", "--cores", "--jobs")) else [flag]
        ):
            if word.startswith("-"):
                option = word
                passed += [] if word in (*CONFIG_FILE_FLAGS, *CONFIG_FLAGS) else [word]
            elif SETTING.match(word) and not TAKES_PAIRS.fullmatch(option) and not Path(word).exists():
                settings.append(_as_snakemake_takes_it(word))
            elif option in CONFIG_FILE_FLAGS and not TARGET.fullmatch(word):
                files.append(_config_file(word))
            else:
                passed.append(
                    _located(word, ROOT, ROOT / "profiles") if passed[-1:] == ["--profile"] else word
                )
    if not any(map(SETS_CORES.fullmatch, passed)) and "SNAKEMAKE_PROFILE" not in os.environ:
        passed = ["--cores", "all", *passed]
    return [
        *(["--configfile", *files] if files else []),
        *(["--config", *settings] if settings else []),
        *["--snakefile", str(ROOT / "Snakefile"), *passed, *flags[end:]],
    ]


def _as_snakemake_takes_it(setting: str) -> str:
    """`gmm.components=4` becomes `gmm={"components": "4"}`."""
    name, _, text = setting.partition("=")
    top, *inner = name.split(".")
    if not inner:
        return setting
    value: Any = text
    if text.startswith(("[", "{")):
        try:
            value = yaml.load(text, yaml.BaseLoader)  # as Snakemake reads it: all is text
        except yaml.YAMLError:
            raise InputError(
                f"{name}: {text} is not a YAML list or mapping. Close it, and quote it all."
            ) from None
    for key in reversed(inner):
        value = {key: value}
    return f"{top}={json.dumps(value, ensure_ascii=False)}"


def _preset_file(preset: str) -> str:
    if not (PRESETS / f"{preset}.yaml").is_file():
        names = ", ".join(sorted(path.stem for path in PRESETS.glob("*.yaml")))
        raise InputError(f"--preset: there is no preset {preset!r}. Use one of: {names}.")
    return str(PRESETS / f"{preset}.yaml")


def _config_file(name: str) -> str:
    if not Path(file := _located(name, ROOT)).is_file():
        raise InputError(
            f"--configfile: there is no file {name}. Check the path; replaycm init writes a config."
        )
    return file


def _located(name: str, *homes: Path) -> str:
    """The user's own file or profile or, failing those, the one of that name that comes with replaycm."""
    own = (Path(name), Path.home() / ".config" / "snakemake" / name)
    if any(path.exists() for path in own):
        return name
    return next((str(home / name) for home in homes if (home / name).exists()), name)
