"""Ending a process on a fault that is the user's to mend."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from replaycm.errors import InputError


@contextmanager
def reported_errors() -> Iterator[None]:
    """Exit with the message alone. Any other exception is a bug, and keeps its traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")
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
