"""What the shipped detector catches and what it does not. Its errors count `unsure` as a rejection."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import librosa
import numpy as np
import pandas as pd

import replaycm
from benchmarks.measuring import score, show, timed, utterances
from replaycm.acoustics.chains import generator
from replaycm.acoustics.stress import stressed
from replaycm.acoustics.timing import Speed
from replaycm.audio.trimming import trim
from workflow.build_general import corpus as training_corpus

RATE = 16000
PHYSICAL = ("digits", "array")
CHANNELS = ("noise-20db", "opus-24k", "aac-32k")
OF_LIVE_SPEECH = (
    *("noise-20db", "opus-24k", "reverb-400ms", "telephone"),
    *(f"highpass-{hertz}hz" for hertz in (100, 200, 300, 500)),
)
CROPS = ("crop-300ms", "crop-500ms", "crop-1000ms")
PITCH_EDGES = (60, 120, 160, 200, 250, 300, 500)
DRAWS = 20
CALL_SECONDS, REPLAYED_SECONDS = 77, 15

Change = Callable[[str, np.ndarray], np.ndarray]


def _with_samples(table: pd.DataFrame) -> pd.DataFrame:
    samples = [replaycm.read_audio(path) for path in table.path]
    return table.assign(samples=samples, genuine=table.label.isin(["genuine", "bonafide"]))


def _under(condition: str) -> Change:
    return lambda name, samples: stressed(condition, name, samples, RATE)


def _judged(table: pd.DataFrame, change: Change = lambda _, samples: samples) -> pd.DataFrame:
    detector = replaycm.Detector.load("general")
    samples = list(map(change, table.utterance, table.samples))
    scores, decisions = zip(*(detector.assess(one)[:2] for one in samples), strict=True)
    return table.assign(samples=samples, score=scores, decision=decisions)


def _errors(rows: pd.DataFrame) -> dict[str, float]:
    live, replays = rows[rows.genuine], rows[~rows.genuine]
    return {
        "genuine": len(live),
        "spoofs": len(replays),
        "EER": 100 * replaycm.eer(live.score, replays.score) if len(live) and len(replays) else np.nan,
        "misses": 100 * (live.decision != "genuine").mean(),
        "false alarms": 100 * (replays.decision == "genuine").mean(),
        "unsure": 100 * (rows.decision == "unsure").mean(),
    }


def _show(title: str, groups: Iterable[tuple[object, pd.DataFrame]]) -> None:
    show(f"{title}, in percent", pd.DataFrame([{"": name} | _errors(rows) for name, rows in groups]), 1)


def _by_pitch(rows: pd.DataFrame) -> Iterable[tuple[object, pd.DataFrame]]:
    def pitch(samples: np.ndarray) -> float:
        levels = librosa.feature.rms(y=samples, frame_length=1024)[0]
        hertz = librosa.yin(samples, fmin=65, fmax=480, sr=RATE, frame_length=1024, hop_length=512)
        return float(np.median(hertz[levels > levels.max() / 3]))

    return iter(rows.groupby(pd.cut(rows.samples.map(pitch), PITCH_EDGES), observed=True))


def _calibrated(rows: pd.DataFrame, replays: int, group: str | None = None) -> dict[str, float]:
    """On the other recordings, over draws of ten live ones, all of one `group` if that is given."""
    detector, rng, results = replaycm.Detector.load("general"), np.random.default_rng(0), []
    traits = rows.samples.map(lambda samples: detector.prepare(samples).traits)
    for _ in range(DRAWS):
        live = rows[rows.genuine]
        if group:
            live = live[live[group] == rng.choice(live[group].unique())]
        live, spoofs = (
            live.sample(10, random_state=rng),
            rows[~rows.genuine].sample(replays, random_state=rng),
        )
        copy, _ = replaycm.calibrate(detector, genuine=list(live.samples), spoof=list(spoofs.samples) or None)
        rest = rows.drop([*live.index, *spoofs.index])
        doubted = traits[rest.index].map(copy.stored.device.familiarity.doubt).notna()
        accepted = (rest.score > copy.threshold) & ~doubted
        results.append([100 * (~accepted[rest.genuine]).mean(), 100 * accepted[~rest.genuine].mean()])
    misses, false_alarms = np.array(results).T
    return {"misses": misses.mean(), "false alarms": false_alarms.mean(), "worst misses": misses.max()}


def _calls(live: pd.DataFrame, replays: pd.DataFrame) -> dict[str, float]:
    """The share of calls, joined from these recordings, that are called genuine."""
    detector, rng = replaycm.Detector.load("general"), np.random.default_rng(0)

    def joined(rows: pd.DataFrame, seconds: int) -> np.ndarray:
        pieces = rows.samples.sample(5 * seconds, replace=True, random_state=rng)
        return np.concatenate([piece / np.abs(piece).max() / 2 for piece in pieces])[: seconds * RATE]

    passed = []
    for _ in range(DRAWS):
        whole, start = joined(live, CALL_SECONDS), rng.integers((CALL_SECONDS - REPLAYED_SECONDS) * RATE)
        spliced = whole.copy()
        spliced[start:][: REPLAYED_SECONDS * RATE] = joined(replays, REPLAYED_SECONDS)
        passed.append([detector.assess(one).decision == "genuine" for one in (whole, spliced)])
    return dict(zip(["live", "with a replay"], 100 * np.mean(passed, axis=0), strict=True))


def _speed(live: pd.DataFrame, folder: Path) -> pd.DataFrame:
    command = partial(score, "general", folder=folder)
    detector, files = replaycm.Detector.load("general"), list(live.path) * 4
    seconds = live.samples.map(len).sum() / RATE
    rows = {
        "one file from a cold start, s": timed(command, files[0], repeats=5),
        "the command on one core, times real time": 4 * seconds / timed(command, *files, "--cores", 1),
        "Python, on samples, times real time": seconds / timed(live.samples.map, detector.assess, repeats=3),
    }
    return pd.DataFrame(rows.items(), columns=["what", "figure"])


def run(corpus: Path, folder: Path) -> None:
    data = corpus.parents[1]
    sets = {
        name: _judged(_with_samples(utterances(data / "physical" / name / "corpus.csv"))) for name in PHYSICAL
    }
    _show(
        "Real replay",
        [*sets.items()]
        + [
            (f"{name}, {one}", _judged(sets[name], _under(one)))
            for name in sets
            for one in (*CHANNELS, *CROPS[:2])
        ],
    )

    live = _judged(_with_samples(training_corpus(data).query("subset == 'eval' and source != 'pa'")))
    changed = [(one, _judged(live, _under(one))) for one in (*OF_LIVE_SPEECH, *CROPS)]
    _show("Live speech that had no part in training", [("as it is", live), *changed])
    faster = _judged(live, lambda name, samples: Speed(1.4)(samples, RATE, generator(name)))
    _show("The same by pitch in Hz", _by_pitch(live))
    _show("The same, 1.4 times as fast, by pitch in Hz", _by_pitch(faster))
    _show("The live digits by pitch in Hz", _by_pitch(sets["digits"].query("genuine")))

    pa = _with_samples(utterances(corpus).query("subset == 'eval'"))
    pa = _judged(pa, lambda _, samples: trim(samples, RATE))
    qualities = {"perfect": "A", "high": "B", "low": "C"}
    by_quality = [(name, pa[pa.genuine | (pa.attack.str[1] == letter)]) for name, letter in qualities.items()]
    _show("PA's eval speakers, trimmed, by the loudspeaker's quality", [("all", pa), *by_quality])

    cases = {
        "10 live": (0, False),
        "10 live of one speaker or distance": (0, True),
        "10 live, 5 replays": (5, False),
    }
    groups = {"digits": "speaker", "array": "distance_cm"}
    rows = [
        {"set": name, "recordings": case} | _calibrated(sets[name], replays, groups[name] if alike else None)
        for name in sets
        for case, (replays, alike) in cases.items()
    ]
    show(f"After calibration, in percent: the mean of {DRAWS} draws", pd.DataFrame(rows), 1)
    poor = pa[pa.genuine | (pa.attack.str[1] == "C")]
    rows = [
        {"set": name} | _calls(one[one.genuine], one[~one.genuine])
        for name, one in (sets | {"PA": pa, "PA, low quality": poor}).items()
    ]
    show(f"Calls of {CALL_SECONDS} s that are called genuine, in percent of {DRAWS}", pd.DataFrame(rows), 1)
    show("Speed", _speed(live, folder))
