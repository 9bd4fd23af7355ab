"""The light CNN in PyTorch, for training. `scoring` runs the same network from its arrays."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from replaycm.models.lcnn.layers import HIDDEN_UNITS, LAYERS, PAPER_PARAMETERS, Layer
from replaycm.models.lcnn.maxima import Maxima

DROPOUT = 0.3


class Block(nn.Module):
    """One that `averages` over the frames does so before it normalises, which then has far less to do."""

    def __init__(self, inputs: int, layer: Layer, *, averages: bool) -> None:
        super().__init__()
        self.layer, self.averages = layer, averages
        padding = layer.kernel[0] // 2, layer.kernel[1] // 2
        self.convolution = nn.Conv2d(inputs, 2 * layer.channels, layer.kernel, padding=padding)
        self.norm = nn.BatchNorm2d(layer.channels)

    def forward(self, maps: Tensor) -> Tensor:
        frames, dimensions = self.layer.pool
        if maps.device.type == "cpu":
            maps, frames = self._maxima(maps), 1
        else:
            maps = torch.maximum(*self.convolution(maps).chunk(2, dim=1))
        if frames * dimensions > 1:
            maps = functional.max_pool2d(maps, (frames, dimensions), ceil_mode=True)
        if self.averages:
            maps = maps.permute(0, 2, 3, 1).mean(dim=1, keepdim=True).permute(0, 3, 1, 2)
        return self.norm(maps)

    def _maxima(self, maps: Tensor) -> Tensor:
        """The convolution, with each channel beside its rival, and the largest of both over pooled frames."""
        convolution, channels = self.convolution, self.layer.channels
        assert convolution.bias is not None
        order = torch.arange(2 * channels).reshape(2, -1).T.flatten()
        maps = functional.conv2d(maps, convolution.weight[order], padding=convolution.padding)
        bias = convolution.bias[order].repeat(maps.shape[3])
        largest = Maxima.apply(maps.permute(0, 2, 3, 1).flatten(2), bias, self.layer.pool[0])
        return largest.unflatten(2, (-1, channels)).permute(0, 3, 1, 2)

    def arrays(self) -> dict[str, Tensor]:
        norm = self.norm
        assert norm.running_var is not None and norm.running_mean is not None
        gain = norm.weight / torch.sqrt(norm.running_var + norm.eps)
        assert self.convolution.bias is not None
        return {
            "weights": self.convolution.weight.permute(2, 3, 1, 0),
            "bias": self.convolution.bias,
            "pool": torch.tensor(self.layer.pool),
            "gain": gain,
            "shift": norm.bias - gain * norm.running_mean,
        }


class Network(nn.Module):
    """(crops, frames, dimensions) to one log-likelihood ratio a crop.

    With `dimensions` of None it takes any number of them, and averages its last maps over those too.
    """

    def __init__(self, name: str, dimensions: int | None) -> None:
        super().__init__()
        self.early, self.late, self.averages = nn.Sequential(), nn.Sequential(), dimensions is None
        channels, places = 1, dimensions or 1
        for blocks, layers in zip((self.early, self.late), LAYERS[name], strict=True):
            for number, layer in enumerate(layers, start=1):
                blocks.append(Block(channels, layer, averages=blocks is self.early and number == len(layers)))
                channels, places = layer.channels, -(-places // layer.pool[1])
        inputs, units = channels * places, HIDDEN_UNITS
        if name == "paper":
            # The original's dense layer spans 4 s of frames. Ours averages them, and is wider instead.
            spare = PAPER_PARAMETERS - sum(values.numel() for values in self.parameters())
            units = max(units, spare // (2 * inputs + 3))
        self.hidden, self.output = nn.Linear(inputs, 2 * units), nn.Linear(units, 1)

    def forward(self, crops: Tensor) -> Tensor:
        maps = self.late(self.early(crops[..., None].permute(0, 3, 1, 2)))[:, :, 0].transpose(1, 2)
        pooled = maps.mean(dim=1) if self.averages else maps.flatten(1)
        hidden = self.hidden(functional.dropout(pooled, DROPOUT, self.training))
        return self.output(torch.maximum(*hidden.chunk(2, dim=1)))[:, 0]

    def arrays(self) -> dict[str, np.ndarray]:
        tensors = {
            "hidden_weights": self.hidden.weight.T,
            "hidden_bias": self.hidden.bias,
            "output_weights": self.output.weight[0],
            "output_bias": self.output.bias,
        }
        for place, block in self.named_modules():
            if isinstance(block, Block):
                tensors |= {f"{place}.{name}": values for name, values in block.arrays().items()}
        return {name: np.array(values.detach().cpu().numpy(), order="C") for name, values in tensors.items()}
