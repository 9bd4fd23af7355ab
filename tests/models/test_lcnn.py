"""The network against a plain PyTorch one, and training on frames with a planted cue."""

from dataclasses import replace

import numpy as np
import pytest

import replaycm
from replaycm.models import lcnn
from replaycm.models.lcnn import crops
from replaycm.models.lcnn.layers import LAYERS

QUICK = lcnn.Settings(crop_frames=8, batch=16, steps=90, round_steps=30, learning_rate=0.01)


class Frames:
    """Utterances as a model sees them."""

    def __init__(self, utterances):
        self.each = [np.asarray(frames, np.float32) for frames in utterances]
        self.lengths, self.joined = np.array(list(map(len, self.each))), np.vstack(self.each)

    def __iter__(self):
        return iter(self.each)

    def __len__(self):
        return len(self.joined)

    def __getitem__(self, rows):
        return self.joined[rows]


def planted(rng, count):
    """A spoof's frames repeat themselves a little. The classes' means and spreads are the same."""
    noises = [rng.normal(size=(rng.integers(6, 25), 12)) for _ in range(2 * count)]
    return noises[:count], [(noise[1:] + noise[:-1]) / np.sqrt(2) for noise in noises[count:]]


def fitted(folder, train, dev, settings=QUICK):
    train, dev = (tuple(map(Frames, classes)) for classes in (train, dev))
    return lcnn.fit(*train, settings, 1, dev=dev, checkpoint=folder / "checkpoint")


def eer_on(arrays, classes):
    model = lcnn.Model(arrays)
    return replaycm.eer(*([model.score(frames.astype(np.float32)) for frames in one] for one in classes))


@pytest.fixture(scope="module")
def subsets():
    rng = np.random.default_rng(0)
    return [planted(rng, 150) for _ in range(3)]


@pytest.mark.neural
@pytest.mark.parametrize("dimensions", [None, 8])
def test_it_learns_a_planted_cue(tmp_path, subsets, dimensions):
    train, dev, unseen = subsets
    assert eer_on(fitted(tmp_path, train, dev, replace(QUICK, crop_dimensions=dimensions)), unseen) < 0.1


@pytest.mark.neural
def test_it_learns_nothing_from_shuffled_labels(tmp_path, subsets):
    def shuffled(classes):
        return [classes[0][half::2] + classes[1][half::2] for half in (0, 1)]

    train, dev, unseen = map(shuffled, subsets)
    assert eer_on(fitted(tmp_path, train, dev), unseen) > 0.42


@pytest.mark.neural
def test_the_weights_follow_from_the_seed_whether_frames_are_kept_or_streamed(tmp_path, subsets, monkeypatch):
    def weights(name, **changes):
        arrays = fitted(tmp_path / name, *subsets[:2], replace(QUICK, steps=6, **changes))
        return b"".join(values.tobytes() for values in arrays.values())

    kept = weights("kept")
    assert weights("other seed", seed=1) != kept
    monkeypatch.setattr(crops, "IN_MEMORY_BYTES", 0)
    assert weights("streamed") == kept


@pytest.mark.neural
def test_it_stops_when_dev_gets_worse_and_keeps_the_best_round(tmp_path, subsets, capsys):
    train, dev, _ = subsets
    settings = replace(QUICK, steps=300, round_steps=5, patience=3)
    arrays = fitted(tmp_path, train, dev[::-1], settings)  # the more it learns, the worse this dev is
    errors = [float(line.split()[2].rstrip("%")) for line in capsys.readouterr().out.splitlines()]
    assert len(errors) == np.argmin(errors) + 4 < 60
    assert eer_on(arrays, dev) > 0.25


@pytest.mark.neural
def test_a_damaged_checkpoint_is_passed_over(tmp_path, subsets):
    settings = replace(QUICK, steps=4, round_steps=2)
    whole = fitted(tmp_path, *subsets[:2], settings)
    (tmp_path / "checkpoint").write_bytes((tmp_path / "checkpoint").read_bytes()[:-2000])
    np.testing.assert_equal(fitted(tmp_path, *subsets[:2], settings), whole)


def plain_forward(network, frames):
    """The textbook order, one operation at a time."""
    import torch
    from torch.nn.functional import max_pool2d

    maps = frames[None, None]
    for blocks in (network.early, network.late):
        for block in blocks:
            maps = torch.maximum(*block.convolution(maps).chunk(2, dim=1))
            maps = block.norm(max_pool2d(maps, block.layer.pool, ceil_mode=True))
        maps = maps.mean(dim=2, keepdim=True)
    hidden = network.hidden(maps.mean(dim=3).flatten() if network.averages else maps[0, :, 0].T.flatten())
    return network.output(torch.maximum(*hidden.chunk(2)))


