"""Each augmentation and stress transform beside the nearest library's, on one core. Codecs are left out."""

from collections.abc import Callable
from functools import partial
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


def pairs() -> dict[str, tuple[Callable, Callable, str]]:
    """Ours, the peer, and the peer's library."""
    rng = np.random.default_rng(0)
    noise, taps = rng.standard_normal(600 * peers.RATE, np.float32), Room(0.5).response(peers.RATE, rng)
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


def run(corpus: Path, folder: Path) -> None:
    paths = utterances(corpus).path.sample(frac=1, random_state=0)[:RECORDINGS]
    recordings, rows = [replaycm.read_audio(path) for path in paths], []
    for name, (ours, theirs, library) in pairs().items():
        # In turns, and the best of each: the first turn warms both up.
        turns = [
            [timed(_each, ours, recordings, peers.RATE), timed(_each, theirs, recordings)]
            for _ in range(REPEATS)
        ]
        own, other = 1e3 * np.min(turns, axis=0) / len(recordings)
        rows.append([name, own, library, other, round(other / own, 1), TARGET])
    seconds = np.mean([len(samples) for samples in recordings]) / peers.RATE
    columns = ["transform", "replaycm, ms", "peer", "peer, ms", "times faster", "target"]
    show(f"Transforms ({seconds:.1f} s a file)", pd.DataFrame(rows, columns=columns), digits=3)
