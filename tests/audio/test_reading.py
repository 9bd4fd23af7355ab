import io
import os
import struct
import subprocess
import sys
import wave
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from types import SimpleNamespace

import av
import numpy as np
import pytest
import soundfile
import soxr
from harness import CHECKOUT

from replaycm.audio.reading import LowRateError, decode, decoding, read_audio, stored_rate
from replaycm.support.errors import InputError


def tone(rate=16000, hertz=440):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(rate) / rate)


def write(path, samples=None, rate=16000, **options):
    soundfile.write(path, tone(rate) if samples is None else samples, rate, **options)
    return path


@cache
def sweep(rate=48000):
    time = np.arange(2 * rate) / rate
    return (0.4 * np.sin(2 * np.pi * (300 * time + 400 * time**2))).astype(np.float32)


def by_soundfile(container, samples=None, **options):
    file = io.BytesIO()
    soundfile.write(file, sweep() if samples is None else samples, 48000, format=container, **options)
    return file.getvalue()


def by_ffmpeg(container, codec, *, piped=False, **options):
    file = io.BytesIO()
    target = SimpleNamespace(write=file.write) if piped else file
    with av.open(target, "w", format=container, options=options | {"fflags": "bitexact"}) as output:
        stream = output.add_stream(codec, rate=48000, layout="mono")
        frame = av.AudioFrame.from_ndarray(sweep()[None], "flt", "mono")
        frame.rate, frame.pts = 48000, 0
        output.mux(stream.encode(frame) + stream.encode(None))
    return file.getvalue()


FORMATS = {  # how to write one, and its codec
    "flac": (lambda: by_soundfile("FLAC"), "flac"),
    "wav": (lambda: by_soundfile("WAV"), "pcm_s16le"),
    "float wav": (lambda: by_soundfile("WAV", subtype="FLOAT"), "pcm_f32le"),
    "rf64": (lambda: by_soundfile("RF64"), "pcm_s16le"),
    "aiff": (lambda: by_soundfile("AIFF"), "pcm_s16be"),
    "sphere": (lambda: by_soundfile("NIST"), "pcm_s16le"),
    "mp3": (lambda: by_ffmpeg("mp3", "libmp3lame"), "mp3"),
    "variable mp3": (lambda: by_soundfile("MP3"), "mp3"),
    "m4a": (lambda: by_ffmpeg("ipod", "aac"), "aac"),
    "lossless m4a": (lambda: by_ffmpeg("ipod", "alac"), "alac"),
    "ogg": (lambda: by_ffmpeg("ogg", "flac"), "flac"),
    "opus": (lambda: by_ffmpeg("ogg", "libopus", page_duration="200000"), "opus"),
    "webm": (lambda: by_ffmpeg("webm", "libopus"), "opus"),
}
STREAMED = {  # written to a pipe, so with no length in the header
    "piped flac": lambda: by_ffmpeg("flac", "flac", piped=True),
    "piped wav": lambda: by_ffmpeg("wav", "pcm_s16le", piped=True),
    "piped mp3": lambda: by_ffmpeg("mp3", "libmp3lame", piped=True),
    "piped webm": lambda: by_ffmpeg("webm", "libopus", piped=True),
    "piped m4a": lambda: by_ffmpeg("mp4", "aac", piped=True, movflags="frag_keyframe+empty_moov"),
}


@cache
def content(kind):
    return STREAMED[kind]() if kind in STREAMED else FORMATS[kind][0]()


def patch(path, offset, replacement):
    content = bytearray(path.read_bytes())
    content[offset : offset + len(replacement)] = replacement
    path.write_bytes(content)


def claim_flac_length(path, frames):
    (stream_info,) = struct.unpack_from(">Q", path.read_bytes(), 18)
    patch(path, 18, struct.pack(">Q", stream_info >> 36 << 36 | frames))


@pytest.mark.parametrize(
    ("container", "subtype", "tolerance"),
    [
        ("WAV", "PCM_U8", 2e-2),
        ("WAV", "PCM_16", 1e-4),
        ("WAV", "PCM_24", 1e-6),
        ("WAV", "PCM_32", 1e-6),
        ("WAV", "FLOAT", 1e-6),
        ("WAV", "DOUBLE", 1e-6),
        ("WAV", "ULAW", 2e-2),
        ("WAVEX", "PCM_24", 1e-6),
        ("WAVEX", "FLOAT", 1e-6),
        ("RF64", "PCM_16", 1e-4),
        ("FLAC", "PCM_S8", 2e-2),
        ("FLAC", "PCM_16", 1e-4),
        ("FLAC", "PCM_24", 1e-6),
    ],
)
@pytest.mark.parametrize("gains", [[1], [1.5, 0.5], [0, 1, 1, 1, 1.5, 1.5]])
def test_formats_give_the_mean_of_the_channels(tmp_path, container, subtype, tolerance, gains):
    path = tmp_path / ("prise été.FLAC" if container == "FLAC" else "prise été.WAV")
    samples = read_audio(write(path, np.outer(tone(), gains), format=container, subtype=subtype))
    assert samples.dtype == np.float32
    np.testing.assert_allclose(samples, tone(), atol=tolerance)


