import io

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from harness import replaycm

from replaycm import Detector, InputError, calibrate, read_audio
from replaycm.detector.file import to_bytes

LIVE, REPLAYED = np.linspace(-6, -2, 10), np.linspace(-16, -12, 10)  # the device lowers every score


def telephone(samples):
    return soxr.resample(samples, 16000, 8000)


def store(folder, recordings, rate=16000):
    folder.mkdir(exist_ok=True)
    for number, samples in enumerate(recordings):
        soundfile.write(folder / f"{number}.wav", samples, rate, subtype="FLOAT")
    return folder


@pytest.fixture(scope="module")
def live(toy):
    return [toy.take(number, score) for number, score in enumerate(LIVE)]


@pytest.fixture(scope="module")
def replays(toy):
    return [toy.take(10 + number, score) for number, score in enumerate(REPLAYED)]


@pytest.fixture(scope="module")
def copy(toy, live):
    return calibrate(toy.detector, genuine=live).detector


def test_the_command_fits_a_copy_to_a_telephone(toy, live, tmp_path):
    before = toy.path.read_bytes()
    store(tmp_path / "live", map(telephone, live), 8000)
    new = [toy.take(number, -4 if number < 26 else -14) for number in range(20, 30)]
    store(tmp_path / "new", map(telephone, new), 8000)
    done = replaycm(
        "calibrate", toy.path, "--trust-code", "--genuine", "live", "--output", "a.h5", cwd=tmp_path
    )
    for words in ("10 live recordings", "90% interval", "cannot be measured", "takes most of the live"):
        assert words in done.stdout
    rows = pd.read_csv(io.StringIO(replaycm("score", "a.h5", "--trust-code", "new", cwd=tmp_path).stdout))
    assert rows.decision.tolist() == ["genuine"] * 6 + ["spoof"] * 4
    assert toy.path.read_bytes() == before

    upsampled = soxr.resample(telephone(new[0]), 8000, 16000)
    phone = Detector.load(tmp_path / "a.h5", trust_code=True)
    assert (toy.detector.assess(upsampled).decision, phone.assess(upsampled).decision) == (
        "unsure",
        "genuine",
    )
    assert phone.score(upsampled) == toy.detector.score(upsampled)
    assert phone.assess(new[0]).decision == "unsure"  # the threshold is no longer for wide-band audio
    assert (phone.info["threshold"], phone.info["device"]["trained_threshold"]) == (phone.threshold, 0)


def test_calibrating_again_starts_from_the_training(toy, live, replays, copy, tmp_path):
    calibrate(
        toy.detector,
        genuine=[10 * take for take in live],
        spoof=[10 * take for take in replays],
        output=tmp_path / "a.h5",
    )
    again = calibrate(Detector.load(tmp_path / "a.h5", trust_code=True), genuine=live)
    assert to_bytes(again.detector.stored) == to_bytes(copy.stored)
    assert "earlier calibration" in again.summary


def test_a_false_alarm_rate_rests_on_the_devices_own_replays(toy, live, replays, copy):
    with pytest.raises(InputError, match=r"0 replays, too few .* 10 or more"):
        Detector(copy.stored, false_alarm_rate=0.1)
    both = calibrate(toy.detector, genuine=live, spoof=replays)
    assert REPLAYED.max() < both.detector.threshold < LIVE.min() and "cannot be" not in both.summary
    strict = Detector(both.detector.stored, false_alarm_rate=0.2)
    assert strict.threshold == pytest.approx(REPLAYED[-3], abs=0.01)


def test_copies_and_noise_do_not_count(toy, live, copy):
    noise = 0.02 * np.random.default_rng(0).standard_normal(24000)
    extras = [
        live[0],
        0.5 * live[1],
        soxr.resample(soxr.resample(live[2], 16000, 44100), 44100, 16000),
        noise,
    ]
    padded = calibrate(toy.detector, genuine=live + extras)
    assert padded.detector.threshold == copy.threshold
    assert (
        "genuine[11]: the same audio as genuine[1]" in padded.summary
        and "genuine[13]: does" in padded.summary
    )
    with pytest.raises(InputError, match=r"(?s)Too few live recordings: 7,.*the same audio"):
        calibrate(toy.detector, genuine=live[:7] + extras)


def test_a_long_recording_gives_windows_and_counts_once(toy, live):
    found = calibrate(toy.detector, genuine=live, spoof=[toy.call([-14 - n] * (6 + n)) for n in range(3)])
    assert found.detector.info["device"]["spoof"] == 3
    assert set(found.detector.stored.device.spoof_scores.round()) == {-14, -15, -16}


def test_what_cannot_be_right_is_refused_and_nothing_is_written(toy, live, replays, tmp_path):
    bad = store(tmp_path / "bad", [np.zeros(16000)])
    (bad / "text.wav").write_text("not audio")
    (tmp_path / "empty").mkdir()
    for message, arguments in {
        r"(?s)0\.wav: The recording is silent.*text\.wav: cannot be decoded": {"genuine": [*live, bad]},
        "Too few replays: 2": {"genuine": live, "spoof": replays[:2]},
        "not swapped": {"genuine": replays, "spoof": live},
        r"spoof\[10\]: is given as a replay": {"genuine": live, "spoof": [*replays, live[3]]},
        r"0\.wav: 8000 Hz": {"genuine": [*live[1:], store(tmp_path / "phone", [telephone(live[0])], 8000)]},
        "gone: there is no such": {"genuine": tmp_path / "gone"},
        "empty: no recording": {"genuine": live, "spoof": tmp_path / "empty"},
    }.items():
        with pytest.raises(InputError, match=message):
            calibrate(toy.detector, **arguments, output=tmp_path / "new.h5")
    assert not (tmp_path / "new.h5").exists()


def test_a_corpus_folder_is_not_taken_for_live_speech(toy, live, replays, tmp_path):
    store(tmp_path / "live", live)
    store(tmp_path / "Replayed", replays[:2])
    with pytest.raises(InputError, match=r"(?s)named for the other class.*Replayed"):
        calibrate(toy.detector, genuine=tmp_path)
    with pytest.raises(InputError, match=r"0\.wav is a file, not a folder"):
        calibrate(toy.detector, genuine=tmp_path / "live", output=tmp_path / "live/0.wav/copy.h5")


def test_no_file_is_overwritten_even_if_it_appears_meanwhile(toy, live, tmp_path):
    with pytest.raises(InputError, match="exists already"):
        calibrate(toy.path, genuine=live, output=toy.path)

    def slowly():
        yield from live
        (tmp_path / "new.h5").write_text("mine")

    with pytest.raises(InputError, match="exists already"):
        calibrate(toy.detector, genuine=slowly(), output=tmp_path / "new.h5")
    assert (tmp_path / "new.h5").read_text() == "mine"


def test_a_released_detector_is_mended_for_real_recordings(reference_data, tmp_path):
    path = reference_data.parent / "released/0.1.0/extended-trimmed.h5"
    live, replayed = (
        sorted(folder.rglob("*.flac")) for folder in sorted(reference_data.glob("physical/digits/*/"))
    )
    calibrate(path, genuine=live[::25], output=tmp_path / "new.h5")
    old, new = Detector.load(path), Detector.load(tmp_path / "new.h5")

    def accepted(detector, files):
        return np.mean([detector.assess(read_audio(file)).decision == "genuine" for file in files])

    assert accepted(old, live[1::25]) <= 0.3
    assert accepted(new, live[1::5]) >= 0.85 and accepted(new, replayed[::5]) <= 0.15
    assert new.score(read_audio(live[1])) == old.score(read_audio(live[1]))
