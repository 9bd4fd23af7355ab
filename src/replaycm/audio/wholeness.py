"""Telling a whole recording from a cut or damaged one. FFmpeg decodes what it can of either."""

import re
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
LONGEST_OGG_PAGE = 65307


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
    if decoder.name == "flac":
        decoder.options = {"err_detect": "crccheck+explode"}
    if kind == "ogg":
        _check_last_ogg_page(content)

    samples = longest = frames_after_fault = 0
    first = last = None  # where the audio starts and where its last frame does, by the timestamps
    faulty = False
    for index, packet in enumerate(container.demux(stream)):
        if kind == "wav" and index == 0 and packet.pos:
            _check_riff_size(content, packet.pos)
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

    expected = declared = round(declared_seconds(container) * rate)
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


def _check_last_ogg_page(content: Content) -> None:
    """Ogg's length is that of its last whole page, so a cut shows only as an unfinished page."""
    tail = content.at(max(0, content.size - LONGEST_OGG_PAGE), LONGEST_OGG_PAGE)
    page = tail[max(0, tail.rfind(b"OggS\0")) :]
    # The header's 27th byte counts the segments, whose sizes follow it.
    if len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]]):
        raise InputError("truncated within its last Ogg page; copy or export it again")
