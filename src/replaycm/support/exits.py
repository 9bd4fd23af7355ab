"""Ending a process on a fault that is the user's to mend."""

import errno
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from replaycm.support.errors import OFFENDERS_SHOWN, InputError


@contextmanager
def reported_errors() -> Iterator[None]:
    """Exit with the message alone. Any other exception is a bug, and keeps its traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}{_full_list(error)}")
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            sys.exit(
                f"Error: the disk is full ({error.strerror}). Free some space (replaycm prune) and run again."
            )
        if error.filename is None:
            raise
        sys.exit(
            f"Error: {error.filename}: {error.strerror}. Check the path and its permissions, and run again."
        )


def _full_list(error: InputError) -> str:
    if len(error.offenders) <= OFFENDERS_SHOWN:
        return ""
    from tempfile import NamedTemporaryFile

    with NamedTemporaryFile(prefix="replaycm-offenders-", suffix=".txt", delete=False) as file:
        file.write("".join(f"{offender}\n" for offender in error.offenders).encode(errors="backslashreplace"))
    return f"\nAll {len(error.offenders):,} are listed in {file.name}"


@contextmanager
def job_errors() -> Iterator[None]:
    """For a workflow job. Ctrl-C ends it at once, as a kill does, and the main process says so."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    with reported_errors():
        yield
