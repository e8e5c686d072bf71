"""The one error that users are meant to read."""


class InputError(Exception):
    """Bad data or settings. The message names the cause and what to do, in plain text."""
