"""Limits on how often something may be done. Each server process counts for itself."""

import threading
import time
from collections import Counter, OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from starlette.websockets import WebSocket

from playbench.tables.errors import TooOftenError
from playbench.web.origin import UNKNOWN, stranger

TRY_LATER = 1013
"""The code with which to close a WebSocket."""
_MOST_REMEMBERED = 100_000


class Limit(NamedTuple):
    what: str
    per_minute: int


REQUESTS = Limit("requests", 1200)
LAB_REQUESTS = Limit("requests", 20_000)  # a whole class may share one address
NEW_PLAYERS = Limit("registrations", 1200)
NEW_USERS = Limit("new guests and accounts", 30)
NEW_TABLES = Limit("new tables", 30)
PASSWORDS = Limit("tries of a password", 10)
CHAT = Limit("lines of chat", 30)


class Rates:
    """A minute's allowance may be spent at once, and comes back evenly."""

    def __init__(self) -> None:
        self._recovered_at: OrderedDict[tuple[Limit, object], float] = OrderedDict()
        self._lock = threading.Lock()

    def spend(self, limit: Limit, who: object) -> None:
        """Nothing is counted against None."""
        if who is None:
            return
        with self._lock:
            now = time.monotonic()
            recovered_at = max(now, self._recovered_at.get((limit, who), now)) + 60 / limit.per_minute
            if recovered_at > now + 60.001:
                why = " All visitors share it until the proxy sets X-Forwarded-For." if who == UNKNOWN else ""
                raise TooOftenError(f"Slow down: the limit is {limit.per_minute:,} {limit.what} a minute.{why}")
            self._recovered_at[limit, who] = recovered_at
            self._recovered_at.move_to_end((limit, who))
            if len(self._recovered_at) > _MOST_REMEMBERED:
                self._recovered_at.popitem(last=False)


class Crowd:
    """The WebSockets of one kind that are open, by address. Only the event loop uses it."""

    def __init__(self, most: int) -> None:
        self._most, self._open = most, Counter[str | None]()

    @asynccontextmanager
    async def admitting(self, socket: WebSocket) -> AsyncIterator[bool]:
        """Accept it, unless its address has too many. It counts until the end of the block."""
        address = stranger(socket.scope)
        self._open[address] += 1
        try:
            has_room = address is None or self._open[address] <= self._most
            await (socket.accept() if has_room else socket.close(TRY_LATER))
            yield has_room
        finally:
            self._open -= Counter([address])
