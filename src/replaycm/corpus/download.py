"""Fetch and unpack ASVspoof 2017, version 2."""

import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import pooch
from tqdm import tqdm

from replaycm.corpus.layouts import ASVSPOOF2017_V2 as LAYOUT
from replaycm.corpus.official import read_protocol
from replaycm.corpus.utterances import SUBSETS
from replaycm.support.errors import InputError, refuse

OFFICIAL = "https://datashare.ed.ac.uk/bitstream/handle/10283/3055/"
LICENCE = (
    "ASVspoof 2017, version 2, is the work of the ASVspoof consortium, licensed under CC BY-NC 4.0: credit "
    "its authors, and do not use it commercially. See https://creativecommons.org/licenses/by-nc/4.0/"
)
_PROTOCOLS = "protocol_V2"


def download_asvspoof2017(folder: Path, *, base_url: str = OFFICIAL) -> None:
    """Make `folder` a corpus, fetching only the archives that are neither in it nor already unpacked.

    An unpacked folder gets its name only once it is whole, so an interrupted run can be repeated.
    """
    folder = Path(folder)
    print(LICENCE, file=sys.stderr)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        protocols = {subset: f"{LAYOUT.protocol_name(subset)}.txt" for subset in SUBSETS}
        _provide(folder / _PROTOCOLS, list(protocols.values()), base_url)
        for subset, name in protocols.items():
            ids = read_protocol(folder / _PROTOCOLS / name, LAYOUT, subset)["utterance"]
            audio = folder / LAYOUT.audio_folder.format(subset=subset)
            _provide(audio, [utterance + LAYOUT.extension for utterance in ids], base_url)
            print(f"{audio}: all {len(ids):,} listed recordings are there", file=sys.stderr)
    except OSError as error:
        raise InputError(
            f"cannot write to {folder} ({error.strerror}); check the path and free space"
        ) from None


def _provide(target: Path, expected: Sequence[str], base_url: str) -> None:
    """Make `target` hold the `expected` files, from the archive of the same name."""
    if target.exists():
        _check_complete(target, expected, target, "remove the folder and run this again")
        return
    archive = target.with_name(f"{target.name}.zip")
    url = f"{base_url.rstrip('/')}/{archive.name}"
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        unpacked = Path(scratch, target.name)
        if archive.exists():
            _unpack(archive, unpacked, expected, archive, "remove the archive and run this again")
        else:
            cure = f"try again, or download {archive.name} yourself into {target.parent} and run this again"
            _unpack(_fetch(url, Path(scratch, archive.name), cure), unpacked, expected, url, cure)
        unpacked.rename(target)


def _fetch(url: str, archive: Path, cure: str) -> Path:
    print(f"Downloading {url}", file=sys.stderr)
    try:
        pooch.HTTPDownloader(progressbar=True, chunk_size=2**16, timeout=60)(url, str(archive), None)
    except OSError as error:  # includes every error of `requests`
        raise InputError(f"cannot download {url} ({error}); {cure}") from None
    return archive


def _unpack(archive: Path, target: Path, expected: Sequence[str], origin: Path | str, cure: str) -> None:
    """Put the archive's files straight into `target`, whatever folders it wraps them in."""
    target.mkdir()
    try:
        with zipfile.ZipFile(archive) as source:
            for member in tqdm(source.infolist(), desc=f"Unpacking {archive.name}", unit="file"):
                name = PurePosixPath(member.filename).name
                if not member.is_dir() and not name.startswith("."):
                    with source.open(member) as packed, (target / name).open("wb") as file:
                        shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError(f"{origin} is damaged or not a zip archive; {cure}") from None
    _check_complete(target, expected, origin, cure)


def _check_complete(folder: Path, expected: Sequence[str], origin: Path | str, cure: str) -> None:
    missing = sorted(set(expected) - {path.name for path in folder.iterdir()})
    refuse(missing, f"{origin} lacks {len(missing):,} of its {len(expected):,} files", cure)
