"""The `replaycm` command: its arguments. Each command has a module here, which is imported on demand."""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from replaycm.support.exits import reported_errors
from replaycm.support.process import tune_memory

RUN_HELP = """examples:
  replaycm run                              the paper's experiment on a synthetic demo corpus
  replaycm run corpus=recordings            on a folder with live/ and replayed/, a table or a corpus
  replaycm run corpus=mine.csv gmm.components=4 features.mfs.width=5 experiment=wide
  replaycm run --preset extended corpus=mine.csv tests.phones=more/ stress=true
  replaycm run corpus=mine.csv vary.features.mfs.width=2,3,5 seeds=3 folds=5 experiment=widths

Results go to results/NAME; open its report.html. Run it again after any change: only what depends on the
change is recomputed. replaycm init writes a config.yaml with the main settings.

All other arguments go to Snakemake, among them:
  --cores N          default: all
  --configfile FILE  more settings
  --profile slurm    run on a cluster
  -n                 list the jobs, and run none
  -q, -p             print less, or each command
"""


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number from 1")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="replaycm", description="Tell live speech from a replayed recording."
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    command("init", "Write a commented config.yaml in the current folder.")

    run = command("run", "Run the workflow in the current folder, with its config.yaml if there is one.")
    run.usage = "%(prog)s [--preset NAME] [SETTING=VALUE ...] [TARGET ...] [Snakemake's flags]"
    run.formatter_class, run.epilog = argparse.RawDescriptionHelpFormatter, RUN_HELP
    run.add_argument("--preset", metavar="NAME", help="settings that come with replaycm, such as extended")

    download = command("download", "Fetch and unpack a corpus.")
    download.add_argument("corpus", choices=["asvspoof2017", "asvspoof2019-pa"])
    download.add_argument("folder", type=Path, metavar="FOLDER")

    def detector_command(name: str, summary: str) -> argparse.ArgumentParser:
        own = command(name, summary)
        own.add_argument(  # no Path, which would turn ./general into general
            "detector", metavar="DETECTOR", help="general, which comes with replaycm, or a detector file"
        )
        own.add_argument("--channel", type=_positive, metavar="N", help="from 1; default: the detector's")
        own.add_argument(
            "--trust-code", action="store_true", help="run a user's feature that the detector holds"
        )
        return own

    score = detector_command("score", "Score recordings with a detector, as CSV on standard output.")
    score.add_argument(
        "paths", type=Path, nargs="+", metavar="FILE_OR_FOLDER", help="or - for standard input"
    )
    score.add_argument("--format", choices=["csv", "jsonl"], default="csv", dest="output_format")
    score.add_argument(
        "--false-alarm-rate",
        type=float,
        metavar="RATE",
        help="accept this fraction of the spoofs it has seen",
    )
    score.add_argument("--window", type=float, metavar="SECONDS", help="a row for each window of this length")
    score.add_argument("--cores", type=_positive, metavar="N", help="default: all")

    calibrate = detector_command("calibrate", "Fit a copy of a detector to recordings from your own device.")
    recordings: dict[str, Any] = {"type": Path, "nargs": "+", "action": "extend", "metavar": "FOLDER"}
    calibrate.add_argument("--genuine", **recordings, required=True, help="live speech: ten files or more")
    calibrate.add_argument("--spoof", **recordings, help="replays that the same device recorded")
    calibrate.add_argument("--output", type=Path, required=True, metavar="NEW.h5", help="a new file")

    evaluate = command("evaluate", "Measure any score file against a key, as CSV on standard output.")
    evaluate.add_argument("scores", type=Path, metavar="SCORES")
    evaluate.add_argument(
        "key", type=Path, metavar="KEY", help="a protocol, key file, corpus table or corpus folder"
    )
    evaluate.add_argument("--subset", metavar="NAME", help="train, dev, eval, or a phase of ASVspoof 2021")
    evaluate.add_argument("--labels", metavar="MAP", help="what the key's labels mean: 1=genuine,0=spoof")
    evaluate.add_argument(
        "--threshold", type=float, default=0.0, help="for accuracy and error counts; default: 0"
    )
    evaluate.add_argument("--verification-scores", type=Path, metavar="FILE", help="for min t-DCF")
    evaluate.add_argument(
        "--verification-key", type=Path, metavar="FILE", help="their trial types, for ASVspoof 2021"
    )

    compare = command("compare", "Set experiments or studies against the first, with paired intervals.")
    compare.add_argument("names", nargs="+", metavar="NAME", help="under ./results, or else a folder")
    compare.add_argument(
        "--system",
        action="append",
        dest="systems",
        metavar="NAME",
        help="only this one: selected, raw-mfs, ...",
    )

    prune = command("prune", "Remove the cache entries that no experiment in ./results uses.")
    prune.add_argument("-n", "--dry-run", action="store_true", help="only show what would be freed")
    return parser


def main() -> None:
    tune_memory()
    parser = _parser()
    known, others = parser.parse_known_args()
    arguments = vars(known)
    name = arguments.pop("command")
    if arguments.pop("version"):
        print(f"replaycm {import_module('importlib.metadata').version('replaycm')}")
        return
    if name == "run":
        arguments["flags"] = others
    elif name is None or others:
        parser.error(f"unrecognized arguments: {' '.join(others)}" if others else "name a command")
    try:
        with reported_errors():
            status = import_module(f"replaycm.cli.{name}").main(**arguments)
            sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    except KeyboardInterrupt:
        status = 130
    sys.exit(status)
