"""Read a WAV or FLAC recording, and check that it is whole.

miniaudio returns whatever it can of a truncated or damaged file without complaint, so the length that the
header promises is read here and compared with what was decoded.
"""

import os
import struct
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

import miniaudio
import numpy as np
from numpy.typing import NDArray

from replaycm.support.errors import InputError

MIN_SECONDS, MAX_SECONDS = 0.025, 600
MIN_RATE = 8000  # the lowest working rate

# A program that writes WAV to a pipe cannot know the length, and gives 0 or a size from about 2 GiB up.
_PLACEHOLDER_SIZE = 0x7FFF0000
_UNCOMPRESSED_WAV = {0x0001, 0x0003, 0x0006, 0x0007, 0xFFFE}  # PCM, float, A-law, mu-law, extensible
_UNDECODABLE = "cannot be decoded, being damaged or in another format; export it again as PCM WAV or FLAC"
_RESTORE = "copy or export it again"


class LowRateError(InputError):
    """A recording was sampled at `rate` Hz, below the working rate."""

    def __init__(self, message: str, rate: int) -> None:
        super().__init__(message)
        self.rate = rate

    def __reduce__(self) -> tuple[type, tuple[str, int]]:
        # Without this, a process pool cannot pass the error back.
        return type(self), (str(self), self.rate)


class _Header(NamedTuple):
    rate: int
    frames: int | None  # None if the file does not say
    decode: Callable[[], miniaudio.DecodedSoundFile]


def read_audio(path: str | os.PathLike[str], *, sample_rate: int = 16000) -> NDArray[np.float32]:
    """Return a recording as mono samples at `sample_rate` Hz, with full scale at 1.

    Channels are averaged and higher rates resampled. Raises `InputError` unless the file is whole, finite,
    25 ms to 10 minutes long, and sampled at `sample_rate` or above (`LowRateError`).
    """
    try:
        with Path(path).open("rb") as file:
            if not file.peek(1):
                raise InputError(f"{path}: the file is empty; {_RESTORE}")
            header = _read_header(file)
            if header.frames is not None:
                _check_duration(path, header.frames, header.rate)
            decoded = header.decode()
    except FileNotFoundError:
        raise InputError(f"{path}: the file is missing; check its path") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check its path") from None
    except struct.error:
        raise InputError(f"{path}: truncated or damaged in its header; {_RESTORE}") from None
    except miniaudio.DecodeError:
        raise InputError(f"{path}: {_UNDECODABLE}") from None

    frames = np.frombuffer(decoded.samples, dtype=np.float32).reshape(-1, decoded.nchannels)
    if header.frames is None:
        _check_duration(path, len(frames), header.rate)
    elif len(frames) < header.frames:
        raise InputError(
            f"{path}: truncated or damaged: {len(frames):,} of its {header.frames:,} samples can be read; "
            f"{_RESTORE}"
        )
    if not np.isfinite(frames).all():
        raise InputError(f"{path}: holds non-finite samples (NaN or infinity); export it again")
    if header.rate < sample_rate:
        cure = (
            f"set `sample_rate: {header.rate}` in the config" if header.rate >= MIN_RATE else "leave it out"
        )
        raise LowRateError(
            f"{path}: sampled at {header.rate} Hz, below the working rate of {sample_rate} Hz, so its empty "
            f"top band would decide the result; {cure}",
            header.rate,
        )

    samples = frames[:, 0] if decoded.nchannels == 1 else frames.mean(axis=1)
    if header.rate > sample_rate:
        import soxr

        samples = soxr.resample(samples, header.rate, sample_rate, quality="HQ")
    return samples


def _check_duration(path: str | os.PathLike[str], frames: int, rate: int) -> None:
    if frames == 0:
        raise InputError(f"{path}: the recording is empty, with a header and no samples; {_RESTORE}")
    if frames < int(MIN_SECONDS * rate):
        raise InputError(
            f"{path}: too short, at {1000 * frames / rate:.1f} ms; give at least {1000 * MIN_SECONDS:g} ms"
        )
    if frames > MAX_SECONDS * rate:
        raise InputError(
            f"{path}: lasts {frames / rate / 60:.1f} minutes, over the limit of {MAX_SECONDS // 60}; "
            "cut it into shorter recordings"
        )


def _read_header(file: BinaryIO) -> _Header:
    start = file.read(12)
    is_wav = start[:4] in (b"RIFF", b"RF64") and start[8:] == b"WAVE"
    header = _wav_header(file) if is_wav else _flac_header(file)
    if header.rate == 0:
        raise miniaudio.DecodeError
    return header


def _flac_header(file: BinaryIO) -> _Header:
    file.seek(0)
    if file.read(3) == b"ID3":  # some taggers put this before the stream; its size has 7 bits a byte
        size = struct.unpack("3x4B", file.read(7))
        file.seek(sum(byte << shift for byte, shift in zip(size, (21, 14, 7, 0), strict=True)), os.SEEK_CUR)
    else:
        file.seek(0)
    start = file.tell()
    if file.read(4) != b"fLaC":
        raise miniaudio.DecodeError
    (stream_info,) = struct.unpack(">14xQ", file.read(22))  # 20 bits of rate, 8 of format, 36 of length

    def decode() -> miniaudio.DecodedSoundFile:
        file.seek(start)
        return miniaudio.flac_read_f32(file.read())

    return _Header(stream_info >> 44, stream_info % 2**36 or None, decode)


def _wav_header(file: BinaryIO) -> _Header:
    chunks = {}
    while True:
        name, size = struct.unpack("<4sI", file.read(8))
        if name == b"data":
            break
        if name in (b"fmt ", b"ds64"):
            chunks[name] = file.read(min(size, 40))
            file.seek(-len(chunks[name]), os.SEEK_CUR)
        file.seek(size + size % 2, os.SEEK_CUR)
    layout = chunks.get(b"fmt ", b"")
    encoding, rate, frame_bytes = struct.unpack_from("<H2xI4xH", layout)
    if encoding not in _UNCOMPRESSED_WAV or frame_bytes == 0:
        raise miniaudio.DecodeError

    if b"ds64" in chunks:  # RF64 keeps its sizes apart
        (size,) = struct.unpack_from("<8xQ", chunks[b"ds64"])
    available = os.fstat(file.fileno()).st_size - file.tell()
    if size == 0 or size >= _PLACEHOLDER_SIZE:
        size = min(size or available, available)

    def decode() -> miniaudio.DecodedSoundFile:
        # A plain header with the true size, since the decoder takes a placeholder of 0 at its word.
        samples = file.read(size)
        body = b"WAVEfmt " + _sized(layout) + b"data" + _sized(samples)
        return miniaudio.wav_read_f32(b"RIFF" + _sized(body))

    return _Header(rate, size // frame_bytes, decode)


def _sized(content: bytes) -> bytes:
    return struct.pack("<I", len(content)) + content
