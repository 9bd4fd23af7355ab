"""Reading and measuring the recordings that a detector is calibrated on."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from replaycm.audio.checks import MIN_RATE, checked_rate, require_unit_scale
from replaycm.audio.listing import files_below
from replaycm.audio.reading import decoding
from replaycm.audio.resampling import resampled
from replaycm.audio.windows import windows_of
from replaycm.corpus.folder_names import folder_words
from replaycm.corpus.vocabulary import label_meanings
from replaycm.detector.familiarity import failed_speech_tests
from replaycm.detector.scoring import WHOLE_SECONDS, WINDOW_SECONDS, Detector, Prepared
from replaycm.features.base import checked_samples
from replaycm.support.errors import InputError, errors_in, refuse

Recording = str | os.PathLike[str] | np.ndarray  # a file, a folder of them, or mono samples
Recordings = Recording | Iterable[Recording]

WINDOWS_A_RECORDING = 5  # so that one long recording does not outweigh the others
SKETCH_SAMPLES = 4096
COPY_CORRELATION = 0.98  # which a change of gain, rate or format keeps, and no second take reaches


class Example(NamedTuple):
    """A short recording has one score and one row of traits, and a long one those of a few windows."""

    name: str
    genuine: bool
    rate: int  # as it was stored
    scores: list[float]
    traits: list[np.ndarray]


@dataclass
class Examples:
    kept: list[Example] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # each with its reason


def read_examples(
    detector: Detector,
    genuine: Recordings,
    spoof: Recordings,
    *,
    sample_rate: int | None,
    channel: int | None,
) -> Examples:
    """Copies and sounds that are not speech are left out. One error lists all that cannot be read."""
    rate_of_arrays = detector.sample_rate if sample_rate is None else checked_rate(sample_rate)
    examples, offenders = Examples(), []
    seen: dict[int, list[tuple[Example, np.ndarray]]] = defaultdict(list)  # by length
    for label, recordings in (("genuine", genuine), ("spoof", spoof)):
        for name, recording in _listed(recordings, label, examples.left_out):
            try:
                samples, rate = _samples(name, recording, detector, rate_of_arrays, channel)
                with errors_in(name):
                    pieces = _speech_in(samples, detector)
                    scores = [detector.judge(piece).score for piece in pieces]
            except InputError as error:
                offenders.append(str(error))
                continue
            example = Example(name, label == "genuine", rate, scores, [piece.traits for piece in pieces])
            sketch = _sketch(samples)
            # Resampling can add or drop a sample.
            alike = (pair for length in range(len(samples) - 1, len(samples) + 2) for pair in seen[length])
            twin = next((other for other, its in alike if abs(its @ sketch) > COPY_CORRELATION), None)
            if twin and twin.genuine != example.genuine:
                offenders.append(
                    f"{name}: is given as a replay, but is the same audio as the live {twin.name}"
                )
            elif twin:
                examples.left_out.append(f"{name}: the same audio as {twin.name}")
            elif not pieces:
                examples.left_out.append(f"{name}: does not sound like speech")
            else:
                examples.kept.append(example)
                seen[len(samples)].append((example, sketch))
    refuse(offenders, "Some recordings cannot be used", "mend them or move them away")
    return examples


def _listed(
    recordings: Recordings, label: str, left_out: list[str]
) -> Iterator[tuple[str, Path | np.ndarray]]:
    """Each recording with its name."""
    is_single = isinstance(recordings, str | os.PathLike) or getattr(recordings, "ndim", None) == 1
    for place, item in enumerate([recordings] if is_single else recordings):  # type: ignore[arg-type]
        if not isinstance(item, str | os.PathLike):
            yield f"{label}[{place}]", np.asarray(item)
        elif not Path(item).exists():
            raise InputError(f"{item}: there is no such folder or file. Check the path.")
        else:
            files, others = files_below(Path(item)) if Path(item).is_dir() else ([Path(item)], [])
            if not files:
                raise InputError(f"{item}: no recording can be listed in this folder. Check the path.")
            _refuse_other_class(Path(item), files, label)
            if others:
                left_out.append(f"{len(others):,} hidden or not named as audio, such as {others[0]}")
            yield from ((str(file), file) for file in files)


def _refuse_other_class(folder: Path, files: list[Path], label: str) -> None:
    """A corpus's own folder holds both classes, and replays taken for live speech would let all through."""
    meanings = label_meanings({})
    parents = sorted({file.parent.relative_to(folder) for file in files if file != folder})
    refuse(
        [str(folder / parent) for parent in parents if folder_words(parent.as_posix(), meanings) - {label}],
        f"{folder} is given as {label}, but some folders in it are named for the other class",
        "give the live folder and the replayed one each on its own",
    )


def _samples(
    name: str, recording: Path | np.ndarray, detector: Detector, rate_of_arrays: int, channel: int | None
) -> tuple[np.ndarray, int]:
    """At the detector's rate, however low their own, and that rate."""
    if isinstance(recording, Path):
        with decoding(recording, sample_rate=detector.sample_rate, channel=channel, lowest_rate=MIN_RATE) as (
            chunks,
            storage,
        ):
            return np.concatenate(list(chunks)), storage.rate
    with errors_in(name):
        samples = checked_samples(recording)
        require_unit_scale(samples)
    return np.concatenate(list(resampled([samples], rate_of_arrays, detector.sample_rate))), rate_of_arrays


def _speech_in(samples: np.ndarray, detector: Detector) -> list[Prepared]:
    if len(samples) <= WHOLE_SECONDS * detector.sample_rate:
        whole = detector.prepare(samples)
        return [] if failed_speech_tests(whole.traits).any() else [whole]
    windows = map(detector.prepare_window, windows_of([samples], WINDOW_SECONDS * detector.sample_rate))
    spoken = [window for window in windows if window]
    return spoken[:: 1 + max(0, len(spoken) - 1) // WINDOWS_A_RECORDING]


def _sketch(samples: np.ndarray) -> np.ndarray:
    """A unit vector of samples from all through the recording."""
    sketch = np.resize(samples[:: 1 + len(samples) // SKETCH_SAMPLES], SKETCH_SAMPLES).astype(np.float64)
    sketch -= sketch.mean()
    return sketch / (np.linalg.norm(sketch) or 1)
