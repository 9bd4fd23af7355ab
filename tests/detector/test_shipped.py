import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from replaycm import Detector, InputError
from replaycm.cli.loading import load_detector
from replaycm.detector import shipped
from replaycm.detector.file import to_bytes


@pytest.fixture(autouse=True)
def stand_in(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(shipped, "GENERAL_FILE", Path(shutil.copy(toy.path, tmp_path / "shipped.h5")))
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("make", [lambda path: None, Path.mkdir, lambda path: path.write_text("path,score")])
def test_general_is_the_shipped_file_whatever_else_has_that_name(make):
    make(Path("general"))
    assert Detector.load("general", trust_code=True).info["corpus"] == "made here"
    with pytest.raises(InputError, match=r"no such file|not a detector"):
        Detector.load("./general")


def test_a_detector_called_general_still_loads_and_the_command_says_so(toy, capsys):
    Path("general").write_bytes(to_bytes(replace(toy.detector.stored, corpus="mine")))
    assert load_detector("general", trust_code=True).info["corpus"] == "mine"
    assert "./general" in capsys.readouterr().err


def test_a_broken_installation_is_named():
    shipped.GENERAL_FILE.unlink()
    with pytest.raises(InputError, match="Install replaycm again"):
        Detector.load("general")
