"""What a detector's training audio was like, and whether a new recording is speech of that kind."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from replaycm.audio.traits import TRAITS


class SpeechTest(NamedTuple):
    least: tuple[float, float]  # at each of `SPEECH_SECONDS`, and in proportion between them
    otherwise: str


# The same for every corpus, so that noise in the training audio cannot make noise pass for speech.
SPEECH_TESTS = {
    "sustain": SpeechTest((-8.0, -8.0), "clicks or a buzz"),
    "breadth": SpeechTest((-17.0, -15.0), "a tone"),
    "movement": SpeechTest((0.45, 1.75), "a steady noise or hum"),
    "change": SpeechTest((-16.0, -12.5), "a hum or held notes"),
}
SPEECH_SECONDS = (0.3, 1.0)  # of sound: less is asked of one syllable, which can be as steady as a note

# The other traits tell of the device and the room, and are compared with the training audio's.
COMPARED = [place for place, name in enumerate(TRAITS) if name not in SPEECH_TESTS]
LEAST_SPREAD = 2.0  # of each, in its own unit, so that a constant trait tolerates a small difference
DOUBTED_SHARE = 0.006  # of new speakers' recordings from the same corpus; the speech tests add a few
FOLDS = 10
WILD_RATIO = 10  # a training recording at so many times the median distance is an accident
TAIL_EXPONENT = 1 / 3  # in ASVspoof 2019 PA, distances twice as large are about eight times as rare
# Replays often score as genuine once upsampled from 8 kHz, and a small corpus's limit is too wide to tell.
ABOVE_TELEPHONE = COMPARED.index(TRAITS.index("power from 4200 to 5600 Hz"))
EMPTY_DEVIATIONS = 4.5
TRAINING_WEIGHT = 10  # in a device's covariance, the training audio's counts as so many recordings
# Where a file says nothing about its training audio, only a gross difference from the device counts.
UNKNOWN_SPREAD, UNKNOWN_LIMIT = 10.0, 4.0 * len(COMPARED)

Gaussian = tuple[np.ndarray, np.ndarray]  # a centre and a covariance

_ADAPT = "or calibrate or train a detector on such audio."
_UNLIKE = "The recording is unlike those that the detector knows: "
_UPSAMPLED = (
    "it is nearly empty above 4 kHz, as after a telephone line or upsampling. "
    f"Record at a higher rate, {_ADAPT}"
)
_RETRAIN = f"Record as the corpus was recorded, {_ADAPT}"
# For each kind of trait, what to say when it is too low and when it is too high.
_DIFFERENCES = {
    "level": (
        f"it is {{size}} dB quieter. Raise its level, {_ADAPT}",
        f"it is {{size}} dB louder. Lower its level, {_ADAPT}",
    ),
    "offset": (
        f"it lacks their DC offset. {_RETRAIN}",
        f"it has a DC offset. Remove that, {_ADAPT}",
    ),
    "silence": (
        f"it has less digital silence. {_RETRAIN}",
        f"it has more digital silence. Give it unpadded and ungated, {_ADAPT}",
    ),
    "padding": (
        f"it does not start with digital silence. {_RETRAIN}",
        f"it starts with digital silence. Give it unpadded, {_ADAPT}",
    ),
    "length": (
        f"it holds less speech. Give a longer recording, {_ADAPT}",
        f"it holds more speech. Give a shorter recording, {_ADAPT}",
    ),
    "power": (
        f"it has {{size}} dB less sound {{band}}, as after a filter, a codec or resampling. {_RETRAIN}",
        f"it has {{size}} dB more sound {{band}}. {_RETRAIN}",
    ),
    "background": (
        f"its background {{band}} is {{size}} dB weaker. {_RETRAIN}",
        f"its background {{band}} is {{size}} dB stronger. {_RETRAIN}",
    ),
}


@dataclass(frozen=True, eq=False)
class Familiarity:
    """A Gaussian over the `COMPARED` traits, and the largest squared Mahalanobis distance that is usual."""

    centre: np.ndarray  # (traits,)
    covariance: np.ndarray  # (traits, traits)
    limit: float

    @classmethod
    def fit(cls, traits: ArrayLike, groups: ArrayLike) -> Self:
        """`traits` has a row from `traits_of` for each recording, of either class.

        `groups` names each row's speaker, or else its recording; a copy takes the name of its source. The
        limit comes from the distances of groups that were left out of the fit, so it holds for new ones.
        """
        rows, names = np.asarray(traits, np.float64), np.asarray(groups)
        speech = ~failed_speech_tests(rows).any(axis=1)
        if speech.mean() >= 0.5:  # otherwise it is no speech corpus, and there is nothing better to keep
            rows, names = rows[speech], names[speech]
        return cls(*_fitted(rows[:, COMPARED], names, _gaussian))

    @classmethod
    def of_device(cls, traits: ArrayLike, groups: ArrayLike, training: Self | None) -> Self:
        """From a few recordings. They show where a device lies, but not all the ways in which it varies."""
        usual = training.covariance if training else UNKNOWN_SPREAD**2 * np.eye(len(COMPARED))

        def gaussian(rows: np.ndarray) -> Gaussian:
            centre, own = _gaussian(rows)
            # Never narrower than training: the next speaker may be the first who differs.
            share = len(rows) / (len(rows) + TRAINING_WEIGHT)
            return centre, usual + share * (own + np.diag(own.diagonal())) / 2

        rows = np.asarray(traits, np.float64)[:, COMPARED]
        centre, covariance, limit = _fitted(rows, np.asarray(groups), gaussian)
        return cls(centre, covariance, max(limit, training.limit if training else UNKNOWN_LIMIT))

    def is_doubted(self, traits: np.ndarray) -> np.ndarray:
        """For each row of traits, whether `doubt` has a reason."""
        deviations = traits[:, COMPARED] - self.centre
        is_usual = _distance_parts(deviations, self.covariance).sum(axis=1) <= self.limit
        return failed_speech_tests(traits).any(axis=1) | self._is_upsampled(deviations) | ~is_usual

    def _is_upsampled(self, deviations: np.ndarray) -> np.ndarray:
        spread = np.sqrt(self.covariance[ABOVE_TELEPHONE, ABOVE_TELEPHONE])
        return deviations[..., ABOVE_TELEPHONE] < -EMPTY_DEVIATIONS * spread

    def doubt(self, traits: np.ndarray) -> str | None:
        """Why a decision on the recording with these traits would be a guess, or None if it would not."""
        for test, failed in zip(SPEECH_TESTS.values(), failed_speech_tests(traits), strict=True):
            if failed:
                return f"The recording sounds like {test.otherwise}, not speech. Give one of clear speech."
        deviations = traits[COMPARED] - self.centre
        if self._is_upsampled(deviations):
            return _UNLIKE + _UPSAMPLED
        parts = _distance_parts(deviations, self.covariance)
        if parts.sum() <= self.limit:
            return None
        worst = int(parts.argmax())
        kind, _, band = TRAITS[COMPARED[worst]].partition(" ")
        difference = _DIFFERENCES[kind][int(deviations[worst] > 0)]
        return _UNLIKE + difference.format(size=math.ceil(abs(deviations[worst])), band=band)


def failed_speech_tests(traits: np.ndarray) -> np.ndarray:
    """(..., `SPEECH_TESTS`) from (..., `TRAITS`)."""
    length = traits[..., TRAITS.index("length")]
    failures = [
        traits[..., TRAITS.index(name)] < np.interp(length, 10 * np.log10(SPEECH_SECONDS), test.least)
        for name, test in SPEECH_TESTS.items()
    ]
    return np.stack(failures, axis=-1)


def _fitted(
    rows: np.ndarray, groups: np.ndarray, gaussian: Callable[[np.ndarray], Gaussian]
) -> tuple[np.ndarray, np.ndarray, float]:
    """The centre, covariance and limit of all but the wild rows."""
    tame = ~_is_wild(_held_out_distances(rows, groups, gaussian))
    rows, groups = rows[tame], groups[tame]
    return *gaussian(rows), _limit(_held_out_distances(rows, groups, gaussian))


def _gaussian(rows: np.ndarray) -> Gaussian:
    return rows.mean(axis=0), np.cov(rows, rowvar=False, ddof=0) + LEAST_SPREAD**2 * np.eye(rows.shape[1])


def _distance_parts(deviations: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Each trait's part of the squared Mahalanobis distance, which is their sum."""
    return deviations * np.linalg.solve(covariance, deviations.T).T


