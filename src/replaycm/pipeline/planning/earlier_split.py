"""Where an earlier run put each utterance, so that a drawn split leaves them there as the corpus grows."""

import json
from collections import UserDict
from functools import cached_property

from replaycm.corpus.options import Split
from replaycm.corpus.utterances import Corpus
from replaycm.pipeline.keys.code_identity import key_of
from replaycm.pipeline.paths import SPLITS
from replaycm.support.atomic import write_if_different
from replaycm.support.errors import InputError
from replaycm.support.serialising import to_json


class EarlierSplit(UserDict[str, str]):
    """Subsets by utterance, shared by all experiments with this corpus and these `split` settings.

    It is no rule's output, so that it outlasts failed jobs and changes of the other settings.
    """

    def __init__(self, source: str, split: Split) -> None:
        self._path = SPLITS / f"{key_of(to_json([source, split]))}.json"
        self._was_needed = False  # most corpora name their own subsets

    @cached_property
    def data(self) -> dict[str, str]:  # type: ignore[override]
        self._was_needed = True
        try:
            return dict(json.loads(self._path.read_bytes()))
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError):
            raise InputError(f"{self._path} is damaged. Delete it, and the split is drawn anew.") from None

    def remember(self, corpus: Corpus) -> None:
        if self._was_needed:
            subsets = corpus.utterances.set_index("utterance")["subset"].to_dict()
            write_if_different(self._path, json.dumps(subsets, indent=0).encode())
