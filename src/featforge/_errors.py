"""The error that users are meant to read."""


class InputError(ValueError):
    """A table, recipe, setting or selector that can't be used. The message names the cause."""
