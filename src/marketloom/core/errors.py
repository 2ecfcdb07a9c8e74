"""Errors that the user can act on. The command line prints each as one line."""


class MarketloomError(Exception):
    """The base of every error raised on purpose."""


class DataError(MarketloomError, ValueError):
    """The data cannot be read, or does not suit the job."""


class SettingError(MarketloomError, ValueError):
    """A setting or argument is unknown, out of range or past a stated limit."""


class ModelError(MarketloomError):
    """A model cannot be opened, fitted or run."""


class OutputError(MarketloomError):
    """An output cannot be written without losing something."""
