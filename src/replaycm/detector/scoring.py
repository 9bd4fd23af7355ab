"""Scoring new recordings with a stored detector."""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from numbers import Real
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from replaycm.audio.checks import LowRateError, SilenceError, checked_rate, require_sound, require_unit_scale
from replaycm.audio.cues import mean_spectrum, top_band_drop
from replaycm.audio.resampling import resampled
from replaycm.audio.sources import Source
from replaycm.audio.traits import traits_of
from replaycm.audio.windows import windows_of
from replaycm.detector.file import StoredDetector, metadata, read_detector
from replaycm.detector.pauses import is_pause
from replaycm.detector.probe import agrees, probe_features
from replaycm.detector.shipped import detector_path
from replaycm.detector.stretches import Spoken, objection, overall, without_pauses
from replaycm.detector.verdicts import Verdict, Window
from replaycm.features.base import Extractor, checked_samples
from replaycm.fusion.systems import StreamScores
from replaycm.models.base import load_classifier
from replaycm.support.errors import InputError
from replaycm.support.threads import single_threaded

CLICK_SECONDS = 0.05  # the frames that touch one sample span 45 ms
WHOLE_SECONDS = 15  # more than an utterance of any public corpus; what is longer is judged by its windows
WINDOW_SECONDS = 3
STRETCH_SECONDS = 3 * WINDOW_SECONDS  # the least that can hold a clear stretch
MIN_WINDOW_SECONDS, MAX_WINDOW_SECONDS = 0.5, 600
VERSION_1_WHOLE_SECONDS = 600


class Prepared(NamedTuple):
    signal: np.ndarray  # as the features see it
    traits: np.ndarray


