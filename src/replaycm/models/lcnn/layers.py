"""The networks' shapes. Pairs are (frames, dimensions)."""

from typing import NamedTuple

Pair = tuple[int, int]


class Layer(NamedTuple):
    """A convolution to twice `channels`, the max-feature-map, max pooling, and batch normalisation."""

    channels: int
    kernel: Pair
    pool: Pair


class Layers(NamedTuple):
    """Those that see frames, and those that see the frames' mean.

    What a room or a loudspeaker does is the same in every frame, and speech is not. So our networks average
    early, while neighbouring frequencies are still apart, and judge what is left.
    """

    early: list[Layer]
    late: list[Layer]


def _stage(mixed: int, channels: int) -> list[Layer]:
    return [Layer(mixed, (1, 1), (1, 1)), Layer(channels, (3, 3), (2, 2))]


LAYERS = {
    "small": Layers([Layer(8, (5, 5), (2, 1)), Layer(16, (3, 3), (1, 1))], [Layer(16, (1, 5), (1, 2))] * 2),
    "medium": Layers([Layer(16, (3, 5), (2, 1)), Layer(24, (3, 3), (1, 2))], [Layer(32, (1, 5), (1, 2))] * 2),
    # After Lavrentyeva and others, Interspeech 2017, whom the paper compares itself with.
    "paper": Layers(
        [Layer(16, (5, 5), (2, 2)), *_stage(16, 24), *_stage(24, 32), *_stage(32, 16), *_stage(16, 16)], []
    ),
}
HIDDEN_UNITS = 32
PAPER_PARAMETERS = 371_000
