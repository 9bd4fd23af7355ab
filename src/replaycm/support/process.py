"""What the workflow, its jobs and the command do to their own process. The Python interface does not."""

import atexit
import gc
import io
from contextlib import suppress

REUSED_BYTES = 2**24
_BUFFERED = {io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom}


def tune_memory() -> None:
    atexit.register(_leave_objects)
    # Once glibc has freed a block, it reuses smaller ones and stops fetching fresh pages for every array.
    bytes(REUSED_BYTES)


def _leave_objects() -> None:
    """Freeing them takes up to half a second, and all it would do for users is flush files left open."""
    for file in [one for one in gc.get_objects() if type(one) in _BUFFERED]:
        with suppress(OSError, ValueError):  # closed already
            file.flush()
    gc.freeze()
