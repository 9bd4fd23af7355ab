"""The setting `select`: the system that the user names, in place of dev's choice."""

from collections.abc import Collection
from difflib import get_close_matches

from replaycm.fusion.systems import COMBINED_KINDS, is_system_of, kinds_for, split_name, system_name
from replaycm.support.errors import InputError


def named_system(text: str, streams: Collection[str]) -> str:
    """The system's name as results have it. The user may give its streams in any order and any case."""
    spelling = {stream.lower(): stream for stream in streams}
    kind, parts = split_name("".join(text.lower().split()))
    name = system_name(kind, (spelling.get(part, part) for part in parts))
    if not is_system_of(name, streams):
        raise InputError(
            f"select: there is no system {text!r}. Did you mean {_nearest(text, streams)}? Give raw- or "
            "cohort- and one stream, or dlfs-, mean- or logistic- and several, joined by +; or null, to let "
            f"dev choose. The streams are {', '.join(streams)}."
        )
    return name


def _nearest(text: str, streams: Collection[str]) -> str:
    """A system that does exist. The text may lack its kind or its streams."""
    spelling, words = {stream.lower(): stream for stream in streams}, text.lower().replace(",", "+")
    kind, parts = split_name(words)
    if words.split("+")[0] in spelling or ("-" not in words and words not in COMBINED_KINDS):
        parts = words.split("+")
    meant = {spelling[close] for part in parts for close in get_close_matches(part, spelling, n=1)} or streams
    kinds = kinds_for(meant)
    usual = "logistic" if len(meant) > 1 else "raw"
    return system_name(next(iter(get_close_matches(kind, kinds, n=1)), usual), meant)
