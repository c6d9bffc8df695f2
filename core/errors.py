"""Failures that Citewell can explain. Each message says what happened and what to do next."""


class CitewellError(Exception):
    """A failure whose message is fit to show to the operator."""


class SettingsError(CitewellError):
    """A setting is missing, mistyped or out of range."""


class InputError(CitewellError):
    """A question or a file of questions is malformed, or past a stated limit."""


class OutageError(CitewellError):
    """A model, the index or the database is unavailable. Never shown as a refusal."""


class SourceError(CitewellError):
    """A source could not be listed completely, or a document could not be fetched."""


class DeniedError(SourceError):
    """A service says that something is gone or not shared, which is no outage."""


class UnreadableError(CitewellError):
    """One file gave no text. The message names the cause and the cure, but not the file."""
