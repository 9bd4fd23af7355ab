"""The nearest transforms of audiomentations, with our ranges. It has no hum, offset or reflections, and its
room is a far heavier simulation than ours.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import audiomentations as peer
import numpy as np
from scipy.io import wavfile

from benchmarks.transform_peers import RATE


def transforms(noise: np.ndarray, taps: np.ndarray, folder: Path) -> dict[str, Callable]:
    """It takes its noises and responses as files, which go into the folder."""
    for name, samples in (("noise", noise), ("response", taps)):
        wavfile.write(folder / f"{name}.wav", RATE, samples.astype(np.float32))
    equaliser = [peer.LowPassFilter(7000, 7000, 18, 18, p=1), peer.SevenBandParametricEQ(-3, 3, p=1)]
    saturation = peer.TanhDistortion(p=1)
    steps = {
        "white noise": [peer.AddGaussianSNR(15, 45, p=1)],
        "coloured noise": [peer.AddColorNoise(15, 45, -6, 0, p=1)],
        "recorded noise": [peer.AddBackgroundNoise(folder / "noise.wav", 15, 45, p=1)],
        "measured response": [peer.ApplyImpulseResponse(folder / "response.wav", p=1)],
        "high-pass": [peer.HighPassFilter(100, 100, 12, 12, zero_phase=True, p=1)],
        "telephone": [peer.BandPassFilter(1850, 1850, 1.68, 1.68, 72, 72, zero_phase=True, p=1)],
        "microphone": [peer.HighPassFilter(20, 130, 18, 18, p=1), *equaliser],
        "loudspeaker": [saturation, peer.HighPassFilter(180, 600, 18, 18, p=1), *equaliser],
        "speed": [peer.Resample(round(RATE / 1.3), round(RATE / 0.9), p=1)],
        "crop": [peer.Trim(25, p=1), peer.AdjustDuration(RATE, p=1)],
        "saturation": [saturation],
        "clipping": [peer.ClippingDistortion(p=1)],
        "gain": [peer.Gain(-20, -20, p=1)],
    }
    return {name: partial(_in_turn, own) for name, own in steps.items()}


def _in_turn(steps: list[Callable], samples: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    for step in steps:
        samples = step(samples, RATE)
    return samples
