import io
import tracemalloc
from dataclasses import replace
from itertools import repeat

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from harness import replaycm

from replaycm import Detector, InputError
from replaycm.detector.stretches import Spoken, overall
from replaycm.detector.verdicts import Verdict

RATE = 16000
HISS = (1e-3 * np.random.default_rng(0).standard_normal(3 * RATE)).astype(np.float32)


def spoken(scores):
    return [
        Spoken(3 * n, 3 * n + 3, Verdict(score, "genuine" if score > 0 else "spoof", {}, None))
        for n, score in enumerate(scores)
    ]


def test_a_replayed_stretch_decides_although_the_average_is_genuine(toy):
    call = toy.call([5] * 10 + [-3, -4, -6, -2, -5] + [5] * 11)
    assert call.mean() > 0
    verdict = toy.detector.assess(call)
    assert (verdict.decision, verdict.score) == ("spoof", pytest.approx(-4, abs=0.01))
    assert "from 30 to 45 s" in verdict.reason


def test_a_live_call_stays_genuine_through_odd_windows_and_long_pauses(toy):
    speech = toy.call([4, 5, -20, -20, 6, 7, 5, 5])
    verdict = toy.detector.assess(np.concatenate([speech, *[HISS - 1e-4] * 10, np.zeros(9 * RATE), speech]))
    assert (verdict.decision, verdict.score, verdict.reason) == ("genuine", pytest.approx(5, abs=0.01), None)
    with pytest.raises(InputError, match="only silence or noise"):
        toy.detector.assess(np.tile(HISS, 6))


@pytest.mark.parametrize("count", [26, 1200])
def test_chance_seldom_makes_a_stretch_and_15_s_of_replay_does(count):
    random = np.random.default_rng(0)
    calls = random.normal(4.5, 3, (30, count))  # true log-likelihood ratios, with 7% of misses
    assert sum(overall(spoken(call), 0, 0).decision != "genuine" for call in calls) <= 1
    calls[:, 11:16] = random.normal(-4.5, 2, (30, 5))
    assert sum(overall(spoken(call), 0, 0).decision == "genuine" for call in calls) <= 1


def test_an_unfamiliar_stretch_that_scores_well_makes_the_call_unsure(toy):
    call = toy.call([5] * 12)
    call[9 * RATE : 24 * RATE] = soxr.resample(soxr.resample(call, RATE, 8000), 8000, RATE)[
        9 * RATE : 24 * RATE
    ]
    verdict = toy.detector.assess(call)
    assert verdict.decision == "unsure" and "from 9 to 24 s" in verdict.reason and "4 kHz" in verdict.reason


def test_windows_just_above_a_lenient_threshold_add_to_a_stretch_but_make_none(toy):
    lenient = Detector(replace(toy.detector.stored, threshold=-1.5))
    assert lenient.assess(toy.call([5] * 6 + [-1, -1, -2, -1] + [5] * 3)).decision == "spoof"
    assert lenient.assess(toy.call([5] * 6 + [-1] * 4 + [5] * 3)).decision == "genuine"


def test_short_replays_between_live_turns_add_up(toy):
    verdict = toy.detector.assess(toy.call([5, 5, 5, -2, -2] * 6))
    assert verdict.decision == "spoof" and "12 windows" in verdict.reason


def test_noise_as_loud_as_the_speech_is_no_pause(toy):
    speech = toy.call([5] * 6)
    din = np.tile(HISS / HISS.std() * speech.std(), 5)
    verdict = toy.detector.assess(np.concatenate([speech, din, speech]))
    assert verdict.decision == "unsure" and "from 18 to 33 s" in verdict.reason


def test_a_long_window_places_a_stretch_in_the_recording(toy):
    _, second = toy.detector.windows(toy.call([5] * 13 + [-4] * 4 + [5] * 3), 30)
    assert "from 39 to 51 s" in second.verdict.reason


