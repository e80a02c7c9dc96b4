"""Limits on how often something may be done. Each server process counts for itself."""

import threading
import time
from collections import OrderedDict
from typing import NamedTuple

from playbench.server.errors import TooOftenError
from playbench.web.origin import UNKNOWN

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
