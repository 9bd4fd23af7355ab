"""Compiling kernels with Numba."""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered and fused, which lets them vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and keep the machine code for later processes.

    Numba renames its cache files into place, and uses the user's cache folder if the install is read-only.
    It notices edits to the kernel's own file alone, so kernels call only kernels of the same file.
    """
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # nowhere is writable
        return numba.njit(**_OPTIONS)(function)
