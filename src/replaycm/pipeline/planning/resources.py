"""Threads, memory and run time for each kind of job, from the size of its input.

The rates are about five times those measured on one 2021 server core: a scheduler kills a job that overruns.
"""

import math
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    from replaycm.models.base import ModelSettings

BYTES_A_SECOND = 12_000  # of audio: a well-compressed 16 kHz FLAC, so that other files are overestimated
BASE_MB = 600
BASE_MINUTES = 5
MAX_THREADS = 8


class Resources(NamedTuple):
    threads: int
    mem_mb: int
    runtime: int  # minutes
    gpus: int = 0

    @classmethod
    def of(cls, *, seconds: float = 0, megabytes: float = 0, threads: int = 1, gpus: int = 0) -> Self:
        return cls(threads, BASE_MB + math.ceil(megabytes), BASE_MINUTES + math.ceil(seconds / 60), gpus)


SMALL_JOB = Resources.of()


class AudioSize(NamedTuple):
    """How much audio a job covers, in seconds."""

    seconds: float
    longest: float


def for_signals(audio: AudioSize) -> Resources:
    """Decoding, synthesis or features: the CQCC of the longest recording sets the memory."""
    return Resources.of(seconds=0.02 * audio.seconds, megabytes=1.5 * audio.longest)


def for_transforms(audio: AudioSize) -> Resources:
    """Augmentation or stress: a codec sets the time, and a room's convolution the memory."""
    return Resources.of(seconds=0.05 * audio.seconds, megabytes=1.5 * audio.longest)


def _pass_seconds(audio_seconds: float, components: int) -> float:
    return 100 * audio_seconds * 5e-6 * (1 + components / 200)


def for_training(audio_seconds: float, model: "ModelSettings") -> Resources:
    if needs := model.needs:
        reading = 3 * _pass_seconds(audio_seconds, 0)
        return Resources.of(**needs._replace(seconds=needs.seconds + reading)._asdict())
    size, passes = model.size, model.passes
    if size is None:  # a covariance matrix of the longest vectors allowed
        return Resources.of(seconds=passes * _pass_seconds(audio_seconds, 0), megabytes=600)
    seconds = passes * _pass_seconds(audio_seconds, size)
    # Short jobs fill the cores side by side; only long ones gain from threads. The run time allows for one.
    threads = min(MAX_THREADS, 1 + int(seconds / 900))
    frames_mb = min(300, 0.04 * audio_seconds)
    return Resources.of(seconds=seconds, megabytes=frames_mb + threads * (20 + size / 40), threads=threads)


def for_scoring(audio: AudioSize, sizes: list[int]) -> Resources:
    seconds = sum(2 * _pass_seconds(audio.seconds, components) for components in sizes)
    return Resources.of(seconds=seconds, megabytes=0.1 * audio.longest + sum(sizes) / 50)


def for_all_in_turn(steps: list[Resources]) -> Resources:
    """One process for several jobs, whose libraries then stay in memory together."""
    minutes = sum(step.runtime - BASE_MINUTES for step in steps)
    return Resources(1, max(step.mem_mb for step in steps) + 300, BASE_MINUTES + minutes)


def for_tables(trials: int, streams: int) -> Resources:
    """Fusion, tables and the report: every subset of the streams, and a thousand resamples."""
    seconds = trials * (2e-6 * 2**streams + 2e-4 * streams)
    return Resources.of(seconds=seconds, megabytes=200 + trials * (2e-3 + 3e-4 * streams))


def for_study(trials: list[int], streams: int) -> Resources:
    """One run's tables at a time, and of all runs one score a trial, each with a thousand resamples."""
    one = for_tables(max(trials), streams)
    rows_mb = len(trials) * 2**streams / 100
    return Resources.of(
        seconds=len(trials) + 3e-4 * sum(trials), megabytes=one.mem_mb + rows_mb + 3e-5 * sum(trials)
    )
