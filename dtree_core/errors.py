"""The errors that the engine raises on purpose."""


class DataError(ValueError):
    """Input that cannot be used. The message names the column or line, the cause and the remedy."""


class Cancelled(Exception):
    """The work was stopped through its `Monitor`."""
