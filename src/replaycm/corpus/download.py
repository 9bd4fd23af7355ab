"""Fetch and unpack ASVspoof 2017, version 2, or ASVspoof 2019 PA."""

import os
import sys
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tqdm import tqdm

from replaycm.corpus.layouts import ASVSPOOF2017_V2, ASVSPOOF2019_PA
from replaycm.corpus.official import OfficialFolder
from replaycm.corpus.options import CorpusOptions
from replaycm.corpus.protocols import read_protocol
from replaycm.corpus.transfer import fetch
from replaycm.corpus.utterances import SUBSETS
from replaycm.support.atomic import PARTIAL, remove
from replaycm.support.errors import InputError, refuse

SERVER = "https://datashare.ed.ac.uk/server/api/core/bitstreams"
ARCHIVES = {
    "protocol_V2.zip": "dbf267c4-517e-4193-9cdf-c8eadc82ec78",
    "ASVspoof2017_V2_train.zip": "4c7e2262-fe78-497e-839f-0ceabbbf2d1e",
    "ASVspoof2017_V2_dev.zip": "4daef0d3-f9e8-49e4-9ffc-a7362842a8f2",
    "ASVspoof2017_V2_eval.zip": "77c52086-76ed-4517-a72a-cc94e54a2c0a",
    "PA.zip": "852ec9ad-fe51-48e7-93bd-5259b94e25d6",
}

Missing = Callable[[Path], tuple[list[str], int]]  # what an unpacked folder lacks, and of how many files


def download(corpus: str, folder: Path) -> None:
    """Make `folder` a corpus, fetching only the archives that are neither in it nor already unpacked.

    An unpacked folder gets its name only once it is whole, so an interrupted run can be repeated.
    """
    folder = Path(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        {"asvspoof2017": _asvspoof2017, "asvspoof2019-pa": _asvspoof2019_pa}[corpus](folder)
    except OSError as error:
        raise InputError(
            f"cannot write to {folder} ({error.strerror}); check the path and free space"
        ) from None


def _asvspoof2017(folder: Path) -> None:
    _say(
        "ASVspoof 2017, version 2, is the work of the ASVspoof consortium, licensed under CC BY-NC 4.0: "
        "credit its authors, and do not use it commercially. "
        "See https://creativecommons.org/licenses/by-nc/4.0/"
    )
    layout = ASVSPOOF2017_V2
    protocols = {subset: f"{layout.protocol_name(subset)}.txt" for subset in SUBSETS}
    _provide(folder / "protocol_V2", partial(_missing_names, list(protocols.values())))
    for subset, name in protocols.items():
        ids = read_protocol(folder / "protocol_V2" / name, layout, subset)["utterance"]
        files = [utterance + layout.extension for utterance in ids]
        _provide(folder / layout.audio_folder.format(subset=subset), partial(_missing_names, files))


def _asvspoof2019_pa(folder: Path) -> None:
    _say(
        "ASVspoof 2019 is the work of the ASVspoof consortium, licensed under ODC-By 1.0: credit its "
        "authors. See https://opendatacommons.org/licenses/by/1-0/"
    )
    _provide(folder / "PA", _missing_from_pa)


def _missing_names(names: Sequence[str], folder: Path) -> tuple[list[str], int]:
    return sorted(set(names) - {path.name for path in folder.iterdir()}), len(names)


def _missing_from_pa(folder: Path) -> tuple[list[str], int]:
    official = OfficialFolder(folder)
    protocols = {subset: f"{ASVSPOOF2019_PA.protocol_name(subset)}.txt" for subset in SUBSETS}
    if official.title != ASVSPOOF2019_PA.title:
        return list(protocols.values()), len(protocols)
    table = official.read(CorpusOptions(), {}).utterances
    missing = [protocols[subset] for subset in sorted(protocols.keys() - set(table["subset"]))]
    listed = defaultdict(list)
    for path in table["path"]:
        parent, _, name = path.rpartition(os.sep)
        listed[parent].append(name)
    for parent, names in listed.items():
        missing += _missing_names(names, Path(parent))[0] if Path(parent).is_dir() else names
    return missing, len(table) + len(protocols)


def _provide(target: Path, missing: Missing) -> None:
    """Make `target` whole, from the archive of the same name."""
    if target.exists():
        _check_whole(target, missing, target, "remove the folder and run this again")
    elif (archive := target.with_name(f"{target.name}.zip")).exists():
        _unpack(archive, target, missing, archive, "remove the archive and run this again")
    else:
        address, fetched = f"{SERVER}/{ARCHIVES[archive.name]}", target.with_name(f"{archive.name}.part")
        cure = f"run this again, or save {address}/content as {archive} yourself and then run it"
        _say(f"Downloading {archive.name} from {address}/content")
        fetch(address, fetched, cure)
        _unpack(fetched, target, missing, f"{address}/content", cure)
        fetched.unlink()
    _say(f"{target}: every listed file is there")


def _unpack(archive: Path, target: Path, missing: Missing, origin: Path | str, cure: str) -> None:
    scratch = target.with_name(f".{target.name}{PARTIAL}")
    remove(scratch)  # a killed run may have left it
    scratch.mkdir()
    try:
        with zipfile.ZipFile(archive) as source:
            for member in tqdm(source.infolist(), desc=f"Unpacking {target.name}", unit="file", disable=None):
                parts = member.filename.split("/")
                if not member.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in parts):
                    source.extract(member, scratch)
        unpacked = scratch
        while len(inner := list(unpacked.iterdir())) == 1 and inner[0].is_dir():  # folders that only wrap
            unpacked = inner[0]
        _check_whole(unpacked, missing, origin, cure)
        unpacked.rename(target)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError(f"{origin} is damaged or not a zip archive; {cure}") from None
    except RuntimeError as error:  # a password, or a compression method that Python lacks
        raise InputError(f"{archive} cannot be unpacked ({error}); unzip it yourself as {target}") from None
    finally:
        remove(scratch)


def _check_whole(folder: Path, missing: Missing, origin: Path | str, cure: str) -> None:
    names, total = missing(folder)
    refuse(names, f"{origin} lacks {len(names):,} of its {total:,} files", cure)


def _say(text: str) -> None:
    print(text, file=sys.stderr)
