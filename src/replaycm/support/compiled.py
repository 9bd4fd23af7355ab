"""Compiling kernels with Numba."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_name

# Sums may be reordered and fused, which lets them vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}


@cache
def _build(source: str) -> str:
    parts = [
        Path(source).read_bytes(),
        Path(__file__).read_bytes(),
        f"{get_host_cpu_name()}{numba.__version__}".encode(),
    ]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:12]


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and keep the machine code: beside the source, or else in the user's cache folder.

    Edits to other files go unnoticed, so a kernel calls only kernels of its own file.
    """
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    # Numba writes its index before the code, under names that it reuses. A job that looked in between, or a
    # cluster node with another processor, would load the wrong code, so each build gets names of its own.
    function.__qualname__ += f"_{_build(function.__code__.co_filename)}"
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # nowhere is writable
        return numba.njit(**_OPTIONS)(function)
