"""Each augmentation and stress transform but the codecs, beside audiomentations and bare library calls."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

import replaycm
from benchmarks import transform_peers as peers
from benchmarks.measuring import show, timed, utterances
from replaycm.acoustics.devices import TELEPHONE_BAND, Band, Microphone
from replaycm.acoustics.levels import Clipping, Gain, Offset, Saturation
from replaycm.acoustics.loudspeakers import LOUDSPEAKERS
from replaycm.acoustics.noise import Hum, Noise, RecordedNoise
from replaycm.acoustics.rooms import MeasuredResponse, Reflections, Room
from replaycm.acoustics.timing import Crop, Padding, Resampling, Speed

RECORDINGS, REPEATS, TARGET = 40, 5, 2


def pairs(noise: np.ndarray, taps: np.ndarray) -> dict[str, tuple[Callable, Callable, str]]:
    """Ours, the bare calls, and their library."""
    return {
        "white noise": (Noise(colour=0), peers.white_noise, "NumPy"),
        "coloured noise": (Noise(), peers.coloured_noise, "SciPy"),
        "recorded noise": (RecordedNoise([noise]), partial(peers.recorded_noise, noise), "NumPy"),
        "hum": (Hum(), peers.hum, "librosa"),
        "room": (Room(), peers.room, "SciPy"),
        "measured response": (MeasuredResponse([taps]), partial(peers.response, taps), "SciPy"),
        "reflections": (Reflections(), peers.reflections, "SciPy"),
        "high-pass": (Band(100), partial(peers.band, 100, "highpass", 2), "SciPy"),
        "telephone": (TELEPHONE_BAND, partial(peers.band, [300, 3400], "bandpass", 12), "SciPy"),
        "microphone": (Microphone(), peers.microphone, "SciPy"),
        "loudspeaker": (LOUDSPEAKERS["laptop"], peers.loudspeaker, "SciPy"),
        "speed": (Speed((0.9, 1.3)), peers.speed, "librosa"),
        "resampling": (Resampling(44100), peers.resampling, "librosa"),
        "crop": (Crop(1), peers.crop, "librosa"),
        "padding": (Padding(1), peers.padding, "librosa"),
        "saturation": (Saturation(), peers.saturation, "NumPy"),
        "clipping": (Clipping(), peers.clipping, "NumPy"),
        "gain": (Gain(-20), peers.gain, "NumPy"),
        "offset": (Offset(0.02), peers.offset, "NumPy"),
    }


def _each(work: Callable, recordings: list[np.ndarray], *arguments: int) -> None:
    rng = np.random.default_rng(0)
    for samples in recordings:
        work(samples, *arguments, rng)


def _packaged(noise: np.ndarray, taps: np.ndarray, folder: Path) -> dict[str, Callable]:
    if not find_spec("audiomentations"):
        print("\nNo comparison with audiomentations: pip install '.[benchmarks]'")
        return {}
    from benchmarks.audiomentations_peers import transforms

    return transforms(noise, taps, folder)


def run(corpus: Path, folder: Path) -> None:
    paths = utterances(corpus).path.sample(frac=1, random_state=0)[:RECORDINGS]
    recordings, rng, rows = [replaycm.read_audio(path) for path in paths], np.random.default_rng(0), []
    noise, taps = rng.standard_normal(600 * peers.RATE, np.float32), Room(0.5).response(peers.RATE, rng)
    packaged = _packaged(noise, taps, folder)
    for name, (ours, bare, library) in pairs(noise, taps).items():
        sides = {"ours": [ours, recordings, peers.RATE], "bare": [bare, recordings]}
        if name in packaged:
            sides["packaged"] = [packaged[name], recordings]
        # In turns, and the best of each: the first turn warms all up.
        turns = [{side: timed(_each, *given) for side, given in sides.items()} for _ in range(REPEATS)]
        best = pd.DataFrame(turns).min()
        lead = (best / best["ours"]).map("{:.1f}".format)
        milliseconds = 1e3 * best["ours"] / len(recordings)
        rows.append([name, milliseconds, lead.get("packaged", ""), f"{lead['bare']} ({library})", TARGET])
    seconds = np.mean([len(samples) for samples in recordings]) / peers.RATE
    columns = ["transform", "ms", "times faster than audiomentations", "than bare calls", "target"]
    show(f"Transforms, on one core ({seconds:.1f} s a file)", pd.DataFrame(rows, columns=columns), digits=3)
