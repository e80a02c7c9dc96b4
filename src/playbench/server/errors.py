"""The errors with which a request is refused.

Anyone may be shown their messages, so none holds a secret. Bad input is an `InputError`.
"""

from playbench.core.errors import PlaybenchError


class UnknownUserError(PlaybenchError):
    """The caller is not signed in, or their credentials are wrong."""


class ForbiddenError(PlaybenchError):
    """The caller may not do that."""


class NotFoundError(PlaybenchError):
    """There is no such table, step or user."""


class ConflictError(PlaybenchError):
    """The request conflicts with the current state: the move is stale, say, or the table is full."""


class TooOftenError(PlaybenchError):
    """A stated rate or number was exceeded."""


class StoppingError(PlaybenchError):
    """The server is shutting down, through no fault of the rules."""


class EngineError(PlaybenchError):
    """A table's rules threw, overran their time or returned junk. The details may hold secrets, and are for the log."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details or message


class DiskFullError(PlaybenchError):
    """The database's disk has no room left."""
