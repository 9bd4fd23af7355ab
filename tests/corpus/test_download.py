import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from miniatures import SIZE, build_layout

from replaycm.corpus.download import download_asvspoof2017
from replaycm.corpus.reader import read_corpus
from replaycm.support.errors import InputError

DEV = "ASVspoof2017_V2_dev"
FOLDERS = {"protocol_V2", "ASVspoof2017_V2_train", DEV, "ASVspoof2017_V2_eval"}


class Handler(SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.requested.append(self.path)

    def copyfile(self, source, output):
        output.write(source.read(1000 if self.path == self.server.cut_short else -1))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return build_layout("asvspoof2017-v2", tmp_path_factory.mktemp("original"))


@pytest.fixture
def server(original, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in FOLDERS:
        shutil.make_archive(tmp_path / "served" / name, "zip", original, name)
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served")) as server:
        server.requested, server.cut_short = [], None
        server.folder, server.url = tmp_path / "served", f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_a_download_is_a_corpus_and_is_not_repeated(server, original, tmp_path, capsys):
    folder = tmp_path / "new" / "corpus"
    for _ in range(2):
        download_asvspoof2017(folder, base_url=server.url)
    assert len(server.requested) == 4
    assert "CC BY-NC 4.0" in capsys.readouterr().err
    assert names(folder) == FOLDERS
    paths = read_corpus(folder).utterances["path"]
    assert len(paths) == 3 * SIZE
    for path in map(folder.joinpath, paths):
        assert path.read_bytes() == (original / path.relative_to(folder)).read_bytes()


def test_archives_in_the_folder_are_used_and_kept(server):
    download_asvspoof2017(server.folder, base_url=server.url)
    assert server.requested == []
    assert names(server.folder) == FOLDERS | {f"{name}.zip" for name in FOLDERS}


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("absent", "cannot download.*404"),
        ("cut short", "cannot download|is damaged"),
        ("web page", "not a zip archive"),
        ("incomplete", "(?s)lacks 1 of its 12 files.*D_1000003.wav"),
    ],
)
def test_a_failure_leaves_nothing_half_done_and_can_be_resumed(server, original, tmp_path, fault, message):
    archive, folder = server.folder / f"{DEV}.zip", tmp_path / "corpus"
    whole = archive.read_bytes()
    if fault == "absent":
        archive.unlink()
    elif fault == "cut short":
        server.cut_short = f"/{archive.name}"
    elif fault == "web page":
        archive.write_text("<html>Sign in</html>")
    else:
        shutil.copytree(original / DEV, tmp_path / "fewer", ignore=shutil.ignore_patterns("D_1000003.wav"))
        shutil.make_archive(server.folder / DEV, "zip", tmp_path / "fewer")
    with pytest.raises(InputError, match=message):
        download_asvspoof2017(folder, base_url=server.url)
    assert names(folder) == {"protocol_V2", "ASVspoof2017_V2_train"}

    archive.write_bytes(whole)
    server.cut_short = None
    download_asvspoof2017(folder, base_url=server.url)
    assert names(folder) == FOLDERS


def test_a_folder_unpacked_by_hand_is_checked(server, tmp_path):
    (tmp_path / DEV).mkdir()
    with pytest.raises(InputError, match="lacks 12 of its 12 files; remove the folder"):
        download_asvspoof2017(tmp_path, base_url=server.url)


def test_a_folder_that_cannot_be_made_is_named(server):
    with pytest.raises(InputError, match=r"cannot write to .*protocol_V2\.zip"):
        download_asvspoof2017(server.folder / "protocol_V2.zip", base_url=server.url)