class Detector:
    """Scores mono samples. `info` holds the system, its settings and its dev figures."""

    def __init__(self, stored: StoredDetector, *, false_alarm_rate: float | None = None) -> None:
        self.stored, self.system, self.channel = stored, stored.system, stored.channel
        self.sample_rate = stored.preparation.sample_rate
        self.lowest_rate = stored.device.lowest_rate if stored.device else self.sample_rate
        self.info = metadata(stored) | {"sample_rate": self.sample_rate, "trim": stored.preparation.trim}
        in_force = stored.device or stored
        self.threshold, self._familiarity = in_force.threshold, in_force.familiarity
        if false_alarm_rate is not None:
            self.threshold = _threshold_for(false_alarm_rate, stored)
        # A device moves the scores, so that 0 is no longer where the classes are equally likely.
        self._neutral = self.threshold if stored.device else max(self.threshold, 0)
        self._streams = {}
        for name, stream in stored.streams.items():
            extract = Extractor(stream.feature, self.sample_rate)
            if stream.probe is not None and not agrees(
                probe_features(extract, stored.preparation), stream.probe
            ):
                raise InputError(
                    f"The feature {name} no longer gives the values that this detector was trained on: its "
                    "code, or a module that it imports, has changed. Restore that, or train again."
                )
            model = load_classifier(stream.model_kind, stream.model_arrays)
            self._streams[name] = (extract, model, stream.cohorts)

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, false_alarm_rate: float | None = None, trust_code: bool = False
    ) -> Self:
        """From a file, or by the name `general` the one that comes with replaycm.

        Decisions use its own threshold, or the one that accepts `false_alarm_rate` of the spoofs it has seen.
        A detector with a user's own feature holds that Python code, and loads only with `trust_code`.
        """
        stored = read_detector(detector_path(path))
        features = [stream.feature for stream in stored.streams.values()]
        files = [str(feature.get("file")) for feature in features if feature["type"] == "python"]
        if files and not trust_code:
            raise InputError(
                f"{path} holds Python code ({', '.join(files)}) that scoring would run. If you trust whoever "
                "made it, pass --trust-code, or trust_code=True in Python."
            )
        return cls(stored, false_alarm_rate=false_alarm_rate)

    def score(self, samples: ArrayLike, *, sample_rate: int | None = None) -> float:
        """The calibrated log-likelihood ratio of genuine against spoof."""
        return self.assess(samples, sample_rate=sample_rate).score

    def assess(self, samples: ArrayLike, *, sample_rate: int | None = None) -> Verdict:
        """The score with its decision. Raises `InputError` for silence and for less than 0.1 s of sound.

        `sample_rate` is that of the samples, by default the detector's own. Over 9 s, a stretch that is
        clearly replayed decides for the whole.
        """
        return self.assess_stream([checked_samples(samples)], sample_rate=sample_rate)

    def assess_stream(self, chunks: Iterable[ArrayLike], *, sample_rate: int | None = None) -> Verdict:
        """What `assess` gives for all the chunks joined, without holding them in memory."""
        # Version 1 files, which know no familiarity, keep the scores that they have always given.
        seconds = WHOLE_SECONDS if self.stored.familiarity else VERSION_1_WHOLE_SECONDS
        blocks = windows_of(self.at_own_rate(chunks, sample_rate), seconds * self.sample_rate + 1)
        first = next(blocks, np.zeros(0, np.float32))
        if len(first) > seconds * self.sample_rate:
            spoken = self._spoken(chain([first], blocks))
            if not spoken:
                raise SilenceError("The recording holds only silence or noise. Give one of clear speech.")
            return overall(spoken, self.threshold, self._neutral)
        prepared = self.prepare(first)
        verdict = self.judge(prepared)
        if doubt := self._version_1_doubt(prepared, verdict):
            raise InputError(doubt)
        if verdict.decision == "genuine" and len(first) > STRETCH_SECONDS * self.sample_rate:
            found = objection(self._spoken([first]), self.threshold, self._neutral)
            return verdict._replace(decision=found.decision).because(found.reason) if found else verdict
        return verdict

    def windows(
        self, chunks: Iterable[ArrayLike], seconds: float = WINDOW_SECONDS, *, sample_rate: int | None = None
    ) -> Iterator[Window]:
        """A verdict on each window of a stream, as soon as it has arrived. One array also serves as a stream.

        The windows do not overlap, and the last may be shorter. How the chunks are cut changes nothing.
        """
        length = round(checked_window(seconds) * self.sample_rate)
        return (window for window, _ in self._heard(self.at_own_rate(chunks, sample_rate), length))

    @contextmanager
    def reading(self, source: Source, *, channel: int | None = None) -> Iterator[Iterator[np.ndarray]]:
        """A recording of any length as a stream, from a path, bytes or a binary file object."""
        from replaycm.audio.reading import decoding  # callers with samples need not import the decoder

        try:
            with decoding(
                source,
                sample_rate=self.sample_rate,
                channel=self.channel if channel is None else channel,
                max_seconds=math.inf,
                lowest_rate=self.lowest_rate,
            ) as (chunks, _):
                yield chunks
        except LowRateError as error:
            raise self._low_rate_error(error.rate) from None

    def at_own_rate(self, chunks: Iterable[ArrayLike], sample_rate: int | None) -> Iterator[np.ndarray]:
        """A caller's chunks, checked and resampled."""
        rate = self.sample_rate if sample_rate is None else checked_rate(sample_rate)
        if rate < self.lowest_rate:
            raise self._low_rate_error(rate)
        if isinstance(chunks, np.ndarray):
            chunks = [chunks]
        return resampled((_checked(chunk) for chunk in chunks if np.size(chunk)), rate, self.sample_rate)

    def prepare(self, samples: np.ndarray) -> Prepared:
        """The first half of assessing a short recording at the detector's rate."""
        require_sound(samples, self.sample_rate)
        signal = self.stored.preparation.apply(samples)
        if len(signal) < CLICK_SECONDS * self.sample_rate:
            raise SilenceError(
                "The recording is too short to judge: trimming leaves a click. Record it again."
            )
        return Prepared(signal, traits_of(signal, self.sample_rate))

    def prepare_window(self, samples: np.ndarray) -> Prepared | None:
        """As `prepare`, but None for a pause."""
        try:
            prepared = self.prepare(samples)
        except SilenceError:
            return None
        return None if is_pause(prepared.traits) else prepared

    def judge(self, prepared: Prepared) -> Verdict:
        """The second half."""
        scores = {}
        with single_threaded():
            for name, (extract, classifier, cohorts) in self._streams.items():
                raw = np.array([classifier.score(extract(prepared.signal))])
                if not np.isfinite(raw).all():
                    raise InputError(
                        f"The {name} score is not finite. Check that the samples are scaled to ±1."
                    )
                scores[name] = StreamScores(raw, cohorts.normalise(raw))
            doubt = self._familiarity.doubt(prepared.traits) if self._familiarity else None
        output = self.system.apply(scores)
        score = float(self.stored.calibration(output.scores)[0])
        return Verdict(
            score,
            "unsure" if doubt else "genuine" if score > self.threshold else "spoof",
            {name: float(stream.raw[0]) for name, stream in scores.items()},
            None if output.optimal is None else self.system.streams[output.optimal[0]],
        ).because(doubt)

    def _heard(
        self, chunks: Iterable[np.ndarray], length: int, start: int = 0
    ) -> Iterator[tuple[Window, float]]:
        """Each window with its power. The chunks begin at the recording's sample number `start`."""
        for samples in windows_of(chunks, length):
            end = start + len(samples)
            is_stub = start > 0 and len(samples) < min(length, MIN_WINDOW_SECONDS * self.sample_rate)
            verdict = None if is_stub else self._on_window(samples, start)
            yield Window(start / self.sample_rate, end / self.sample_rate, verdict), float(samples.var())
            start = end

    def _on_window(self, samples: np.ndarray, start: int) -> Verdict | None:
        if len(samples) > WHOLE_SECONDS * self.sample_rate:
            spoken = self._spoken([samples], start)
            return overall(spoken, self.threshold, self._neutral) if spoken else None
        prepared = self.prepare_window(samples)
        if prepared is None:
            return None
        verdict = self.judge(prepared)
        doubt = self._version_1_doubt(prepared, verdict)
        return verdict._replace(decision="unsure").because(doubt) if doubt else verdict

    def _spoken(self, chunks: Iterable[np.ndarray], start: int = 0) -> list[Spoken]:
        return without_pauses(list(self._heard(chunks, WINDOW_SECONDS * self.sample_rate, start)))

    def _version_1_doubt(self, prepared: Prepared, verdict: Verdict) -> str | None:
        """Version 1's only check for unfamiliar audio. Upsampled replays often score as genuine."""
        limit = self.stored.max_top_band_drop
        if limit is None or self._familiarity or verdict.decision != "genuine":
            return None
        if top_band_drop(mean_spectrum(prepared.signal, self.sample_rate)) <= limit:
            return None
        return (
            f"The band above {self.sample_rate // 4} Hz is far emptier than in any genuine dev recording, as "
            "after upsampling. Record at a higher rate, or calibrate or train a detector on such audio."
        )

    def _low_rate_error(self, rate: int) -> LowRateError:
        return LowRateError(
            f"Sampled at {rate} Hz, below the detector's {self.lowest_rate} Hz. Record at a higher rate, "
            "calibrate the detector on such recordings, or train one with a lower sample_rate.",
            rate,
        )


