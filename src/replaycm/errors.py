"""The one exception that users are meant to read."""


class InputError(ValueError):
    """Bad input. The message names the file, line or setting and the cure, and is shown with no traceback."""
