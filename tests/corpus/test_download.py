import hashlib
import json
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from miniatures import SIZE, build_layout

from replaycm.corpus import download as module
from replaycm.corpus import transfer
from replaycm.corpus.download import ARCHIVES, download
from replaycm.corpus.reader import read_corpus
from replaycm.support.errors import InputError

DEV = "ASVspoof2017_V2_dev"
FOLDERS = {"protocol_V2", "ASVspoof2017_V2_train", DEV, "ASVspoof2017_V2_eval"}
NAMES = {uuid: name for name, uuid in ARCHIVES.items()}


class DSpace(BaseHTTPRequestHandler):
    """Each request for the dev archive's content meets the next of the server's `faults`."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        _, uuid, *content = self.path.split("/")
        file = self.server.folder / NAMES[uuid]
        if not file.exists():
            return self.send_error(404)
        whole = file.read_bytes()
        if not content:
            about = {"sizeBytes": len(whole), "checkSum": {"value": hashlib.md5(whole).hexdigest()}}
            return self.reply(200, self.server.description or json.dumps(about).encode())
        fault = self.server.faults.pop(0) if file.stem == DEV and self.server.faults else None
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.server.requested.append((file.stem, start))
        if fault == "busy":
            return self.send_error(503)
        start = 0 if fault == "no ranges" else start
        body = whole[start:-1] + b"?" if fault == "altered" else whole[start:]
        return self.reply(206 if start else 200, body, 2**14 if fault == "cut" else None)

    def reply(self, status, body, sent=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:sent])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return build_layout("asvspoof2017-v2", tmp_path_factory.mktemp("original"))


@pytest.fixture(autouse=True)
def server(original, tmp_path, monkeypatch):
    """Every test here talks to this server, and never to the real one."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(transfer, "PAUSES", (0, 0))
    for name in FOLDERS:
        shutil.make_archive(tmp_path / "served" / name, "zip", original, name)
    with HTTPServer(("127.0.0.1", 0), DSpace) as server:
        server.folder, server.requested, server.faults, server.description = tmp_path / "served", [], [], None
        monkeypatch.setattr(module, "SERVER", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def names(folder):
    return {path.name for path in folder.iterdir()}


def starts(server):
    return [start // 2**14 for name, start in server.requested if name == DEV]


def assert_same_recordings(folder, original):
    paths = read_corpus(folder).utterances["path"]
    assert len(paths) == 3 * SIZE
    for path in map(folder.joinpath, paths):
        assert path.read_bytes() == (original / path.relative_to(folder)).read_bytes()


def test_a_download_is_a_corpus_and_is_not_repeated(server, original, tmp_path, capsys):
    folder = tmp_path / "new" / "corpus"
    for _ in range(2):
        download("asvspoof2017", folder)
    assert len(server.requested) == 4
    assert "CC BY-NC 4.0" in capsys.readouterr().err
    assert names(folder) == FOLDERS
    assert_same_recordings(folder, original)


def test_2019_pa_keeps_its_folders_and_is_checked(server, tmp_path):
    build_layout("asvspoof2019-pa", tmp_path / "2019" / "PA")
    with zipfile.ZipFile(shutil.make_archive(server.folder / "PA", "zip", tmp_path / "2019"), "a") as archive:
        archive.writestr("../../outside.txt", "")
    download("asvspoof2019-pa", folder := tmp_path / "corpus")
    assert names(folder) == {"PA"} and not list(tmp_path.rglob("outside.txt"))
    assert_same_recordings(folder, tmp_path / "2019")
    assert set(read_corpus(folder).verification) == {"dev", "eval"}
    next(folder.rglob("PA_D_0000003.flac")).unlink()
    with pytest.raises(InputError, match=r"(?s)lacks 1 of.*PA_D_0000003"):
        download("asvspoof2019-pa", folder)


def test_archives_in_the_folder_are_used_and_kept(server):
    download("asvspoof2017", server.folder)
    assert server.requested == []
    assert names(server.folder) == FOLDERS | {f"{name}.zip" for name in FOLDERS}


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        (["cut"] * 5, [0, 1, 2, 3, 4, 5]),  # more than the attempts allowed, but each gains something
        (["busy", "cut", "busy"], [0, 0, 1, 1]),
        (["cut", "no ranges"], [0, 1]),
        (["cut", "altered"], [0, 1, 0]),
    ],
)
def test_a_poor_connection_is_retried_and_resumed(server, original, tmp_path, faults, expected):
    server.faults = list(faults)
    download("asvspoof2017", tmp_path / "corpus")
    assert starts(server) == expected
    assert_same_recordings(tmp_path / "corpus", original)


def test_a_later_run_goes_on_from_the_bytes_that_arrived(server, tmp_path):
    server.faults = ["cut", "busy", "busy"]
    with pytest.raises(InputError, match=r"503.*16,384 bytes so far are kept"):
        download("asvspoof2017", tmp_path / "corpus")
    download("asvspoof2017", tmp_path / "corpus")
    assert (starts(server), names(tmp_path / "corpus")) == ([0, 1, 1, 1], FOLDERS)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("absent", "cannot download.*404"),
        ("altered", "another MD5"),
        ("web page", "not a zip archive"),
        ("incomplete", "(?s)lacks 1 of its 12 files.*D_1000003.wav"),
    ],
)
def test_a_failure_leaves_no_folder_half_done(server, original, tmp_path, fault, message):
    archive, folder = server.folder / f"{DEV}.zip", tmp_path / "corpus"
    whole = archive.read_bytes()
    if fault == "absent":
        archive.unlink()
    elif fault == "altered":
        server.faults = ["altered"] * 2
    elif fault == "web page":
        archive.write_text("<html>Sign in</html>")
    else:
        shutil.copytree(original / DEV, tmp_path / "fewer", ignore=shutil.ignore_patterns("D_1000003.wav"))
        shutil.make_archive(server.folder / DEV, "zip", tmp_path / "fewer")
    with pytest.raises(InputError, match=message):
        download("asvspoof2017", folder)
    assert names(folder) - {f"{DEV}.zip.part"} == {"protocol_V2", "ASVspoof2017_V2_train"}

    archive.write_bytes(whole)
    download("asvspoof2017", folder)
    assert names(folder) == FOLDERS


@pytest.mark.parametrize(
    ("description", "message"),
    [
        (b"<html>Moved</html>", "does not give the file's size and MD5"),
        (b'{"sizeBytes": 1e18, "checkSum": {"value": ""}}', "GB free"),
    ],
)
def test_nothing_is_fetched_that_cannot_be_checked_or_stored(server, tmp_path, description, message):
    server.description = description
    with pytest.raises(InputError, match=message):
        download("asvspoof2017", tmp_path / "corpus")
    assert server.requested == []


def test_a_folder_unpacked_by_hand_is_checked(tmp_path):
    (tmp_path / DEV).mkdir()
    with pytest.raises(InputError, match="lacks 12 of its 12 files; remove the folder"):
        download("asvspoof2017", tmp_path)


def test_a_folder_that_cannot_be_made_is_named(server):
    with pytest.raises(InputError, match=r"cannot write to .*protocol_V2\.zip"):
        download("asvspoof2017", server.folder / "protocol_V2.zip")
