from replaycm.audio.listing import files_below, recordings_below


def test_every_file_is_either_listed_or_accounted_for(tmp_path):
    audio = ["a.WAV", "b.m4a", "c.opus", "deep/d.webm", "deep/e.sph"]
    for name in [*audio, ".hidden/f.wav", "._a.wav", "notes.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    assert recordings_below(tmp_path) == [tmp_path / name for name in audio]
    assert files_below(tmp_path)[1] == [tmp_path / name for name in ("._a.wav", ".hidden", "notes.txt")]