def test_15_s_are_scored_whole_and_version_1_always_is(toy):
    assert toy.detector.assess(toy.call([9, 9, 9, -1, -1]))[:2] == (pytest.approx(5, abs=0.01), "genuine")
    assert toy.detector.assess(toy.call([9, 9, -2, -3, -3]))[:2] == (pytest.approx(2, abs=0.01), "spoof")
    old = Detector(replace(toy.detector.stored, familiarity=None))
    verdict = old.assess(toy.call([9] * 6 + [-6] * 4))
    assert (verdict.decision, verdict.score) == ("spoof", pytest.approx(3, abs=0.01))
    assert "from 18 to 30 s" in verdict.reason


@pytest.mark.parametrize("rate", [RATE, 44100])
def test_the_chunking_changes_nothing(toy, rate):
    call = soxr.resample(toy.call([5, 4, -3, -4, -5, 6, 5, 3]), RATE, rate)[:-rate]

    def reused(cuts):
        buffer = np.empty_like(call)
        for chunk in np.split(call, cuts):
            buffer[: len(chunk)] = chunk
            yield buffer[: len(chunk)]

    whole = list(toy.detector.windows(call, 2, sample_rate=rate))
    assert [window[:2] for window in whole] == [(n, min(n + 2, 23)) for n in range(0, 23, 2)]
    uneven = np.sort(np.random.default_rng(0).integers(len(call), size=40))
    for cuts in ([0, 0, 1, 2], uneven, range(0, len(call), 441)):
        assert list(toy.detector.windows(reused(cuts), 2, sample_rate=rate)) == whole
    assert toy.detector.assess_stream(reused(uneven), sample_rate=rate) == toy.detector.assess(
        call, sample_rate=rate
    )


def test_a_window_comes_before_the_stream_goes_on(toy):
    def stream():
        yield toy.call([2])
        raise AssertionError("read ahead")

    assert next(toy.detector.windows(stream())).verdict.score == pytest.approx(2, abs=0.01)


def test_memory_does_not_grow_with_the_length(toy):
    chunks = [toy.call([5]), *repeat(np.zeros(30 * RATE, np.float32), 40)]  # 77 MB if joined
    tracemalloc.start()
    decision = toy.detector.assess_stream(chunks).decision
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert decision == "genuine" and peak < 8e6


@pytest.mark.parametrize("seconds", [0, 0.1, -3, 601, float("nan"), "3"])
def test_a_window_has_limits(toy, seconds):
    with pytest.raises(InputError, match=r"Give 0\.5 to 600"):
        toy.detector.windows([HISS], seconds)


def test_the_command_gives_a_row_a_window_and_pauses_fail_nothing(toy, tmp_path):
    call = np.concatenate(
        [toy.call([4]), np.zeros(3 * RATE), HISS - 1e-4, toy.call([-3]), toy.take(0, 5)[-4000:]]
    )
    soundfile.write(tmp_path / "call.wav", call, RATE, subtype="FLOAT")
    command = ["score", toy.path, "--trust-code", "--window", "3", "call.wav", "call.wav"]
    rows = pd.read_csv(io.StringIO(replaycm(*command, cwd=tmp_path).stdout))[:5]
    assert (rows.start.tolist(), rows.end.tolist()) == ([0, 3, 6, 9, 12], [3, 6, 9, 12, 12.25])
    assert rows.decision.tolist() == ["genuine", "unsure", "unsure", "spoof", "unsure"]
    np.testing.assert_allclose(rows.score, [4, np.nan, np.nan, -3, np.nan], atol=0.01)

    soundfile.write(tmp_path / "quiet.flac", np.zeros(660 * RATE, np.int16), RATE)
    soundfile.write(tmp_path / "cut.flac", toy.call([5] * 12), RATE, subtype="PCM_24")
    (tmp_path / "cut.flac").write_bytes((tmp_path / "cut.flac").read_bytes()[:-5000])
    done = replaycm(*command, "quiet.flac", "cut.flac", cwd=tmp_path, ok=False)
    rows = pd.read_csv(io.StringIO(done.stdout), index_col="path")
    assert len(rows.loc["quiet.flac"]) == 220 and "1 of 4 had no window" in done.stderr
    assert rows.decision["cut.flac"].iloc[[0, -1]].tolist() == ["genuine", "error"]