def checked_window(seconds: float) -> float:
    if not isinstance(seconds, Real) or not MIN_WINDOW_SECONDS <= float(seconds) <= MAX_WINDOW_SECONDS:
        raise InputError(
            f"A window of {seconds!r} seconds is not allowed. "
            f"Give {MIN_WINDOW_SECONDS} to {MAX_WINDOW_SECONDS}; {WINDOW_SECONDS} suits most detectors."
        )
    return seconds


def _checked(chunk: ArrayLike) -> np.ndarray:
    samples = checked_samples(chunk)
    require_unit_scale(samples)
    return samples


def _threshold_for(false_alarm_rate: float, stored: StoredDetector) -> float:
    if not 0 < false_alarm_rate < 1:
        raise InputError(f"The false-alarm rate {false_alarm_rate:g} is not a fraction. For 1%, give 0.01.")
    # A device moves the scores, so dev's spoofs say nothing exact about a calibrated copy.
    scores = np.sort(stored.device.spoof_scores if stored.device else stored.dev_spoof_scores)
    count = len(scores)
    if allowed := min(max(0, count - 1), int(false_alarm_rate * count + 1e-9)):
        return float(scores[-allowed - 1])
    if stored.device:
        raise InputError(
            f"This detector was calibrated with {count} replays, too few to set a false-alarm rate of "
            f"{false_alarm_rate:g} on its device. Calibrate it with {math.ceil(1 / false_alarm_rate):,} or "
            "more, or leave the rate out."
        )
    raise InputError(
        f"Dev had {count} spoofs, too few to set a false-alarm rate of {false_alarm_rate:g}. "
        f"Ask for {np.ceil(1e6 / count) / 1e6:g} or more, or train with a larger dev subset."
    )
