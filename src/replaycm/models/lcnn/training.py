"""Training in rounds. After each, dev judges the network, and all that the next round needs is saved."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch.nn import functional

from replaycm.models.base import Utterances
from replaycm.models.lcnn import Settings
from replaycm.models.lcnn.crops import Crops, Scaling, batches
from replaycm.models.lcnn.network import Network
from replaycm.support import records
from replaycm.support.atomic import write_atomically
from replaycm.support.errors import InputError

WARM_UP = 0.05  # the share of the steps over which the learning rate rises; then it falls as a cosine
DEV_CROPS = 512  # of each class, at most


class Trainer:
    def __init__(
        self, train: tuple[Utterances, Utterances], dev: tuple[Utterances, Utterances], settings: Settings
    ) -> None:
        self.settings, self.scaling = settings, Scaling.of(*train)
        width = len(self.scaling.centre)
        shape = settings.crop_shape(width)
        self.genuine, self.spoof = (Crops(one, self.scaling, shape) for one in train)
        rng = self._seeded(0)
        count = min(DEV_CROPS, 4 * max(len(one.lengths) for one in dev))
        self.dev = np.concatenate(
            [Crops(one, self.scaling, shape, keep=False).draw(count, rng) for one in dev]
        )
        self.network = Network(settings.network, width if shape[1] == width else None)
        self.network.to(settings.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimiser = torch.optim.AdamW(self.network.parameters(), weight_decay=settings.weight_decay)
        self.dev_errors: list[float] = []  # after each round so far
        self.best: dict[str, np.ndarray] = {}

    def _seeded(self, number: int) -> np.random.Generator:
        """A round's draws depend on the seed and its number alone, so a checkpoint needs no random state."""
        rng = np.random.default_rng([self.settings.seed, number])
        torch.manual_seed(int(rng.integers(2**63)))
        return rng

    @property
    def rounds_since_best(self) -> int:
        """Of equal rounds, the later one is the better trained."""
        return int(np.argmin(self.dev_errors[::-1])) if self.dev_errors else 0

    @property
    def is_finished(self) -> bool:
        settings = self.settings
        is_spent = len(self.dev_errors) * settings.round_steps >= settings.steps
        return is_spent or self.rounds_since_best >= settings.patience

    def train_round(self) -> None:
        settings, number = self.settings, len(self.dev_errors)
        steps = range(settings.steps)[number * settings.round_steps :][: settings.round_steps]
        crops = batches(self.genuine, self.spoof, len(steps), settings.batch, self._seeded(1 + number))
        labels = self._tensor(np.arange(settings.batch) < settings.batch // 2)
        self.network.train()
        for step, batch in zip(steps, crops, strict=True):
            progress = (step + 0.5) / settings.steps
            share = min(1, progress / WARM_UP) * (1 + math.cos(math.pi * progress)) / 2
            self.optimiser.param_groups[0]["lr"] = share * settings.learning_rate
            self.optimiser.zero_grad()
            functional.binary_cross_entropy_with_logits(self.network(self._tensor(batch)), labels).backward()
            self.optimiser.step()
        self.dev_errors.append(self._dev_error())
        print(
            f"Step {steps.stop}: {self.dev_errors[-1]:.2%} of dev's pairs are in the wrong order.", flush=True
        )
        if not self.rounds_since_best:
            self.best = self.network.arrays()

    def _tensor(self, values: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(values).to(self.settings.device).float()

    @torch.no_grad()
    def _dev_error(self) -> float:
        """One less the area under the ROC curve: steadier than the EER, and blind to overconfidence."""
        self.network.eval()
        parts = np.array_split(self.dev, math.ceil(len(self.dev) / self.settings.batch))
        scores = torch.cat([self.network(self._tensor(part)) for part in parts]).cpu().numpy()
        if not np.isfinite(scores).all():
            raise InputError("lcnn.learning_rate: training diverged. Lower it.")
        return 1 - float(roc_auc_score(np.arange(len(scores)) < len(scores) // 2, scores))

    def save(self, path: Path) -> None:
        tensors = {f"network/{name}": values for name, values in self.network.state_dict().items()}
        for number, state in self.optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{number}/{name}": values for name, values in state.items()}
        arrays = {name: values.cpu().numpy() for name, values in tensors.items()}
        arrays |= {f"best/{name}": values for name, values in self.best.items()}
        write_atomically(path, records.to_bytes(records.Record({"dev_errors": self.dev_errors}, arrays)))

    def resume(self, path: Path) -> None:
        """Without a sound checkpoint, training starts from the beginning, and ends with the same weights."""
        try:
            with records.open_hdf5(path) as file:
                saved = records.read(file)
        except records.HDF5_ERRORS:
            return
        self.dev_errors, self.best = saved.meta["dev_errors"], saved.below("best/")
        self.network.load_state_dict(
            {name: torch.tensor(one) for name, one in saved.below("network/").items()}
        )
        state = {
            number: {
                name: torch.tensor(one.item())
                if name == "step"
                else torch.empty_like(own).copy_(torch.tensor(one))
                for name, one in saved.below(f"optimiser/{number}/").items()
            }
            for number, own in enumerate(self.network.parameters())
        }
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        print(f"Resuming after step {len(self.dev_errors) * self.settings.round_steps}.")


@contextmanager
def _torch_for(settings: Settings) -> Iterator[None]:
    """Sums change bits with the number of threads, so the setting decides that, and not the machine."""
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise InputError(
            f"lcnn.device: PyTorch {torch.__version__} finds no GPU here. Install its CUDA build on a "
            "machine with one, or set it to cpu."
        )
    before = torch.get_num_threads()
    torch.set_num_threads(settings.threads)
    try:
        yield
    except torch.OutOfMemoryError:
        raise InputError("lcnn.batch: the GPU ran out of memory. Lower it, or crop_frames.") from None
    finally:
        torch.set_num_threads(before)


def trained(
    train: tuple[Utterances, Utterances],
    dev: tuple[Utterances, Utterances],
    settings: Settings,
    checkpoint: Path,
) -> dict[str, np.ndarray]:
    """The arrays of the round that did best on dev."""
    with _torch_for(settings):
        trainer = Trainer(train, dev, settings)
        trainer.resume(checkpoint)
        while not trainer.is_finished:
            trainer.train_round()
            trainer.save(checkpoint)
    arrays = trainer.best | trainer.scaling._asdict() | {"crop_frames": np.array([settings.crop_frames])}
    return dict(sorted(arrays.items()))