@pytest.mark.parametrize("rate", [22050, 44100, 48000])
def test_resampling_keeps_the_band_and_removes_what_would_alias(tmp_path, rate):
    path = write(tmp_path / "a.wav", tone(rate) + tone(rate, 10000), rate, subtype="FLOAT")
    np.testing.assert_allclose(read_audio(path)[500:-500], tone()[500:-500], atol=1e-4)


def test_a_low_rate_is_refused_until_the_working_rate_is_lowered(tmp_path):
    path = write(tmp_path / "a.wav", rate=8000)
    with ProcessPoolExecutor(1) as pool, pytest.raises(LowRateError, match="sample_rate: 8000") as caught:
        pool.submit(read_audio, path).result()
    assert caught.value.rate == 8000
    assert len(read_audio(path, sample_rate=8000)) == 8000


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0xFFFFFFFF])
def test_a_streamed_wav_is_whole(tmp_path, size):
    path = write(tmp_path / "a.wav")
    for offset in (4, 40):
        patch(path, offset, struct.pack("<I", size))
    np.testing.assert_allclose(read_audio(path), tone(), atol=1e-4)


def test_a_streamed_flac_is_whole(tmp_path):
    path = write(tmp_path / "a.flac")
    claim_flac_length(path, 0)
    np.testing.assert_allclose(read_audio(path), tone(), atol=1e-4)


def test_tags_are_not_taken_for_samples(tmp_path):
    wav, flac = write(tmp_path / "a.wav"), write(tmp_path / "a.flac")
    odd_chunk = b"note\3\0\0\0abc\0"
    wav.write_bytes(wav.read_bytes()[:36] + odd_chunk + wav.read_bytes()[36:] + odd_chunk)
    flac.write_bytes(b"ID3\4\0\0\0\0\1\2" + bytes(130) + flac.read_bytes())
    for path in (wav, flac):
        np.testing.assert_allclose(read_audio(path), tone(), atol=1e-4)


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
@pytest.mark.parametrize("kept", [20, 200, 3000, -1])
def test_a_truncated_file_is_refused(tmp_path, name, kept):
    path = write(tmp_path / name)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=f"{name}: .*(truncated|damaged)"):
        read_audio(path)


@pytest.mark.parametrize("position", [0.1, 0.5, 0.95])
def test_a_flac_damaged_inside_is_refused(tmp_path, position):
    path = write(tmp_path / "a.flac")
    patch(path, int(position * path.stat().st_size), b"\x55\xaa\x55")
    with pytest.raises(InputError, match="damaged"):
        read_audio(path)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "missing"),
        (lambda path: path.mkdir(), "cannot be read"),
        (lambda path: path.touch(), "empty"),
        (lambda path: write(path, np.zeros(0)), "empty"),
        (lambda path: path.write_text("<html>Not found</html>"), "cannot be decoded"),
        (lambda path: write(path, format="AU"), "cannot be decoded"),
        (lambda path: write(path, tone()[:300]), "too short"),
        (lambda path: write(path, 32768 * tone(), subtype="FLOAT"), "dividing 16-bit values by 32768"),
        (lambda path: patch(write(path), 24, struct.pack("<I", 10**9)), "over the limit of 768000"),
        (lambda path: patch(write(path), 24, bytes(4)), "cannot be decoded"),
        (lambda path: patch(write(path), 22, bytes(2)), "cannot be decoded"),
        (lambda path: write(path, [0] * 400 + [np.nan], subtype="FLOAT"), "non-finite"),
        (lambda path: write(path, [0] * 400 + [np.inf], subtype="FLOAT"), "non-finite"),
    ],
)
def test_bad_files_are_named_with_the_cause(tmp_path, make, message):
    make(tmp_path / "a.wav")
    with pytest.raises(InputError, match=rf"a\.wav: .*{message}"):
        read_audio(tmp_path / "a.wav")


