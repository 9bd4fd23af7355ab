"""The same work with librosa and scikit-learn, given every easy advantage.

Everything is float32, features are scaled, filterbanks are built once, and the variable-Q transform has a hop
of 128 samples, the one nearest to CQCC's 136 that lets librosa decimate at every octave.
"""

import warnings
from functools import cache

import librosa
import numpy as np
from scipy.fft import dct
from sklearn.mixture import GaussianMixture

from replaycm.features import slope

RATE = 16000
FRAMING = {"win_length": 400, "hop_length": 160, "window": "hamming", "center": False}

warnings.filterwarnings("ignore", module="librosa|sklearn")


def _finished(static: np.ndarray, reach: int | None) -> np.ndarray:
    parts = [static]
    for _ in range(2 if reach else 0):
        parts.append(librosa.feature.delta(parts[-1], width=2 * reach + 1, mode="nearest"))
    frames = np.vstack(parts).T
    return frames - frames.mean(axis=0)


@cache
def _matrices(scale: str, filters: int, points: int) -> tuple[np.ndarray, np.ndarray]:
    settings = slope.Settings(scale=scale, filters=filters, fft=points)
    return settings.weights(RATE).T.astype(np.float32), settings.projection().T.astype(np.float32)


def _log_energies(samples: np.ndarray, bank: np.ndarray) -> np.ndarray:
    spectra = librosa.stft(librosa.effects.preemphasis(samples), n_fft=2 * bank.shape[1] - 2, **FRAMING)
    return np.log(bank @ np.abs(spectra) ** 2 + 1e-10)


def _slopes(samples: np.ndarray, scale: str, filters: int) -> np.ndarray:
    bank, gradient = _matrices(scale, filters, 1024)
    return _finished(gradient @ _log_energies(samples, bank), None)


def mfcc(samples: np.ndarray) -> np.ndarray:
    return _finished(
        librosa.feature.mfcc(S=_log_energies(samples, _matrices("mel", 40, 512)[0]), n_mfcc=20), 2
    )


def cqcc(samples: np.ndarray) -> np.ndarray:
    """Without the uniform resampling, which would only add to its time."""
    bins = {"fmin": RATE / 1024, "n_bins": 863, "bins_per_octave": 96, "gamma": 3.3}
    power = np.abs(librosa.vqt(samples, sr=RATE, hop_length=128, **bins)) ** 2
    return _finished(dct(np.log(power + 2.2e-16), norm="ortho", axis=0)[:30], 3)


FEATURES = {
    "cqcc": cqcc,
    "mfcc": mfcc,
    "mfs": lambda samples: _slopes(samples, "mel", 100),
    "lfs": lambda samples: _slopes(samples, "linear", 70),
}


def gmm(components: int, iterations: int, start: str = "kmeans") -> GaussianMixture:
    # With the default reg_covar, float32 fits stop on ill-defined covariances.
    return GaussianMixture(
        components,
        covariance_type="diag",
        max_iter=iterations,
        tol=0,
        reg_covar=1e-3,
        init_params=start,
        random_state=0,
    )
