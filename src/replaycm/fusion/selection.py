"""Choosing one system, on dev alone.

The lowest dev EER among many systems is mostly luck. So logistic fusion of all streams, which already gives a
poor stream little weight, stands unless another system is clearly better.
"""

from collections.abc import Mapping

import numpy as np

from replaycm.fusion.systems import split_name, system_name

STANDARD_ERRORS = 3


def select(dev_eers: Mapping[str, float], genuine: np.ndarray) -> tuple[str, str]:
    """The selected system's name, and the reason in a sentence. Logistic EERs must be cross-fitted."""
    streams = {stream for name in dev_eers for stream in split_name(name)[1]}
    fused = len(streams) > 1
    default = system_name("logistic" if fused else "raw", streams)
    described = "logistic fusion of all streams" if fused else "the stream's raw score"
    eer = dev_eers[default]
    error = np.sqrt(eer * (1 - eer) * (1 / genuine.sum() + 1 / (~genuine).sum())) / 2
    best = min(dev_eers, key=lambda name: (round(dev_eers[name], 12), -name.count("+"), name))
    if dev_eers[best] < eer - STANDARD_ERRORS * error - 1e-12:
        return (
            best,
            f"It has the lowest dev EER, more than {STANDARD_ERRORS} standard errors below {described}.",
        )
    return default, f"No system beats {described} on dev by more than {STANDARD_ERRORS} standard errors."
