"""A path, bytes or a file object, as one kind of seekable file for the decoder."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from replaycm.support.errors import InputError

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]

MAX_PIPED_BYTES = 2**31
BLOCK_BYTES = 2**20


class Content:
    """The bytes of a file from its current position on.

    It has no `name`, so FFmpeg goes by content alone. A seek to an impossible place, which damaged files ask
    for, fails without an exception, since PyAV would print that with its traceback.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._start, self._position = file, file.tell(), 0
        file.seek(0, os.SEEK_END)
        self.size = max(0, file.tell() - self._start)

    def at(self, offset: int, count: int) -> bytes:
        """Up to `count` bytes, without moving the decoder's position."""
        if not 0 <= offset < self.size:
            return b""
        self._file.seek(self._start + offset)
        return self._file.read(count)

    def read(self, count: int) -> bytes:
        block = self.at(self._position, count)
        self._position += len(block)
        return block

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + {os.SEEK_CUR: self._position, os.SEEK_END: self.size}.get(whence, 0)
        if not 0 <= position < 2**63:
            return -1
        self._position = position
        return position

    def tell(self) -> int:
        return self._position


def name_of(source: Source) -> str:
    """What messages call the source."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return os.fspath(name) if isinstance(name, str | os.PathLike) else "the recording"


@contextmanager
def content_of(source: Source) -> Iterator[Content]:
    """A caller's file object is left open."""
    with ExitStack() as stack:
        file: IO[bytes]
        if isinstance(source, str | os.PathLike):
            try:
                file = stack.enter_context(Path(source).open("rb"))
            except FileNotFoundError:
                raise InputError(f"{source}: the file is missing; check its path") from None
            except OSError as error:
                raise InputError(f"{source}: cannot be read ({error.strerror}); check its path") from None
        elif isinstance(source, bytes | bytearray | memoryview):
            file = io.BytesIO(source)
        elif hasattr(source, "read") and not isinstance(source, io.TextIOBase):
            file = source
        else:
            raise InputError(
                f"{name_of(source)}: a {type(source).__name__} cannot be decoded; "
                "give a path, bytes or a file opened in binary mode"
            )
        if not (hasattr(file, "seekable") and file.seekable()):
            file = stack.enter_context(_spooled(file, name_of(source)))
        yield Content(file)


@contextmanager
def _spooled(pipe: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """A seekable copy: an M4A file's index is often at its end."""
    from tempfile import SpooledTemporaryFile

    with SpooledTemporaryFile(64 * BLOCK_BYTES) as copy:
        while block := pipe.read(BLOCK_BYTES):
            copy.write(block)
            if copy.tell() > MAX_PIPED_BYTES:
                raise InputError(f"{name}: is over the limit of 2 GiB for a pipe; save it as a file")
        copy.seek(0)
        yield copy
