"""`replaycm score`: one row a recording."""

import json
import multiprocessing
import os
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

from replaycm.audio.checks import LowRateError
from replaycm.audio.listing import files_below
from replaycm.audio.reading import read_audio
from replaycm.audio.sources import Source
from replaycm.detector.scoring import Detector, low_rate_message
from replaycm.support.errors import InputError
from replaycm.support.spreadsheet import csv_line

Row = dict[str, Any]
FILES_A_TASK = 8
STANDARD_INPUT = Path("-")

# Forked workers inherit these.
_detector: Detector
_channel: int | None


def main(
    detector: Path,
    paths: list[Path],
    output_format: str,
    false_alarm_rate: float | None,
    cores: int | None,
    trust_code: bool,
    channel: int | None,
) -> int:
    global _detector, _channel
    _detector = Detector.load(detector, false_alarm_rate=false_alarm_rate, trust_code=trust_code)
    _channel = channel or _detector.channel
    if _detector.info["synthetic"]:
        print("Warning: this detector was trained on synthetic audio and is no protection.", file=sys.stderr)
    files = _files(paths)
    streams = [f"score_{name}" for name in _detector.system.streams]
    columns = [
        "path",
        "score",
        "decision",
        *streams,
        *(["feature"] if _detector.system.kind == "dlfs" else []),
        "error",
    ]

    rows, write = _rows(files, cores or _available_cores()), sys.stdout.write
    sys.stdout.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]  # any file name passes through
    if sys.stderr.isatty() and len(files) > 1:
        from tqdm import tqdm

        rows = tqdm(rows, total=len(files), unit="file", leave=False)
        if sys.stdout.isatty():
            write = lambda line: tqdm.write(line, end="")  # noqa: E731
    if output_format == "csv":
        write(csv_line(columns))
    decisions = Counter[str]()
    for row in rows:
        decisions[row["decision"]] += 1
        values = {column: row.get(column) for column in columns}
        write(csv_line(values.values()) if output_format == "csv" else json.dumps(values) + "\n")
    undecided = {"error": "could not be scored", "unsure": "got a score, but the detector is unsure"}
    for decision, words in undecided.items():
        if decisions[decision]:
            print(
                f"Error: {decisions[decision]:,} of {len(files):,} {words}; see the error column.",
                file=sys.stderr,
            )
    return 1 if decisions.keys() & undecided.keys() else 0


def _files(paths: list[Path]) -> list[Path]:
    if paths.count(STANDARD_INPUT) > 1:
        raise InputError("Standard input holds one recording. Give - only once.")
    if STANDARD_INPUT in paths and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("Nothing is piped to standard input. Pipe a recording in, or name a file.")
    files, passed_over = [], []
    for path in paths:
        recordings, others = ([], []) if path == STANDARD_INPUT else files_below(path)
        files += recordings or [path]
        passed_over += others
    if passed_over:
        print(
            f"Passed over {len(passed_over):,} that {'is' if len(passed_over) == 1 else 'are'} hidden or not "
            f"named as audio, such as {passed_over[0]}. To score such a file, name it.",
            file=sys.stderr,
        )
    return files


def _available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _rows(files: list[Path], cores: int) -> Iterator[Row]:
    yield _row(files[0])  # loads the compiled kernels once, before the workers are forked
    rest = files[1:]
    # macOS cannot fork safely once its BLAS has run, and workers have no standard input.
    if (workers := min(cores, len(rest))) < 2 or sys.platform != "linux" or STANDARD_INPUT in rest:
        yield from map(_row, rest)
        return
    sys.stdout.flush()
    pool = ProcessPoolExecutor(
        workers, multiprocessing.get_context("fork"), signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield from pool.map(_row, rest, chunksize=max(1, min(FILES_A_TASK, len(rest) // (4 * workers))))
    except BrokenProcessPool:
        raise InputError(
            "A worker was killed, most often for lack of memory, so rows are missing. Use fewer --cores."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _row(path: Path) -> Row:
    try:
        source: Source = path
        if path == STANDARD_INPUT:
            source = sys.stdin.buffer
        elif path.is_dir():
            raise InputError("No recording can be listed in this folder. Check the path.")
        verdict = _detector.assess(read_audio(source, sample_rate=_detector.sample_rate, channel=_channel))
    except LowRateError as error:
        reason = low_rate_message(error.rate, _detector.sample_rate)
    except (InputError, OSError) as error:
        reason = str(error)
    else:
        streams = {f"score_{name}": score for name, score in verdict.streams.items()}
        return {"path": str(path), **verdict._asdict(), **streams, "error": verdict.reason}
    return {"path": str(path), "decision": "error", "error": reason}
