"""Compiling kernels with Numba."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# Sums may be reordered and fused, which lets them vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}


class _KeptCode(FunctionCache):
    """Numba sets up its whole compiler before it loads kept code, a third of a second in every job.

    The code needs only the runtime, and the compiler refreshes itself when it has work.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        target_context.refresh = lambda: None  # no other thread sees this: the caller holds Numba's lock
        try:
            return super().load_overload(sig, target_context)
        finally:
            del target_context.refresh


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
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # nowhere is writable
        compiled._cache = _KeptCode(function)
    return compiled
