"""Telling a whole recording from a cut or damaged one. FFmpeg decodes what it can of either."""

import re
import zlib
from collections.abc import Iterator

import av
from av.container import InputContainer

from replaycm.audio.sources import BLOCK_BYTES, Content
from replaycm.support.errors import InputError

EXACT_FORMATS = ("flac", "wav", "aiff", "nistsphere")  # these declare their length to the sample
SLACK_SECONDS = 0.1  # the others are out by an encoder's delay and padding
STRAY_MP3_FRAMES = 2  # junk after an MP3's audio can pass for a frame or two
# A program that writes WAV to a pipe cannot know the length, and gives 0 or a size from about 2 GiB up.
PLACEHOLDER_SIZE = 0x7FFF0000
STRAY_WAV_BYTES = 512
OGG_PAGE, OGG_HEADER_BYTES, OGG_LAST_PAGE_FLAG = b"OggS\0", 27, 4
_BITS_REVERSED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def declared_seconds(container: InputContainer) -> float:
    """The length that the file promises, or 0 if it promises none."""
    stream = container.streams.audio[0]
    if container.format.name == "mp3" and not stream.start_time:
        return 0  # without the encoder's header, which also sets the start, FFmpeg guesses from the bit rate
    if stream.codec_context.name == "pcm_f24le":
        return 0  # FFmpeg counts 3 bytes a sample where there are 4
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if container.duration and len(container.streams) == 1:  # WebM gives only the time at which it ends
        return (container.duration - max(0, container.start_time or 0)) / av.time_base
    return 0


def whole_frames(
    container: InputContainer, decoder: av.AudioCodecContext, content: Content
) -> Iterator[av.AudioFrame]:
    """The first audio stream's frames, and then an `InputError` if any were lost."""
    stream, kind = container.streams.audio[0], container.format.name
    rate, channels = decoder.sample_rate, decoder.channels
    byte_rate = (decoder.bit_rate or 0) / 8
    if decoder.name == "flac":
        decoder.options = {"err_detect": "crccheck+explode"}
    if kind == "ogg":
        _check_ogg_pages(content)

    samples = longest = frames_after_fault = 0
    first = last = None  # where the audio starts and where its last frame does, by the timestamps
    seconds, faulty = declared_seconds(container), False
    for index, packet in enumerate(container.demux(stream)):
        if index == 0 and packet.pos:
            if kind == "wav":
                _check_riff_size(content, packet.pos)
            # FFmpeg also guesses an MP3's length when a long tag follows. A guess never exceeds the bytes.
            if kind == "mp3" and (seconds - SLACK_SECONDS) * byte_rate < content.size - packet.pos:
                seconds = 0
        try:
            frames = decoder.decode(packet)
        except av.FFmpegError:
            faulty = True
            continue
        for frame in frames:
            faulty = faulty or frame.sample_rate != rate or frame.layout.nb_channels != channels
            if faulty:
                frames_after_fault += 1
                continue
            if frame.pts is not None:
                first, last = frame.pts if first is None else first, (frame.pts, frame.samples)
            samples, longest = samples + frame.samples, max(longest, frame.samples)
            yield frame
        if frames_after_fault > (STRAY_MP3_FRAMES if kind == "mp3" else 0):
            raise InputError(
                f"damaged, or changes format, at {samples / rate:.2f} s; copy or export it again"
            )

    expected = declared = round(seconds * rate)
    if last and first is not None and stream.time_base:
        expected = max(declared, round((last[0] - first) * stream.time_base * rate) + last[1])
    slack = 0 if kind in EXACT_FORMATS else max(SLACK_SECONDS * rate, 2 * longest)
    if samples < expected - slack:
        raise InputError(
            f"truncated or damaged: {samples:,} of its {expected:,} samples can be read; "
            "copy or export it again"
        )
    # What follows the promised audio is a tag, and real MP3 files often end in a bad packet.
    if faulty and kind != "mp3" and not 0 < declared <= samples:
        raise InputError(f"truncated or damaged at {samples / rate:.2f} s; copy or export it again")


def _check_riff_size(content: Content, start: int) -> None:
    """Compare the size written before a WAV file's samples, which begin at `start`, with what is there."""
    size = int.from_bytes(content.at(start - 4, 4), "big" if content.at(0, 4) == b"RIFX" else "little")
    if size == 0 or size >= PLACEHOLDER_SIZE:
        return
    end = start + size
    if end > content.size:
        raise InputError(
            f"truncated: it holds {content.size - start:,} of its {size:,} bytes of audio; "
            "copy or export it again"
        )
    if content.size - end <= STRAY_WAV_BYTES or _is_tag(content, end) or _is_tag(content, end + size % 2):
        return
    if any(content.at(place, BLOCK_BYTES).strip(b"\0") for place in range(end, content.size, BLOCK_BYTES)):
        raise InputError(
            f"its header leaves out the last {content.size - end:,} bytes, as when a recorder stops early; "
            "mend it with `ffmpeg -ignore_length 1 -i OLD.wav NEW.wav`"
        )


def _is_tag(content: Content, place: int) -> bool:
    """A RIFF chunk is four characters and a size that fits. Some programs append other tags."""
    head = content.at(place, 8)
    fits = place + int.from_bytes(head[4:], "little") <= content.size
    return head.startswith((b"ID3", b"TAG", b"APETAGEX")) or (fits and bool(re.match(rb"\w[\w ]{3}", head)))


def _check_ogg_pages(content: Content) -> None:
    """FFmpeg passes over a cut or damaged page, and takes the length from the pages that are left."""
    place, ended = max(0, content.at(0, BLOCK_BYTES).find(OGG_PAGE)), False
    while place < content.size:
        header = content.at(place, OGG_HEADER_BYTES)
        if ended and not header.startswith(OGG_PAGE):
            return  # a tag, or junk
        sizes = content.at(place + OGG_HEADER_BYTES, header[-1])  # the header ends by counting them
        page = content.at(place, OGG_HEADER_BYTES + len(sizes) + sum(sizes))
        if not page.startswith(OGG_PAGE) or page[22:26] != _ogg_checksum(page[:22] + bytes(4) + page[26:]):
            raise InputError(f"truncated or damaged at byte {place:,}; copy or export it again")
        place, ended = place + len(page), bool(page[5] & OGG_LAST_PAGE_FLAG)


def _ogg_checksum(page: bytes) -> bytes:
    """Ogg's CRC-32 is zlib's with the bits in the other order, and without its inversions."""
    mirrored = zlib.crc32(page.translate(_BITS_REVERSED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return mirrored.to_bytes(4, "big").translate(_BITS_REVERSED)
