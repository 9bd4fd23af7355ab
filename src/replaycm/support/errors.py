"""The one exception that users are meant to read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

OFFENDERS_SHOWN = 20


class InputError(ValueError):
    """Bad input. The message names the file, line or setting and the cure, and is shown with no traceback."""

    offenders: Sequence[str] = ()  # all of them, where the message lists some


def refuse(offenders: Sequence[str], problem: str, cure: str) -> None:
    """Raise one error for all the offenders, if there are any."""
    if offenders:
        shown = list(offenders[:OFFENDERS_SHOWN])
        if len(offenders) > len(shown):
            shown.append(f"and {len(offenders) - len(shown):,} more")
        error = InputError("\n  ".join([f"{problem}; {cure}:", *shown]))
        error.offenders = offenders
        raise error


@contextmanager
def errors_in(place: str, *, joint: str = ": ") -> Iterator[None]:
    """Put the place, unless it is empty, before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        if place:
            error.args = (f"{place}{joint}{error}",)
        raise
