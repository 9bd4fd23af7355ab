"""The networks' shapes. Pairs are (frames, dimensions)."""

from typing import NamedTuple

Pair = tuple[int, int]


class Layer(NamedTuple):
    """A convolution to twice `channels`, the max-feature-map, max pooling, and batch normalisation."""

    channels: int
    kernel: Pair = (3, 3)
    stride: Pair = (1, 1)
    pool: Pair = (2, 2)

    def output_size(self, size: int, axis: int) -> int:
        return -(-size // (self.stride[axis] * self.pool[axis]))


def _mixing(channels: int) -> Layer:
    return Layer(channels, kernel=(1, 1), pool=(1, 1))


LAYERS = {
    "small": [Layer(8, (3, 5), (1, 2)), Layer(16), Layer(16), Layer(16)],
    "medium": [Layer(16, (3, 5), (1, 2)), Layer(24), Layer(32), Layer(32)],
    # Lavrentyeva and others, Interspeech 2017, whom the paper compares itself with.
    "paper": [
        Layer(16, (5, 5)),
        *(_mixing(16), Layer(24)),
        *(_mixing(24), Layer(32)),
        *(_mixing(32), Layer(16)),
        *(_mixing(16), Layer(16)),
    ],
}
HIDDEN_UNITS = 32
PAPER_PARAMETERS = 371_000
