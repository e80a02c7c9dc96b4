"""The settings of a server's live tables and accounts."""

import time
from collections.abc import Callable
from dataclasses import dataclass

MINUTE, HOUR, DAY = 60, 3600, 86_400


@dataclass(frozen=True)
class Settings:
    """The options of `playbench serve` that concern tables. Durations are in seconds, unless named otherwise."""

    bot_pause: float = 1.5
    bots_for_developers_only: bool = False
    rules_timeout: float = 10
    """How long the rules may take over one call."""
    thinking_timeout: float = 60
    """How long a bot or a coach that looks ahead may take."""
    learning_minutes: float = 0
    """The budget for learning a game that has no bot. With 0, nothing is learned or compiled ahead of need."""
    lease: float = 8
    """How long a table stays claimed by a server that has died."""
    url: str = ""
    """Where players reach the server, for the links in notices."""
    smtp: str = ""
    mail_from: str = "playbench@localhost"
    webhook_hosts: tuple[str, ...] = ()
    now: Callable[[], float] = time.time
