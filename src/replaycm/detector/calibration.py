"""Fitting a copy of a detector to a few recordings from one device."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import mannwhitneyu

from replaycm.detector.examples import Example, Examples, Recordings, read_examples
from replaycm.detector.familiarity import Familiarity
from replaycm.detector.file import StoredDetector, StoredDevice, to_bytes
from replaycm.detector.outlook import outlook
from replaycm.detector.scoring import Detector
from replaycm.detector.thresholds import fit_threshold
from replaycm.support.errors import InputError, refuse

MIN_GENUINE, MIN_SPOOF = 8, 3
SWAPPED_P_VALUE = 0.01


class Calibrated(NamedTuple):
    detector: Detector  # whose `info["device"]` has the figures
    summary: str  # what the command prints


def calibrate(
    detector: Detector | str | os.PathLike[str],
    *,
    genuine: Recordings,
    spoof: Recordings | None = None,
    output: str | os.PathLike[str] | None = None,
    sample_rate: int | None = None,
    channel: int | None = None,
) -> Calibrated:
    """A copy with the device's own threshold and idea of what is familiar. Its scores are the original's.

    `genuine` and `spoof` are folders, or lists of files, folders and arrays of samples at `sample_rate`.
    `output` must be a new file. An earlier calibration is replaced, not added to.
    """
    if output is not None and os.path.lexists(output):
        raise _exists(output)
    original = detector if isinstance(detector, Detector) else Detector.load(detector)
    stored, channel = original.stored, original.channel if channel is None else channel
    examples = read_examples(
        original, genuine, () if spoof is None else spoof, sample_rate=sample_rate, channel=channel
    )
    _require_enough(examples, with_replays=spoof is not None)
    copy = replace(stored, channel=channel, device=_device(stored, examples.kept))
    calibrated = Calibrated(Detector(copy), outlook(copy, examples, is_repeat=stored.device is not None))
    if output is not None:
        _write_new(Path(output), to_bytes(copy))
    return calibrated


def _require_enough(examples: Examples, *, with_replays: bool) -> None:
    live = sum(example.genuine for example in examples.kept)
    replays = len(examples.kept) - live
    if live < MIN_GENUINE:
        problem = f"Too few live recordings: {live}, and it takes at least {MIN_GENUINE} different ones"
        cure = "record ten or more, of several speakers if you can"
    elif with_replays and replays < MIN_SPOOF:
        problem = f"Too few replays: {replays}, and it takes at least {MIN_SPOOF} different ones"
        cure = "record more, or calibrate on the live recordings alone"
    else:
        return
    refuse(examples.left_out, problem, f"{cure}. These were left out")
    raise InputError(f"{problem}; {cure}.")


def _device(stored: StoredDetector, examples: list[Example]) -> StoredDevice:
    live, replays = (
        np.array([score for example in examples if example.genuine == genuine for score in example.scores])
        for genuine in (True, False)
    )
    if len(replays) and mannwhitneyu(replays, live, alternative="greater").pvalue < SWAPPED_P_VALUE:
        raise InputError(
            "The replays score higher than the live recordings. Check that the two are not swapped. If they "
            "are not, this detector does not work on this device: train one on its recordings."
        )
    dev_genuine = stored.dev_genuine_scores
    if dev_genuine is None:  # version 1: the spoofs' mirror image has the same errors at the EER threshold
        dev_genuine = 2 * stored.threshold - stored.dev_spoof_scores
    fit = fit_threshold(live, replays, dev_genuine, stored.dev_spoof_scores, stored.threshold)
    traits = [row for example in examples for row in example.traits]
    groups = [place for place, example in enumerate(examples) for _ in example.traits]
    genuine_count = sum(example.genuine for example in examples)
    return StoredDevice(
        threshold=fit.threshold,
        lowest_rate=_lowest_rate(examples, stored.preparation.sample_rate),
        figures={
            "genuine": genuine_count,
            "spoof": len(examples) - genuine_count,
            "misses": fit.misses._asdict(),
            "false_alarms": fit.false_alarms._asdict(),
        },
        familiarity=Familiarity.of_device(traits, groups, stored.familiarity),
        spoof_scores=replays,
    )


def _lowest_rate(examples: list[Example], detectors_rate: int) -> int:
    """A narrow band is a property of the device only if all its recordings have it."""
    highest = min(max(example.rate for example in examples), detectors_rate)
    refuse(
        [f"{example.name}: {example.rate} Hz" for example in examples if example.rate < highest],
        "Some recordings have a lower sample rate than the others, so a narrower band",
        "calibrate a copy for each kind",
    )
    return highest


def _write_new(path: Path, content: bytes) -> None:
    if blocking := next((parent for parent in path.parents if parent.is_file()), None):
        raise InputError(f"{path}: {blocking} is a file, not a folder. Give another output.")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = path.open("xb")  # and not a rename, which would replace a file that has appeared since
    except FileExistsError:
        raise _exists(path) from None
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()
        raise


def _exists(path: str | os.PathLike[str]) -> InputError:
    return InputError(f"{path} exists already, and is never overwritten. Give another name, or move it away.")