def _held_out_distances(
    rows: np.ndarray, groups: np.ndarray, gaussian: Callable[[np.ndarray], Gaussian]
) -> np.ndarray:
    """Each row's distance from a Gaussian fitted without its group."""
    places = np.unique(groups, return_inverse=True)[1]
    if not places.any():  # one speaker: single recordings are all that can be left out
        places = np.arange(len(rows))
    distances = np.zeros(len(rows))
    for fold in range(FOLDS):
        held = places % FOLDS == fold
        if held.any() and not held.all():
            centre, covariance = gaussian(rows[~held])
            distances[held] = _distance_parts(rows[held] - centre, covariance).sum(axis=1)
    return distances


def _is_wild(distances: np.ndarray) -> np.ndarray:
    """Only ever a few rows: many that lie far out are a part of the corpus."""
    few = min(len(distances) // 4, max(3, math.isqrt(len(distances)) // 2))
    return distances > max(WILD_RATIO * np.median(distances), np.sort(distances)[-few - 1])


def _limit(distances: np.ndarray) -> float:
    """The distance that a new recording exceeds with a chance of `DOUBTED_SHARE`."""
    # It exceeds the k-th largest of n with a chance of k / (n + 1). The tail's shape bridges the rest,
    # which matters for a corpus so small that even its largest distance is exceeded too often.
    wanted = DOUBTED_SHARE * (len(distances) + 1)
    rank = max(1, int(wanted))
    limit = np.sort(distances)[-rank] * (rank / wanted) ** TAIL_EXPONENT
    return max(float(limit), float(len(COMPARED)))  # at least what a `LEAST_SPREAD` in every trait gives
