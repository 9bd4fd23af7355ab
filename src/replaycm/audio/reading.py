"""Decoding a recording to mono samples at the working rate."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from replaycm.audio.checks import MAX_PEAK, MAX_RATE, MIN_RATE, LowRateError, checked_rate
from replaycm.audio.resampling import resampled
from replaycm.audio.sources import Content, Source, content_of, name_of
from replaycm.audio.storage import Storage
from replaycm.audio.wholeness import declared_seconds, whole_frames
from replaycm.support.errors import InputError

MIN_SECONDS, MAX_SECONDS = 0.025, 600
CHUNK_VALUES = 2**18
# Averaging N unrelated channels leaves 1/N of their power. A tenth of that means that they cancel.
CANCELLED = 0.1
INTEGER_SUBFORMAT = bytes.fromhex("0100000000001000800000aa00389b71")  # in an extensible WAV header

_OPTIONS = {
    # Any other format might be a playlist, which would make FFmpeg open what it names.
    "format_whitelist": "flac,wav,aiff,nistsphere,mp3,mov,ogg,matroska",
    # For speed: FFmpeg would search a WAV file's samples at length for a compressed stream hidden in them.
    "max_size": "4096",
    "max_probe_packets": "1",
    "max_ts_probe": "1",
}


class UnreadableError(InputError):
    """The system would not hand over the bytes, which may themselves be whole."""


class Recording(NamedTuple):
    samples: NDArray[np.float32]
    storage: Storage


def read_audio(
    source: Source, *, sample_rate: int = 16000, channel: int | None = None
) -> NDArray[np.float32]:
    """Return a recording as mono samples at `sample_rate` Hz, with full scale at 1.

    `source` is a path, bytes or a binary file object. Channels are averaged, unless `channel` picks one,
    counting from 1. Higher rates are resampled. Raises `InputError` unless the recording is whole, finite,
    25 ms to 10 minutes long, and sampled at `sample_rate` or above (`LowRateError`).
    """
    return decode(source, sample_rate=sample_rate, channel=channel).samples


def decode(
    source: Source, *, sample_rate: int, channel: int | None = None, min_seconds: float = MIN_SECONDS
) -> Recording:
    """As `read_audio`, and also how the recording was stored."""
    with decoding(source, sample_rate=sample_rate, channel=channel, min_seconds=min_seconds) as (
        chunks,
        storage,
    ):
        return Recording(np.concatenate(list(chunks)), storage)


@contextmanager
def decoding(
    source: Source,
    *,
    sample_rate: int,
    channel: int | None = None,
    min_seconds: float = MIN_SECONDS,
    max_seconds: float = MAX_SECONDS,
    lowest_rate: int | None = None,
) -> Iterator[tuple[Iterator[NDArray[np.float32]], Storage]]:
    """The samples a chunk at a time, in constant memory. Some faults show only after the last chunk.

    Rates from `lowest_rate` up to `sample_rate` are raised to that, and not refused.
    """
    sample_rate, name = checked_rate(sample_rate), name_of(source)
    if channel is not None and (not isinstance(channel, int | np.integer) or channel < 1):
        raise InputError(f"channel: {channel!r} is not allowed. Give a whole number from 1.")
    with _container(source) as (container, content):
        with _faults_of(name):
            decoder = _decoder_of(container, content)
            storage = Storage(decoder.sample_rate, decoder.channels, decoder.codec.canonical_name)
            _check_header(storage, lowest_rate or sample_rate, channel)
            _check_not_too_long(declared_seconds(container), max_seconds)

        def chunks() -> Iterator[NDArray[np.float32]]:
            with _faults_of(name):
                blocks = _blocks(whole_frames(container, decoder, content), storage, min_seconds, max_seconds)
                yield from resampled(_mono(blocks, channel), storage.rate, sample_rate)

        yield chunks(), storage


def stored_rate(path: Source) -> int | None:
    """The sample rate in a recording's header, or None if that cannot be read."""
    try:
        with _container(path) as (container, content):
            return _decoder_of(container, content).sample_rate
    except InputError:
        return None


@contextmanager
def _container(source: Source) -> Iterator[tuple[InputContainer, Content]]:
    with content_of(source) as content:
        with _faults_of(name_of(source)):
            if not content.size:
                raise InputError("the file is empty; copy or export it again")
            container = av.open(content, "r", container_options=_OPTIONS, metadata_errors="ignore")
        with container:
            yield container, content


@contextmanager
def _faults_of(name: str) -> Iterator[None]:
    """Put the recording's name before each complaint, and word FFmpeg's for users."""
    try:
        yield
    except LowRateError as error:
        raise LowRateError(f"{name}: {error}", error.rate) from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (av.FFmpegError, ValueError):
        raise InputError(
            f"{name}: cannot be decoded, being truncated, damaged or in another format; "
            "export it again as WAV or FLAC"
        ) from None
    except OSError as error:
        raise UnreadableError(f"{name}: cannot be read ({error.strerror or error}); copy it again") from None


