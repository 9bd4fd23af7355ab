"""Real lossy codecs, through PyAV in memory. The output is aligned with the input, and as long."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from replaycm.acoustics.chains import Range, Signal, draw_log
from replaycm.acoustics.timing import fitted, resampled

# FFmpeg's encoder, the sample format that it takes, and the decoder.
_CODECS = {
    "opus": ("libopus", "flt", "opus"),
    "aac": ("aac", "fltp", "aac"),
    "mp3": ("libmp3lame", "fltp", "mp3float"),
}
TAIL_SECONDS = 0.02  # of silence, so that the encoder lets go of the last samples


@dataclass(frozen=True)
class Codec:
    """Encode as FFmpeg does by default, and decode. MP3 takes the nearest bit rate that it has."""

    name: Literal["opus", "aac", "mp3"]
    kilobits: Range  # a second

    def __call__(self, samples: Signal, sample_rate: int, rng: Generator) -> Signal:
        import av

        encoder_name, sample_format, decoder_name = _CODECS[self.name]
        encoder: Any = av.CodecContext.create(encoder_name, "w")
        rates = encoder.codec.audio_rates
        rate = min((rate for rate in rates if rate >= sample_rate), default=max(rates))
        encoder.sample_rate, encoder.time_base = rate, Fraction(1, rate)
        encoder.layout, encoder.format = "mono", sample_format
        encoder.bit_rate = round(1000 * draw_log(self.kilobits, rng))

        headroom = max(1.0, float(np.abs(samples).max()))  # encoders clip at full scale
        source = resampled(
            np.pad(samples / headroom, (0, round(TAIL_SECONDS * sample_rate))), sample_rate, rate
        )
        frame = av.AudioFrame.from_ndarray(source[None], format=sample_format, layout="mono")
        frame.sample_rate, frame.pts = rate, 0
        packets = [*encoder.encode(frame), *encoder.encode(None)]

        decoder: Any = av.CodecContext.create(decoder_name, "r")
        decoder.extradata = encoder.extradata
        # Bare bytes, since only some encoders attach a note that makes the decoder drop their delay.
        bare = [av.Packet(bytes(packet)) for packet in packets]
        frames = [frame for packet in [*bare, None] for frame in decoder.decode(packet)]
        decoded, decoded_rate = np.hstack([frame.to_ndarray()[0] for frame in frames]), frames[0].sample_rate
        # The first packet starts before time zero, by the encoder's delay. Opus's header has that dropped.
        delay = 0 if self.name == "opus" else -packets[0].pts
        return fitted(resampled(decoded[delay:], decoded_rate, sample_rate), len(samples)) * headroom
