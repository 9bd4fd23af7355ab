import sys

import numpy as np
import oracles
import pytest

from replaycm import InputError, extract
from replaycm.features.base import Extractor
from replaycm.features.definitions import BUILT_IN, resolve
from replaycm.features.user_sources import with_sources


@pytest.mark.parametrize("rate", [13, 0, -16000, 16000.5, 10**9, "16000", None, True, float("nan")])
def test_an_impossible_sample_rate_is_refused(rate):
    with pytest.raises(InputError, match=r"sample_rate: .* whole number of hertz"):
        extract("mfcc", oracles.voice(), sample_rate=rate)


def test_numpy_numbers_are_settings_too():
    given = extract("mfs", oracles.voice(), sample_rate=np.int64(16000), width=np.int64(5))
    np.testing.assert_array_equal(given, extract("mfs", oracles.voice(), width=5))


def test_floats_scaled_to_32768_are_refused():
    with pytest.raises(InputError, match="by 32768"):
        extract("lfcc_raw", 32768 * oracles.voice())


@pytest.mark.parametrize("rate", [44100, 48000, 96000])
@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_feature_works_at_high_rates(name, rate):
    frames = extract(name, oracles.voice(rate // 2), sample_rate=rate)
    # A spectrogram has a value for each bin of its 64 ms frames.
    width = 1 + 0.032 * rate if name.endswith("gram") else extract(name, oracles.voice()).shape[1]
    assert np.isfinite(frames).all() and abs(frames.shape[1] - width) < 1


def test_the_built_in_fft_size_gives_way_only_when_it_cannot_hold_a_frame():
    assert resolve("mfs", {}, 16000) == resolve("mfs", {"fft": 1024}, 16000)
    assert resolve("mfs", {"filters": 40}, 32000)["fft"] == 1024
    with pytest.raises(InputError, match="1024 points cannot hold a frame of 1200"):
        resolve("mfs", {"fft": 1024}, 48000)


def test_a_users_file_is_run_with_its_options_and_the_modules_beside_it(tmp_path):
    (file := tmp_path / "own.py").write_text(
        "from sizes import COUNT\n"
        "def extract(samples, rate, shape):\n"
        "    return samples[:COUNT].reshape(shape)"
    )
    voice = oracles.voice()
    for count, shape, rows in ((6, [6], 1), (6, [3, 2], 3), (4, [4], 1)):
        (tmp_path / "sizes.py").write_text(f"COUNT = {count}")
        frames = extract("own", voice, type="python", file=file, options={"shape": shape})
        np.testing.assert_array_equal(frames, voice[:count].reshape(rows, -1))
    with pytest.raises(InputError, match=r"features\.own\.file: gone\.py does not exist"):
        extract("own", voice, type="python", file="gone.py")


def users_feature(file, text):
    file.write_text(text)
    return Extractor(with_sources("own", resolve("own", {"type": "python", "file": str(file)}, 16000)), 16000)


@pytest.mark.parametrize("adding", ["sys.path.insert(0, {!r})", "sys.path.append({!r})"])
def test_two_features_keep_their_own_modules_of_one_name(tmp_path, adding):
    features, search_path = [], sys.path.copy()
    for value in (1, 2):
        (package := tmp_path / str(value) / "helpers").mkdir(parents=True)
        (package / "__init__.py").write_text("CALLS = []")
        (package / "late.py").write_text(f"VALUE = {value}")
        text = (
            f"import sys; {adding.format(str(package.parent))}\n"
            "def extract(samples, rate):\n"
            "    from helpers import CALLS, late\n"
            "    CALLS.append(1)\n"
            "    return [late.VALUE, len(CALLS)]"
        )
        features.append(users_feature(tmp_path / f"feature{value}.py", text))
    found = [feature(oracles.voice())[0].tolist() for feature in 2 * features]
    assert found == [[1, 1], [2, 1], [1, 2], [2, 2]]
    assert sys.path == search_path and not {"helpers", "helpers.late"} & sys.modules.keys()


def test_a_library_that_a_feature_imports_first_is_loaded_once(tmp_path, monkeypatch):
    (tmp_path / "installed").mkdir()
    (tmp_path / "installed/counting.py").write_text("from itertools import count; CALLS = count()")
    monkeypatch.syspath_prepend(tmp_path / "installed")
    text = "from counting import CALLS\ndef extract(samples, rate):\n    return [next(CALLS)]"
    features = [users_feature(tmp_path / name, text) for name in ("a.py", "b.py")]
    assert [feature(oracles.voice()).item() for feature in features] == [0, 1]
