"""One stream's genuine and spoof GMM of one size, trained on `train`."""

from pathlib import Path

import numpy as np

from replaycm.models.gmm import pair, training
from replaycm.models.gmm.mixture import Mixture
from replaycm.pipeline.cache import Job, save
from replaycm.pipeline.model_sizes import supported_components
from replaycm.pipeline.shards import SelectedFrames

IN_MEMORY_BYTES = 2**28  # more frames than this are read from the shards at each iteration


def run(job: Job, output: Path) -> None:
    genuine, components = np.array(job.read_list("genuine")), job.params["components"]
    classes = [SelectedFrames(job.inputs["train"], members) for members in (genuine, ~genuine)]
    meta = {"classifier": "gmm", "components": components}
    if (supported := supported_components(min(map(len, classes)))) < components:
        save(output, {**meta, "supported": supported}, {})
        return

    def trained(frames: SelectedFrames) -> Mixture:
        return training.fit(
            frames[:] if len(frames) * frames[:1].nbytes <= IN_MEMORY_BYTES else frames,
            components=components,
            iterations=job.params["iterations"],
            rng=np.random.default_rng(job.params["seed"]),
            threads=job.threads,
        ).mixture

    save(output, meta, pair.to_arrays(*map(trained, classes)))
