"""`replaycm download`."""

from pathlib import Path

from replaycm.corpus.download import download_asvspoof2017


def main(corpus: str, folder: Path) -> None:
    {"asvspoof2017": download_asvspoof2017}[corpus](folder)