def test_a_long_recording_is_refused_from_its_header(tmp_path):
    claim_flac_length(path := write(tmp_path / "a.flac"), 16000 * 3600)
    with pytest.raises(InputError, match=r"60\.0 minutes, over the limit of 10"):
        read_audio(path)


def test_decoding_stops_at_the_limit_when_the_length_is_unknown(tmp_path):
    path = write(tmp_path / "a.flac", np.zeros(8000 * 900, np.int16), 8000)
    claim_flac_length(path, 0)
    with pytest.raises(InputError, match=r"at least 10\.0 minutes, over the limit of 10"):
        read_audio(path, sample_rate=8000)
    with decoding(path, sample_rate=8000, max_seconds=3600) as (chunks, _):
        lengths = [len(chunk) for chunk in chunks]
    assert sum(lengths) == 8000 * 900 and max(lengths) < 8000 * 60


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_is_read_by_content_from_any_source(tmp_path, kind):
    (path := tmp_path / "misnamed.mp3").write_bytes(content(kind))
    samples, storage = decode(path, sample_rate=16000)
    assert storage == (48000, 1, FORMATS[kind][1]) and stored_rate(path) == 48000
    assert 0 <= len(samples) - 32000 < (400 if kind == "m4a" else 1)
    assert np.std(samples[:32000] - sweep(16000)) < (
        0.03 if storage.codec in ("mp3", "aac", "opus") else 1e-3
    )
    within = io.BytesIO(b"before" + content(kind))
    within.seek(6)
    for source in (str(path), content(kind), within, SimpleNamespace(read=io.BytesIO(content(kind)).read)):
        np.testing.assert_array_equal(read_audio(source), samples)
    assert not within.closed


@pytest.mark.parametrize("kind", STREAMED)
def test_a_file_that_declares_no_length_is_read_whole(kind):
    assert 0 <= len(read_audio(content(kind))) - 32000 < 800


def test_vorbis_keeps_its_channels_apart():
    many = np.outer(sweep(), np.arange(1, 9) / 8)
    np.testing.assert_allclose(read_audio(by_soundfile("OGG", many), channel=1), sweep(16000) / 8, atol=0.02)


def test_a_variable_rate_mp3_with_no_header_is_not_held_to_a_guessed_length():
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 96000)
    whole = by_soundfile("MP3", np.r_[np.zeros(96000), noise])
    headerless = whole[whole.index(b"\xff\xfb", whole.index(b"LAME")) :]
    assert 0 <= len(read_audio(headerless)) - 64000 < 1600


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("kept", [0.3, 0.6, 0.9])
def test_a_cut_file_of_any_format_is_refused(kind, kept):
    with pytest.raises(InputError, match="truncated"):
        read_audio(content(kind)[: int(kept * len(content(kind)))])


@pytest.mark.parametrize("kind", ["flac", "piped flac", "mp3", "piped mp3", "m4a", "ogg", "opus", "webm"])
def test_a_file_that_loses_audio_to_damage_is_refused(kind):
    whole = content(kind)
    middle = len(whole) // 2
    with pytest.raises(InputError, match="damaged"):
        read_audio(whole[:middle] + b"\x55\xaa" * 300 + whole[middle + 600 :])


@pytest.mark.parametrize("kind", ["mp3", "variable mp3", "wav", "flac", "opus", "aiff"])
@pytest.mark.parametrize(
    "tail", [np.random.default_rng(0).bytes(300), b"TAG" + bytes(125), bytes(3000)], ids=len
)
def test_junk_after_the_audio_changes_nothing(kind, tail):
    samples = read_audio(content(kind) + tail, sample_rate=48000)
    np.testing.assert_array_equal(samples[:96000], read_audio(content(kind), sample_rate=48000))
    assert len(samples) <= 96000 + 1152 * ("mp3" in kind)  # the encoder's padding may stay


@pytest.mark.parametrize("place", [300, -50])
def test_damage_to_the_first_or_last_ogg_page_is_refused(place):
    damaged = bytearray(content("opus"))
    damaged[place] ^= 1
    with pytest.raises(InputError, match="damaged at byte"):
        read_audio(damaged)


def test_a_wav_whose_header_stops_early_is_refused_and_a_long_tag_is_not(tmp_path):
    path = write(tmp_path / "a.wav")
    assert len(read_audio(path.read_bytes() + b"id3 " + struct.pack("<I", 5000) + b"x" * 5000)) == 16000
    patch(path, 4, struct.pack("<I", 16036))
    patch(path, 40, struct.pack("<I", 16000))
    with pytest.raises(InputError, match="leaves out the last 16,000 bytes"):
        read_audio(path)


