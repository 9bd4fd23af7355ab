"""One round of the default LCNN's training beside a plain PyTorch loop, on one core.

Both start from the same files: a .npy of spectrogram frames for each recording. They have the same layers,
batch, crop shape, optimiser and number of steps, and both are warmed up.

The plain loop is a `Dataset` that maps a file into memory and standardises one random crop of it, a
`DataLoader` without workers, and `nn` layers in PyTorch's default memory layout: convolution, `torch.max`
over the two halves of the channels, pooling and batch normalisation. It is handed the columns' means and
deviations, and neither scores dev nor saves a checkpoint. Our time includes all three.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset, RandomSampler

import replaycm
from benchmarks.measuring import show, timed, utterances
from replaycm.models import lcnn
from replaycm.models.lcnn.crops import Scaling
from replaycm.models.lcnn.layers import HIDDEN_UNITS, LAYERS
from replaycm.models.lcnn.network import DROPOUT

STEPS, TARGET = 250, 2


class Files:
    """One class, as our models read it."""

    def __init__(self, paths):
        self.each = [np.load(path, mmap_mode="r") for path in paths]
        self.lengths = np.array([len(frames) for frames in self.each])
        self.starts = np.cumsum(self.lengths) - self.lengths

    def __len__(self):
        return int(self.lengths.sum())

    def __iter__(self):
        return map(np.asarray, self.each)

    def __getitem__(self, rows):
        first = rows.start or 0
        file = np.searchsorted(self.starts, first, side="right") - 1
        return np.asarray(self.each[file][first - self.starts[file] : rows.stop - self.starts[file]])


class PlainCrops(Dataset):
    def __init__(self, classes, scaling, shape):
        self.classes, self.scaling, self.shape = classes, scaling, shape
        self.rng = np.random.default_rng(0)

    def __len__(self):
        return 2

    def __getitem__(self, label):
        paths, (length, width) = self.classes[label], self.shape
        frames = np.load(paths[self.rng.integers(len(paths))], mmap_mode="r")
        start = self.rng.integers(max(1, len(frames) - length + 1))
        low = self.rng.integers(frames.shape[1] - width + 1)
        band = slice(low, low + width)
        crop = (frames[start : start + length, band] - self.scaling.centre[band]) * self.scaling.gain[band]
        return torch.from_numpy(np.resize(crop, self.shape))[None], np.float32(label)


class MaxFeatureMap(nn.Module):
    def forward(self, maps):
        return torch.max(*maps.chunk(2, dim=1))


class Mean(nn.Module):
    def __init__(self, axis):
        super().__init__()
        self.axis = axis

    def forward(self, maps):
        return maps.mean(self.axis, keepdim=True)


def plain_network(name):
    modules, channels = [], 1
    for layers, axis in zip(LAYERS[name], (2, 3), strict=True):
        for layer in layers:
            modules += [
                nn.Conv2d(channels, 2 * layer.channels, layer.kernel, padding="same"),
                MaxFeatureMap(),
            ]
            modules += [nn.MaxPool2d(layer.pool, ceil_mode=True)] * (layer.pool != (1, 1))
            modules += [Mean(2)] * (axis == 2 and layer is layers[-1])
            modules.append(nn.BatchNorm2d(channels := layer.channels))
    dense = [nn.Linear(channels, 2 * HIDDEN_UNITS), MaxFeatureMap(), nn.Linear(HIDDEN_UNITS, 1)]
    return nn.Sequential(*modules, Mean(3), nn.Flatten(), nn.Dropout(DROPOUT), *dense)


def plain_loop(classes, scaling, settings):
    crops = PlainCrops(classes, scaling, settings.crop_shape(len(scaling.centre)))
    sampler = RandomSampler(crops, replacement=True, num_samples=settings.steps * settings.batch)
    network = plain_network(settings.network)
    optimiser = torch.optim.AdamW(
        network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay
    )
    for batch, labels in DataLoader(crops, settings.batch, sampler=sampler):
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(network(batch)[:, 0], labels).backward()
        optimiser.step()


def ours(train, dev, settings, checkpoint):
    lcnn.fit(*map(Files, train), settings, 1, dev=tuple(map(Files, dev)), checkpoint=checkpoint)
    checkpoint.unlink()


def stored(table, folder):
    """The files of the genuine recordings, and of the spoofs."""
    classes = [], []
    for number, row in table.iterrows():
        np.save(
            path := folder / f"{number}.npy", replaycm.extract("spectrogram", replaycm.read_audio(row.path))
        )
        classes[row.label != "genuine"].append(path)
    return classes


def run(corpus: Path, folder: Path) -> None:
    torch.set_num_threads(1)
    table, checkpoint = utterances(corpus), folder / "checkpoint"
    train, dev = (stored(table[table.subset == subset][:600], folder) for subset in ("train", "dev"))
    scaling, settings = Scaling.of(*map(Files, train)), lcnn.Settings(steps=STEPS)

    few = [paths[:4] for paths in train]
    ours(few, few, replace(settings, steps=3), checkpoint)
    plain_loop(few, scaling, replace(settings, steps=3))
    own, plain = timed(ours, train, dev, settings, checkpoint), timed(plain_loop, train, scaling, settings)
    columns = ["network", "replaycm, s", "plain loop, s", "times faster", "target"]
    row = [settings.network, own, plain, plain / own, TARGET]
    show(f"LCNN training, {STEPS} steps", pd.DataFrame([row], columns=columns))
