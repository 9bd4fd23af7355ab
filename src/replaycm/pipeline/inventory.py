"""Opening an experiment's corpus, and refusing one that cannot give a result."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from replaycm.pipeline.settings import DEMO, Experiment, Settings
from replaycm.support.errors import InputError, refuse

if TYPE_CHECKING:
    from replaycm.corpus.utterances import Corpus

MIN_DEV = 2  # of each class: a cohort needs one other trial
MIN_DEV_TO_SPLIT = 5  # so that 30% and 70% each hold both classes
MISSING_SHARE = 0.5


def corpus_source(settings: Settings) -> str:
    return DEMO if settings.corpus == DEMO else str(Path(settings.corpus).expanduser().resolve())


def experiment_name(settings: Settings) -> str:
    name = settings.experiment
    if name is None:
        source = Path(os.path.abspath(Path(settings.corpus).expanduser()))  # noqa: PTH100 (a link keeps its name)
        name = source.name if source.is_dir() else source.stem
    if not re.fullmatch(r"[^./\\{}\x00-\x1f][^/\\{}\x00-\x1f]{0,99}", name) or name.lower() == "cache":
        raise InputError(
            f"experiment: {name!r} cannot name a folder in results. Set experiment to one folder name, other "
            "than cache, with no slash, brace or leading dot."
        )
    return name


def open_corpus(experiment: Experiment) -> "Corpus":
    from replaycm.corpus.demo.table import demo_corpus
    from replaycm.corpus.reader import read_corpus

    settings = experiment.settings
    if settings.corpus == DEMO:
        demo = settings.demo
        corpus = demo_corpus(train=demo.train, dev=demo.dev, eval=demo.eval, seed=demo.seed)
    else:
        corpus = read_corpus(Path(settings.corpus).expanduser())
    needed = {"train": 1} if experiment.feature_streams else {}
    needed["dev"] = MIN_DEV_TO_SPLIT if len(settings.cohort.size) > 1 else MIN_DEV
    counts = corpus.utterances.value_counts(["subset", "label"])
    if ("eval", "genuine") in counts or ("eval", "spoof") in counts:
        needed["eval"] = 1
    for subset, least in needed.items():
        for label in ("genuine", "spoof"):
            if (count := counts.get((subset, label), 0)) < least:
                other_cure = ", or give cohort.size as one number" if count >= MIN_DEV else ""
                if subset == "eval":
                    other_cure = ", or leave eval's labels empty to get scores and no EER"
                raise InputError(
                    f"{settings.corpus}: {subset} has {count} {label} utterances, and needs at least "
                    f"{least}. Add some{other_cure}."
                )
    return corpus


def file_stamps(paths: list[str], source: str) -> list[list[int]]:
    """Each recording's size and modification time, by which the cache knows it."""
    stamps, missing = [], []
    for path in paths:
        try:
            status = os.stat(path)  # noqa: PTH116 (a Path for each would double the time of a rerun)
            stamps.append([status.st_size, status.st_mtime_ns])
        except OSError:
            missing.append(path or "a row with no path")
            stamps.append([0, 0])
    # A few are reported with the other bad audio. So many mean a wrong folder, and need no job to find.
    if len(missing) > MISSING_SHARE * len(paths):
        problem = f"{source}: {len(missing):,} of {len(paths):,} recordings are missing"
        refuse(missing, problem, "correct the paths (only streams of type scores work without audio)")
    return stamps