@pytest.mark.neural
@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize(("shape", "averages"), [((2, 1), False), ((37, 61), False), ((32, 130), True)])
def test_numpy_and_the_fused_pooling_give_the_plain_networks_score(name, shape, averages):
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    from replaycm.models.lcnn.network import Network

    torch.manual_seed(0)
    network, frames = Network(name, None if averages else shape[1]), torch.randn(shape)
    for block in [*network.early, *network.late]:
        for values in (block.norm.weight.data, block.norm.bias.data, block.norm.running_mean):
            values.normal_()
        block.norm.running_var.uniform_(0.1, 1)
    network.eval()
    extras = {
        "centre": np.zeros(shape[1], "f"),
        "gain": np.ones(shape[1], "f"),
        "crop_frames": np.array([shape[0]]),
    }
    model = lcnn.Model(network.arrays() | extras)
    expected = pytest.approx(plain_forward(network, frames).item(), rel=1e-4, abs=1e-5)
    with FlopCounterMode(display=False) as counter:
        assert network(frames[None]).item() == expected
    assert model.score(frames.numpy()) == expected
    assert model.parameters == sum(values.numel() for values in network.parameters())
    assert model.multiply_adds(shape[0]) == counter.get_total_flops() / 2
    if name == "paper":
        assert model.parameters == pytest.approx(371_000, rel=0.01)


@pytest.mark.neural
@pytest.mark.parametrize("name", LAYERS)
def test_the_kernels_give_the_plain_networks_gradients(name):
    import torch

    from replaycm.models.lcnn.network import Network

    torch.manual_seed(0)
    network, crops = Network(name, 45).eval(), torch.randn(3, 11, 45)
    found, expected = (
        torch.autograd.grad(scores @ torch.tensor([1.0, -2, 3]), list(network.parameters()))
        for scores in (network(crops), torch.cat([plain_forward(network, frames) for frames in crops]))
    )
    torch.testing.assert_close(found, expected, rtol=1e-4, atol=1e-5)
    assert network.to("meta")(crops.to("meta")).shape == (3,)  # the path that a GPU takes


def test_crops_are_stretches_of_one_utterance_and_a_short_one_is_repeated():
    utterances = Frames([np.arange(3)[:, None], 10 + np.arange(7)[:, None]])
    drawn = crops.Crops(utterances, crops.Scaling(np.zeros(1), np.ones(1)), (5, 1)).draw(
        200, np.random.default_rng(0)
    )
    assert set(map(tuple, drawn[..., 0].tolist())) == {
        (0, 1, 2, 0, 1),
        *(tuple(range(start, start + 5)) for start in (10, 11, 12)),
    }


def test_crops_take_neighbouring_dimensions_from_anywhere():
    scaling = crops.Scaling(np.zeros(4), np.ones(4))
    drawn = crops.Crops(Frames([[range(4)] * 2]), scaling, (2, 3)).draw(30, np.random.default_rng(0))
    assert set(map(tuple, drawn.reshape(30, 6).tolist())) == {(0, 1, 2) * 2, (1, 2, 3) * 2}


def test_only_a_wide_feature_is_cropped_and_never_for_the_papers_network():
    shapes = [
        lcnn.Settings(network=name).crop_shape(width) for name in ("small", "paper") for width in (60, 513)
    ]
    assert shapes == [(32, 60), (32, 128), (32, 60), (32, 513)]


def test_scaling_standardises_train_and_silences_a_constant_column():
    frames = np.random.default_rng(0).normal([1e3, 0, 7], [2, 1e-4, 0], (60, 3)).astype(np.float32)
    scaled = crops.Scaling.of(Frames([frames[:9]]), Frames([frames[9:40], frames[40:]]))(frames)
    np.testing.assert_allclose(scaled.mean(axis=0), 0, atol=1e-3)
    np.testing.assert_allclose(scaled.std(axis=0), [1, 1, 0], atol=1e-3)


def test_a_feature_without_frames_is_refused(tmp_path):
    vectors = [np.ones((1, 4))] * 2
    with pytest.raises(replaycm.InputError, match="takes frames"):
        fitted(tmp_path, (vectors, vectors), (vectors, vectors))
