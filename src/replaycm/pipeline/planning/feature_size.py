"""How many values a feature gives, from trying it on noise."""

import json
import subprocess
import sys
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from replaycm.features.base import Extractor
from replaycm.features.user_sources import with_sources
from replaycm.support.serialising import to_json

PATIENCE_SECONDS = 120


class FeatureSize(NamedTuple):
    a_second: float
    a_recording: float


def feature_size(feature: dict[str, Any], sample_rate: int) -> FeatureSize:
    """Nothing for one that fails: its first job says why, with a real recording."""
    return _feature_size(to_json([feature, sample_rate]))


@cache
def _feature_size(question: str) -> FeatureSize:
    feature, sample_rate = json.loads(question)
    with suppress(Exception):
        if feature["type"] != "python":
            return _measured(feature, sample_rate)
        # A user's code may crash, print, or hold on to a large model.
        command = [sys.executable, "-P", "-m", __name__]
        done = subprocess.run(command, input=question.encode(), capture_output=True, timeout=PATIENCE_SECONDS)
        return FeatureSize(*json.loads(done.stdout.splitlines()[-1]))
    return FeatureSize(0, 0)


def _measured(feature: dict[str, Any], sample_rate: int) -> FeatureSize:
    extract = Extractor(feature, sample_rate)
    noise = np.random.default_rng(0).normal(0, 0.1, 3 * sample_rate).astype(np.float32)
    short, long = extract(noise[:sample_rate]).size, extract(noise).size
    return FeatureSize(a_second := (long - short) / 2, short - a_second)


if __name__ == "__main__":
    definition, rate = json.load(sys.stdin)
    print(f"\n{json.dumps(_measured(with_sources('', definition), rate))}")
