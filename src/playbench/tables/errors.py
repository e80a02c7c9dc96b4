"""Why a request was refused. Anyone may be shown these messages, so none holds a secret. Bad input is `InputError`."""

from playbench.core.errors import PlaybenchError


class UnknownUserError(PlaybenchError):
    """The caller has not said who they are, or not truly."""


class ForbiddenError(PlaybenchError):
    """The caller may not do that."""


class NotFoundError(PlaybenchError):
    """There is no such table, step or user."""


class ConflictError(PlaybenchError):
    """It cannot be done as things now stand: the move is stale, say, or the table is full."""


class TooOftenError(PlaybenchError):
    """A stated rate or number was exceeded."""


class DiskFullError(PlaybenchError):
    """The database's disk has no room left."""