def test_24_bits_in_4_bytes_are_read_only_if_the_header_says_how(tmp_path):
    extensible = write(tmp_path / "a.wav", format="WAVEX", subtype="PCM_32")
    patch(extensible, 38, struct.pack("<H", 24))
    np.testing.assert_allclose(read_audio(extensible), tone(), atol=1e-6)
    plain = write(tmp_path / "b.wav", tone() / 256, subtype="PCM_32")  # as arecord -f S24_LE writes it
    patch(plain, 34, struct.pack("<H", 24))
    with pytest.raises(InputError, match="24-bit samples in 4 bytes"):
        read_audio(plain)


def test_floats_a_little_past_full_scale_are_kept(tmp_path):
    path = write(tmp_path / "a.wav", 3 * tone(), subtype="FLOAT")
    np.testing.assert_allclose(read_audio(path), 3 * tone(), atol=1e-6)


def test_opposite_channels_are_refused_until_one_is_picked(tmp_path):
    path = write(tmp_path / "a.wav", np.outer(tone(), [1, -0.9]))
    with pytest.raises(InputError, match=r"a\.wav: .*opposite phase.*channel: 1"):
        read_audio(path)
    np.testing.assert_allclose(read_audio(path, channel=2), -0.9 * tone(), atol=1e-4)
    for channel, message in ((3, "no channel 3, only 2"), (0, "from 1")):
        with pytest.raises(InputError, match=message):
            read_audio(path, channel=channel)


def test_chunks_join_to_exactly_what_one_pass_gives(tmp_path):
    integers = np.random.default_rng(0).integers(-32768, 32768, (400_000, 3), np.int16)
    expected = soxr.resample((integers / np.float32(32768)).mean(axis=1), 44100, 16000, quality="HQ")
    np.testing.assert_array_equal(read_audio(write(tmp_path / "a.wav", integers, 44100)), expected)


def test_a_playlist_opens_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.wav")
    (playlist := tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile a.wav\n")
    with pytest.raises(InputError, match="another format"):
        read_audio(playlist)
    assert stored_rate(playlist) is None and stored_rate(tmp_path / "gone.wav") is None


def test_text_and_arrays_are_not_sources():
    for source in (io.StringIO("RIFF"), tone()):
        with pytest.raises(InputError, match="binary mode"):
            read_audio(source)


READ_ALL = """
import pathlib, resource, sys, numpy, replaycm
refused = 0
for path in pathlib.Path().iterdir():
    try:
        assert numpy.isfinite(replaycm.read_audio(path)).all()
    except replaycm.InputError as error:
        refused += str(error).startswith(f"{path}: ")
print(refused, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def spoilt(whole, random):
    """Cut, or with bytes changed, dropped or repeated; half of the time near an end, where headers are."""
    near = int(random.integers(min(600, len(whole))))
    place = random.choice([near, len(whole) - 1 - near, *random.integers(len(whole), size=2)])
    size = random.choice([1, 2, 4, 8, 500])
    start, rest = whole[:place], whole[place + size :]
    fillings = [random.bytes(size), bytes(size), b"\xff" * size, b"\x7f" * size, b"", whole[:place]]
    return [start, *(start + filling + rest for filling in fillings)][random.integers(7)]


def test_no_spoilt_file_hangs_takes_a_gigabyte_or_prints(tmp_path):
    random, kinds = np.random.default_rng(0), [*FORMATS, *STREAMED]
    for kind in kinds:
        for number in range(25):
            (tmp_path / f"{kind} {number}").write_bytes(spoilt(content(kind), random))
    environment = os.environ | {"PYTHONPATH": str(CHECKOUT / "src")}
    done = subprocess.run(
        [sys.executable, "-c", READ_ALL], cwd=tmp_path, env=environment, capture_output=True, timeout=300
    )
    assert (done.returncode, done.stderr) == (0, b"")
    refused, peak_bytes = map(int, done.stdout.split())
    assert refused > 8 * len(kinds) and peak_bytes < 10**9


def test_official_recordings_are_read_whole(reference_data):
    flacs = list((reference_data / "asvspoof2019-pa" / "flac").iterdir())
    assert len(flacs) == 1000
    assert all(len(read_audio(path)) == soundfile.info(path).frames for path in flacs)
    path = reference_data / "asvspoof2017" / "wav" / "D_1000001.wav"
    with wave.open(str(path)) as file:
        expected = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
    np.testing.assert_array_equal(read_audio(path), expected)
