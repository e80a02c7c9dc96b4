"""What a job says about steering its bots, and how a command line spells it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from playbench.bots.basic import SteeredBot
from playbench.core.errors import InputError
from playbench.core.referee import Bot

_SPELLING = re.compile(r"(\d{1,3}):([^=]+)=(.*)", re.DOTALL)


class Steer(NamedTuple):
    entrant: int
    """Which of the job's bots is steered. It moves with the bot if they rotate."""
    decision: str
    option: str
    is_forced: bool
    """If not, it is banned."""

    @classmethod
    def read(cls, text: str, is_forced: bool, players: int) -> "Steer":
        if not (found := _SPELLING.fullmatch(text)) or int(found[1]) >= players:
            raise InputError(
                f"--force and --ban take BOT:DECISION=OPTION, such as 0:risk=hold, not {text!r}. "
                f"BOT counts from 0 to {players - 1}."
            )
        return cls(int(found[1]), found[2], found[3], is_forced)

    def words(self) -> tuple[str, str]:
        return "--force" if self.is_forced else "--ban", f"{self.entrant}:{self.decision}={self.option}"


def steered(bot: Bot, entrant: int, steers: Iterable[Steer]) -> Bot:
    forced: dict[str, list[str]] = {}
    banned: dict[str, list[str]] = {}
    for steer in steers:
        if steer.entrant == entrant:
            (forced if steer.is_forced else banned).setdefault(steer.decision, []).append(steer.option)
    return SteeredBot(bot, forced, banned) if forced or banned else bot
