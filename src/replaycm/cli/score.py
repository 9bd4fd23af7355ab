"""`replaycm score`: one row a recording, or a window."""

import json
import os
import signal
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from replaycm.audio.listing import files_below
from replaycm.cli.loading import load_detector
from replaycm.detector.scoring import Detector, checked_window
from replaycm.detector.verdicts import Verdict
from replaycm.support.errors import InputError
from replaycm.support.spreadsheet import csv_line

Row = dict[str, Any]
FILES_A_TASK = 8
STANDARD_INPUT = Path("-")
PAUSE = "A pause: the window holds too little speech to score."

# Forked workers inherit these.
_detector: Detector
_channel: int | None
_window: float | None


def main(
    detector: str,
    paths: list[Path],
    output_format: str,
    false_alarm_rate: float | None,
    cores: int | None,
    trust_code: bool,
    channel: int | None,
    window: float | None = None,
) -> int:
    global _detector, _channel, _window
    _channel, _window = channel, None if window is None else checked_window(window)
    _detector = load_detector(detector, false_alarm_rate=false_alarm_rate, trust_code=trust_code)
    files = _files(paths)
    columns = [
        "path",
        *(["start", "end"] if window else []),
        "score",
        "decision",
        *(f"score_{name}" for name in _detector.system.streams),
        *(["feature"] if _detector.system.kind == "dlfs" else []),
        "error",
    ]

    recordings, write = _recordings(files, cores or _available_cores()), sys.stdout.write
    sys.stdout.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]  # any file name passes through
    if sys.stderr.isatty() and len(files) > 1:
        from tqdm import tqdm

        recordings = tqdm(recordings, total=len(files), unit="file", leave=False)
        if sys.stdout.isatty():
            write = lambda line: tqdm.write(line, end="")  # noqa: E731
    if output_format == "csv":
        write(csv_line(columns))
    failures = Counter[str]()
    for rows in recordings:
        decisions = set()
        for row in rows:
            decisions.add(row["decision"])
            values = {column: row.get(column) for column in columns}
            write(csv_line(values.values()) if output_format == "csv" else json.dumps(values) + "\n")
        if "error" in decisions:
            failures["could not be scored"] += 1
        elif decisions == {"unsure"}:  # any long recording has some such windows
            failures[
                "had no window that the detector is sure of"
                if window
                else "got a score, but the detector is unsure"
            ] += 1
    for words, count in sorted(failures.items()):
        print(f"Error: {count:,} of {len(files):,} {words}; see the error column.", file=sys.stderr)
    return 1 if failures else 0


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


def _recordings(files: list[Path], cores: int) -> Iterator[Iterable[Row]]:
    """Each file's rows."""
    yield _rows_of(files[0])  # loads the compiled kernels once, before the workers are forked
    rest = files[1:]
    # macOS cannot fork safely once its BLAS has run, and workers have no standard input.
    if (workers := min(cores, len(rest))) < 2 or sys.platform != "linux" or STANDARD_INPUT in rest:
        yield from map(_rows_of, rest)
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    sys.stdout.flush()
    pool = ProcessPoolExecutor(
        workers, multiprocessing.get_context("fork"), signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield from pool.map(
            _listed_rows, rest, chunksize=max(1, min(FILES_A_TASK, len(rest) // (4 * workers)))
        )
    except BrokenProcessPool:
        raise InputError(
            "A worker was killed, most often for lack of memory, so rows are missing. Use fewer --cores."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _listed_rows(path: Path) -> list[Row]:
    return list(_rows_of(path))


def _rows_of(path: Path) -> Iterator[Row]:
    """A fault that shows late in a file gives an error row after the windows before it."""
    try:
        if path != STANDARD_INPUT and path.is_dir():
            raise InputError("No recording can be listed in this folder. Check the path.")
        source = sys.stdin.buffer if path == STANDARD_INPUT else path
        with _detector.reading(source, channel=_channel) as chunks:
            if _window is None:
                yield _row(path, _detector.assess_stream(chunks))
            else:
                for start, end, verdict in _detector.windows(chunks, _window):
                    yield _row(path, verdict) | {"start": start, "end": end}
    except (InputError, OSError) as error:
        yield {"path": str(path), "decision": "error", "error": str(error)}


def _row(path: Path, verdict: Verdict | None) -> Row:
    if verdict is None:
        return {"path": str(path), "decision": "unsure", "error": PAUSE}
    streams = {f"score_{name}": score for name, score in verdict.streams.items()}
    return {"path": str(path), **verdict._asdict(), **streams, "error": verdict.reason}
