"""How a recording was stored. Apart from the decoder, so that using it does not import PyAV."""

from typing import NamedTuple


class Storage(NamedTuple):
    rate: int  # in hertz
    channels: int
    codec: str  # FFmpeg's name, such as "flac", "pcm_s16le", "mp3", "aac" or "opus"
