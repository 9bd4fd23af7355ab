"""One shard's raw scores S (equation 2): a row an utterance, a column a model that could be trained."""

from pathlib import Path

import numpy as np

from replaycm.classifiers import load_classifier
from replaycm.errors import InputError
from replaycm.pipeline.cache import Job, save
from replaycm.pipeline.shards import Shard


def run(job: Job, output: Path) -> None:
    models = job.records("models")
    trained = [model for model in models if model.arrays]
    if not trained:
        supported = models[0].meta["supported"]
        cure = f"Set it to {supported} or less, or add" if supported else "Add"
        raise InputError(
            f"gmm.components: train has too few {job.params['stream']} frames for "
            f"{models[0].meta['components']} components. {cure} recordings to train."
        )
    classifiers = [load_classifier(model.meta["classifier"], model.arrays) for model in trained]
    # Each utterance on its own: float32 products change bits with a frame's place in the matrix.
    scores = [
        [classifier.score(frames) for classifier in classifiers] for frames in Shard(*job.inputs["features"])
    ]
    meta = {
        "components": [model.meta.get("components") for model in trained],
        "left_out": [model.meta["components"] for model in models if not model.arrays],
    }
    save(output, meta, {"scores": np.array(scores)})
