"""The light CNN in PyTorch, for training. `scoring` runs the same network from its arrays."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from replaycm.models.lcnn.layers import HIDDEN_UNITS, LAYERS, PAPER_PARAMETERS, Layer

DROPOUT = 0.3


class Block(nn.Module):
    def __init__(self, inputs: int, layer: Layer) -> None:
        super().__init__()
        self.layer = layer
        padding = layer.kernel[0] // 2, layer.kernel[1] // 2
        self.convolution = nn.Conv2d(inputs, 2 * layer.channels, layer.kernel, layer.stride, padding)
        self.norm = nn.BatchNorm2d(layer.channels)

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.convolution(maps).permute(0, 2, 3, 1)
        # With channels last, their two halves lie in memory as two dimensions would. So one pooling takes the
        # max-feature-map as well, which saves a quarter of a step's time.
        maps = maps.reshape(*maps.shape[:2], -1, self.layer.channels).permute(0, 3, 1, 2)
        frames, dimensions = self.layer.pool
        return self.norm(functional.max_pool2d(maps, (frames, 2 * dimensions), ceil_mode=True))

    def arrays(self) -> dict[str, Tensor]:
        norm = self.norm
        assert norm.running_var is not None and norm.running_mean is not None
        gain = norm.weight / torch.sqrt(norm.running_var + norm.eps)
        assert self.convolution.bias is not None
        return {
            "weights": self.convolution.weight.permute(2, 3, 1, 0),
            "bias": self.convolution.bias,
            "steps": torch.tensor([self.layer.stride, self.layer.pool]),
            "gain": gain,
            "shift": norm.bias - gain * norm.running_mean,
        }


class Network(nn.Module):
    """(crops, frames, dimensions) to one log-likelihood ratio a crop."""

    def __init__(self, name: str, dimensions: int) -> None:
        super().__init__()
        self.blocks, channels = nn.Sequential(), 2
        for layer in LAYERS[name]:
            self.blocks.append(Block(channels, layer))
            channels, dimensions = layer.channels, layer.output_size(dimensions, 1)
        inputs, units = channels * dimensions, HIDDEN_UNITS
        if (
            name == "paper"
        ):  # its dense layer spans 4 s of frames, which ours averages, so it is wider instead
            spare = PAPER_PARAMETERS - sum(values.numel() for values in self.parameters())
            units = max(units, spare // (2 * inputs + 3))
        self.hidden, self.output = nn.Linear(inputs, 2 * units), nn.Linear(units, 1)

    def forward(self, crops: Tensor) -> Tensor:
        mean = crops.mean(dim=1, keepdim=True)
        maps = torch.stack([crops - mean, 2 * mean.expand_as(crops)], dim=-1).permute(0, 3, 1, 2)
        pooled = self.blocks(maps).mean(dim=2).transpose(1, 2).flatten(1)
        hidden = self.hidden(functional.dropout(pooled, DROPOUT, self.training))
        return self.output(torch.maximum(*hidden.chunk(2, dim=1)))[:, 0]

    def arrays(self) -> dict[str, np.ndarray]:
        tensors = {
            "hidden_weights": self.hidden.weight.T,
            "hidden_bias": self.hidden.bias,
            "output_weights": self.output.weight[0],
            "output_bias": self.output.bias,
        }
        for number, block in enumerate(self.blocks):
            assert isinstance(block, Block)
            tensors |= {f"block_{number}_{name}": values for name, values in block.arrays().items()}
        return {name: np.array(values.detach().cpu().numpy(), order="C") for name, values in tensors.items()}