def _decoder_of(container: InputContainer, content: Content) -> av.AudioCodecContext:
    if not container.streams.audio:
        raise InputError("holds no audio; check that it is the right file")
    decoder = container.streams.audio[0].codec_context
    if decoder is None or decoder.sample_rate <= 0 or decoder.channels <= 0:
        raise InputError(
            "cannot be decoded, being damaged or in a rare encoding; export it again as WAV or FLAC"
        )
    # FFmpeg takes any 24-bit samples in 4 bytes for floats, even if the header says they are integers.
    if decoder.name == "pcm_f24le" and INTEGER_SUBFORMAT in content.at(0, 4096):
        integers = av.CodecContext.create("pcm_s32le", "r")
        assert isinstance(integers, av.AudioCodecContext)
        integers.sample_rate, integers.layout = decoder.sample_rate, decoder.layout
        return integers
    return decoder


def _check_header(storage: Storage, sample_rate: int, channel: int | None) -> None:
    rate = storage.rate
    if storage.codec == "pcm_f24le":  # a guess, which turns other layouts into noise
        raise InputError(
            "has 24-bit samples in 4 bytes each, which programs lay out in different ways; "
            "export it as 16-bit, 32-bit or packed 24-bit WAV (for arecord, -f S24_3LE)"
        )
    if rate < sample_rate:
        raise LowRateError(
            f"sampled at {rate} Hz, below the working rate of {sample_rate} Hz, so its empty top band would "
            "decide the result; "
            + (f"set `sample_rate: {rate}` in the config" if rate >= MIN_RATE else "leave it out"),
            rate,
        )
    if rate > MAX_RATE:
        raise InputError(
            f"claims a rate of {rate} Hz, over the limit of {MAX_RATE}; export it at a lower one"
        )
    if channel and channel > storage.channels:
        raise InputError(f"has no channel {channel}, only {storage.channels}; choose a lower `channel`")


def _check_not_too_long(seconds: float, max_seconds: float) -> None:
    if seconds > max_seconds:
        raise InputError(
            f"lasts at least {seconds / 60:.1f} minutes, over the limit of {max_seconds / 60:g}; "
            "cut it into shorter recordings"
        )


def _blocks(
    frames: Iterable[av.AudioFrame], storage: Storage, min_seconds: float, max_seconds: float
) -> Iterator[np.ndarray]:
    """(samples, channels) arrays. A codec's frames are too short to convert one by one."""
    queue, count = av.AudioFifo(), 0
    for frame in frames:
        frame.pts = None  # or the queue insists on timestamps without gaps
        queue.write(frame)
        count += frame.samples
        _check_not_too_long(count / storage.rate, max_seconds)
        if queue.samples * storage.channels >= CHUNK_VALUES and (block := queue.read()):
            yield _floats(block)
    if not count:
        raise InputError("the recording is empty, with a header and no samples; copy or export it again")
    if count < int(min_seconds * storage.rate):
        raise InputError(
            f"too short, at {1000 * count / storage.rate:.1f} ms; give at least {1000 * min_seconds:g} ms"
        )
    if block := queue.read():
        yield _floats(block)


def _floats(frame: av.AudioFrame) -> np.ndarray:
    values = frame.to_ndarray()
    values = values.T if frame.format.is_planar else values.reshape(frame.samples, -1)
    if values.dtype.kind != "f":
        full_scale = 2.0 ** (8 * values.itemsize - 1)
        scaled = np.multiply(values, 1 / full_scale, dtype=np.float32)
        return scaled - 1 if values.dtype.kind == "u" else scaled
    if not np.isfinite(values).all():
        raise InputError("holds non-finite samples (NaN or infinity); export it again")
    if (peak := np.abs(values).max()) > MAX_PEAK:
        raise InputError(
            f"its samples reach {peak:.6g}, where full scale is 1, so it is damaged or wrongly scaled; "
            "export it again, dividing 16-bit values by 32768"
        )
    return values.astype(np.float32, copy=False)


def _mono(blocks: Iterable[np.ndarray], channel: int | None) -> Iterator[np.ndarray]:
    kept = if_unrelated = 0.0  # the mean's energy, and what that would be for unrelated channels
    for block in blocks:
        channels = block.shape[1]
        if channel or channels == 1:
            yield np.ascontiguousarray(block[:, (channel or 1) - 1])
            continue
        rows = np.ascontiguousarray(block.T)
        mean = rows.mean(axis=0)
        kept += len(mean) * float(mean.var())
        if_unrelated += len(mean) * float(rows.var(axis=1).mean()) / channels
        yield mean
    if kept < CANCELLED * if_unrelated:
        raise InputError(
            "its channels are in opposite phase, and cancel when averaged; "
            "pick one with `channel: 1` in the config, or --channel 1"
        )
