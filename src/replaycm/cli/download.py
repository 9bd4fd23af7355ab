"""`replaycm download`."""

from pathlib import Path

from replaycm.corpus.download import download


def main(corpus: str, folder: Path) -> None:
    download(corpus, folder)
