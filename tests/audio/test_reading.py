import struct
import wave
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
import soundfile

from replaycm.audio.reading import LowRateError, read_audio
from replaycm.support.errors import InputError


def tone(rate=16000, hertz=440):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(rate) / rate)


def write(path, samples=None, rate=16000, **options):
    soundfile.write(path, tone(rate) if samples is None else samples, rate, **options)
    return path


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
    odd_chunk = b"LIST\3\0\0\0abc\0"
    wav.write_bytes(wav.read_bytes()[:36] + odd_chunk + wav.read_bytes()[36:] + odd_chunk)
    flac.write_bytes(b"ID3\4\0\0\0\0\1\2" + bytes(130) + flac.read_bytes())
    for path in (wav, flac):
        np.testing.assert_allclose(read_audio(path), tone(), atol=1e-4)


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
@pytest.mark.parametrize("kept", [20, 200, 3000, -1])
def test_a_truncated_file_is_refused(tmp_path, name, kept):
    path = write(tmp_path / name)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=f"{name}: truncated"):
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
        (lambda path: write(path, subtype="GSM610"), "cannot be decoded"),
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
    wav, flac = write(tmp_path / "a.wav"), write(tmp_path / "a.flac")
    patch(wav, 40, struct.pack("<I", 2 * 16000 * 3600))
    claim_flac_length(flac, 16000 * 3600)
    for path in (wav, flac):
        with pytest.raises(InputError, match=r"60\.0 minutes, over the limit of 10"):
            read_audio(path)


def test_official_recordings_are_read_whole(reference_data):
    flacs = list((reference_data / "asvspoof2019-pa" / "flac").iterdir())
    assert len(flacs) == 1000
    assert all(len(read_audio(path)) == soundfile.info(path).frames for path in flacs)
    path = reference_data / "asvspoof2017" / "wav" / "D_1000001.wav"
    with wave.open(str(path)) as file:
        expected = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
    np.testing.assert_array_equal(read_audio(path), expected)
