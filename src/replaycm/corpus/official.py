"""Tell which official corpus a folder holds, if any, and read it."""

from collections.abc import Mapping
from pathlib import Path

from replaycm.corpus import asvspoof2021, remasc
from replaycm.corpus.asvspoof import find_protocols, read_asvspoof
from replaycm.corpus.contents import Contents
from replaycm.corpus.layouts import ASVSPOOF2021_PA, LAYOUTS
from replaycm.corpus.options import CorpusOptions
from replaycm.corpus.utterances import Corpus
from replaycm.support.errors import refuse

_LAYOUTS = {layout.title: layout for layout in LAYOUTS}


class OfficialFolder:
    """`title` is empty if the folder holds no official corpus."""

    def __init__(self, folder: Path, *, for_testing: bool = False) -> None:
        self._contents, self._for_testing = Contents(folder), for_testing
        found = self._corpora()
        trainable = [title for title in found if title == remasc.TITLE or _LAYOUTS[title].trainable]
        if trainable and not for_testing:  # 2021 PA and real PA are often kept beside 2019 PA
            found = {title: found[title] for title in trainable}
        if len(found) > 1:
            refuse(
                [f"{title}: {path.parent}" for title, path in found.items()],
                f"{self._contents.folder} holds more than one corpus, so it is ambiguous",
                "give the folder of one",
            )
        self.title, self.file = next(iter(found.items()), ("", folder))

    def _corpora(self) -> dict[str, Path]:
        """A protocol or key of each corpus that is there."""
        found = {
            title: min(find_protocols(self._contents, layout).values(), default=None)
            for title, layout in _LAYOUTS.items()
            if layout is not ASVSPOOF2021_PA
        }
        found[ASVSPOOF2021_PA.title] = asvspoof2021.find_trials(self._contents)
        found[remasc.TITLE] = min(remasc.find_keys(self._contents).values(), default=None)
        return {title: path for title, path in found.items() if path}

    def read(self, options: CorpusOptions, earlier: Mapping[str, str], *, add_dev: bool = True) -> Corpus:
        if self.title == remasc.TITLE:
            split = options.split if add_dev else None
            return remasc.read_remasc(self._contents, split, earlier, for_testing=self._for_testing)
        if self.title == ASVSPOOF2021_PA.title:
            return asvspoof2021.read_asvspoof2021(self._contents, self.file, options.phase)
        return read_asvspoof(self._contents, _LAYOUTS[self.title], for_testing=self._for_testing)
