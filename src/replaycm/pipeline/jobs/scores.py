"""One shard's raw scores S (equation 2): a row an utterance, a column a model that could be trained."""

from pathlib import Path

import numpy as np

from replaycm.models.base import load_classifier
from replaycm.pipeline.cache import Job, save
from replaycm.pipeline.model_sizes import too_few_frames
from replaycm.pipeline.shards import Shard
from replaycm.support.errors import InputError


def run(job: Job, output: Path) -> None:
    models = job.records("models")
    trained = [model for model in models if model.arrays]
    if not trained:  # a user's own feature, or sizes raised since the corpus was screened
        smallest = models[0].meta
        raise InputError(too_few_frames(job.params["stream"], smallest["components"], smallest["supported"]))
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
