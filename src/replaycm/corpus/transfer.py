"""Fetch one large file from a DSpace server, whose replies are slow and may end early."""

import hashlib
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import requests
from tqdm import tqdm

from replaycm.support.errors import InputError

PAUSES = (1, 2, 5, 15, 30, 60)  # seconds before each new attempt; one that gains anything starts them afresh
_TIMEOUT = 60
_PASSING = (408, 429)  # beside the server's own errors, which may pass too

T = TypeVar("T")


def fetch(address: str, target: Path, cure: str) -> None:
    """Make `target` the file at `address`, going on from whatever part of it `target` already holds."""
    size, md5 = _persist(lambda: _description(address, cure), target, address, cure)
    # Unpacked, audio takes about as much room again.
    needed, free = 2 * size - _size(target), shutil.disk_usage(target.parent).free
    if needed > free:
        raise InputError(
            f"{target.parent} has {free / 1e9:.1f} GB free, and fetching and unpacking {target.stem} takes "
            f"{needed / 1e9:.1f} GB; free some space, or give another folder"
        )
    for _ in range(2):  # what was there at the start may have been the faulty part
        _persist(lambda: _continue(f"{address}/content", target, size), target, f"{address}/content", cure)
        with target.open("rb") as file:
            if hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest() == md5:
                return
        target.unlink()
    raise InputError(f"{address}/content twice arrived with another MD5 than the server gives; {cure}")


def _persist(attempt: Callable[[], T], target: Path, address: str, cure: str) -> T:
    failures, most = 0, _size(target)
    while True:
        try:
            return attempt()
        except requests.RequestException as error:
            if _size(target) > most:
                failures, most = 0, _size(target)
            status = error.response.status_code if error.response is not None else 500
            if failures == len(PAUSES) or (400 <= status < 500 and status not in _PASSING):
                kept = f" The {_size(target):,} bytes so far are kept." if _size(target) else ""
                raise InputError(f"cannot download {address} ({error}); {cure}.{kept}") from None
            print(f"Interrupted ({type(error).__name__}); again in {PAUSES[failures]} s", file=sys.stderr)
            time.sleep(PAUSES[failures])
            failures += 1


def _description(address: str, cure: str) -> tuple[int, str]:
    reply = requests.get(address, timeout=_TIMEOUT)
    reply.raise_for_status()
    try:
        description = reply.json()
        return int(description["sizeBytes"]), description["checkSum"]["value"].lower()
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{address} does not give the file's size and MD5; {cure}") from None


def _continue(address: str, target: Path, size: int) -> None:
    target.touch()
    if (start := _size(target)) >= size:
        return
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with requests.get(address, headers=headers, stream=True, timeout=_TIMEOUT) as reply:
        reply.raise_for_status()
        if reply.status_code != requests.codes.partial_content:  # the server starts from the beginning
            start = 0
        progress = tqdm(desc=target.stem, total=size, initial=start, unit="B", unit_scale=True, disable=None)
        with progress, target.open("ab" if start else "wb") as file:
            for chunk in reply.iter_content(2**14):
                progress.update(file.write(chunk))
                if file.tell() > size:
                    break
    if _size(target) < size:
        raise requests.ConnectionError("the reply ended early")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
