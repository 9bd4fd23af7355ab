"""What the workflow, its jobs and the command do to their own process. The Python interface does not."""

import atexit
import gc

REUSED_BYTES = 2**24


def tune_memory() -> None:
    # Freeing each library's objects one by one would take up to half a second, just before the process ends.
    atexit.register(gc.freeze)
    # Once glibc has freed a block, it reuses smaller ones and stops fetching fresh pages for every array.
    bytes(REUSED_BYTES)
