"""The max-feature-map, with pooling over frames, for training on a processor.

PyTorch's pooling spends a fifth of a step on this, and notes each winner in 64 bits. These kernels
use a byte. With rival channels side by side, their loops run the length of a frame, and so vectorise.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from replaycm.support.compiled import kernel


class Maxima(torch.autograd.Function):
    """(crops, frames, values) to the largest of each two neighbouring values in `pool` frames: 1 or 2.

    It adds the convolution's bias first, whose gradient is far quicker to sum here.
    """

    @staticmethod
    def forward(context: Any, maps: Tensor, bias: Tensor, pool: int) -> Tensor:
        assert pool <= 2
        crops, frames, values = maps.shape
        largest = maps.new_empty(crops, -(-frames // pool), values // 2)
        context.winners, context.shape, context.pool = np.empty(largest.shape, np.uint8), maps.shape, pool
        _pick(
            maps.detach().contiguous().numpy(), bias.detach().numpy(), pool, largest.numpy(), context.winners
        )
        return largest

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        spread = gradient.new_empty(context.shape)
        total = gradient.new_zeros(context.shape[2])
        _spread(gradient.contiguous().numpy(), context.pool, context.winners, spread.numpy(), total.numpy())
        return spread, total, None


@kernel
def _pick(maps: np.ndarray, bias: np.ndarray, pool: int, largest: np.ndarray, winners: np.ndarray) -> None:
    for crop in range(len(maps)):
        for row in range(largest.shape[1]):
            # A frame that stands alone is its own rival, and wins the tie.
            first, last = maps[crop, row * pool], maps[crop, min((row + 1) * pool, maps.shape[1]) - 1]
            out, noted = largest[crop, row], winners[crop, row]
            for i in range(len(out)):
                a, b = first[2 * i] + bias[2 * i], first[2 * i + 1] + bias[2 * i + 1]
                c, d = last[2 * i] + bias[2 * i], last[2 * i + 1] + bias[2 * i + 1]
                early, late = max(a, b), max(c, d)
                out[i] = max(early, late)
                noted[i] = np.uint8(2 + (d > c)) if late > early else np.uint8(b > a)


@kernel
def _spread(
    gradient: np.ndarray, pool: int, winners: np.ndarray, spread: np.ndarray, total: np.ndarray
) -> None:
    zero = np.float32(0)
    for crop in range(len(spread)):
        for frame in range(spread.shape[1]):
            values, noted, out = (
                gradient[crop, frame // pool],
                winners[crop, frame // pool],
                spread[crop, frame],
            )
            even, odd = np.uint8(2 * (frame % pool)), np.uint8(2 * (frame % pool) + 1)
            for i in range(len(values)):
                value, winner = values[i], noted[i]
                out[2 * i] = value if winner == even else zero
                out[2 * i + 1] = value if winner == odd else zero
            for i in range(len(out)):
                total[i] += out[i]
