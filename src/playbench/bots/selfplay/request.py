"""What the name `selfplay` asks for: its arguments, and a `BotRequest`, which becomes a learned bot when it is needed.

Nothing here loads numba or learns, so naming or listing the bot costs nothing.
"""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from playbench.core.errors import InputError, nearest

if TYPE_CHECKING:
    from playbench.bots.selfplay.learned import LearnedBot

NAME: Final = "selfplay"
SUFFIX: Final = ".bot"
"""The usual ending of a bot's file."""
DEFAULT_MINUTES = 1.0

_MAX_MINUTES: Final = 10_000
_MAX_NUMBER: Final = 2**63 - 1
_LIBRARY: Final = "playbench.learning.selfplay.library"
"""It is imported by name, since learning plays games, and so lies above the bots."""


@dataclass(frozen=True)
class RulesVersion:
    """What a bot has learned, exactly."""

    game: str
    """The name of the game's class, or of the game that it derives from."""
    fingerprint: str
    """It covers the rules' code, the workbook's cells and the files that the rules read."""
    players: int
    parameters: dict[str, str]


@dataclass(frozen=True)
class SelfPlaySettings:
    """Learns the game by playing against itself, which takes about a minute the first time."""

    file: str = ""
    minutes: float = 0.0
    games: int = 0
    seed: int = 1
    only_if_ready: bool = field(default=False, kw_only=True)
    """Whether nothing is to be learned: the bot is the one that lies beside the rules, if one there fits them."""

    def __post_init__(self) -> None:
        if not 0 <= self.minutes <= _MAX_MINUTES:
            raise InputError(f"The bot {NAME!r} learns for up to {_MAX_MINUTES:,} minutes, not {self.minutes:g}.")
        if self.minutes and self.games:
            raise InputError(f"The bot {NAME!r} learns for some minutes or for some games. Give only one of the two.")
        for name in ("games", "seed"):
            if not 0 <= (value := getattr(self, name)) <= _MAX_NUMBER:
                raise InputError(f"The {name} of the bot {NAME!r} must be from 0 to 2**63 - 1, not {value}.")
        if self.file and not os.path.isfile(self.path):  # noqa: PTH113 (any text)
            others = sorted(str(file) for file in Path(self.file).parent.glob(f"*{SUFFIX}"))
            advice = nearest(self.file, others) if others else "`playbench learn GAME --out FILE` writes one."
            raise InputError(f"There is no bot file {self.file}. {advice}")

    @property
    def path(self) -> Path:
        return Path(os.path.expanduser(self.file))  # noqa: PTH111 (an unknown user is no error)


@dataclass
class BotRequest:
    """Stands in a spec for the `LearnedBot` of one version of the rules. A `Job` binds it to its own."""

    settings: SelfPlaySettings
    rules: object = None
    """A key that is equal for jobs with the same rules."""
    job: Any = field(default=None, compare=False, repr=False)
    origin: BotRequest | None = field(default=None, compare=False, repr=False)
    """The request for the rules that a command began with, if these are others. The bot trains on from that one."""
    cached_at: Path | None = field(default=None, compare=False)
    is_fixed: bool = False
    """Whether it stands for the same bot under any rules. A study decides for itself when that trains on."""
    _learned: LearnedBot | None = field(default=None, compare=False, repr=False)
    _has_looked: bool = field(default=False, compare=False, repr=False)
    _variants: list[BotRequest] = field(default_factory=list, compare=False, repr=False)

    def fixed_to(self, bot: LearnedBot, file: Path | None) -> BotRequest:
        """Return a request that stands for one bot. A replay finds it in the `file`."""
        return BotRequest(self.settings, bot.digest, self.job, None, file, True, bot)

    def for_rules(self, rules: object, job: Any) -> BotRequest:
        """Return the request for the same bot in a job, whose `rules` may be other than this one's."""
        if self.job is None:
            return BotRequest(self.settings, rules, job)
        origin = self.origin or self
        for known in (self, origin, *origin._variants):
            if known.rules == rules:
                return known
        origin._variants.append(BotRequest(self.settings, rules, job, origin))
        return origin._variants[-1]

    def learned(self, run_options: Any = None, reporter: Any = None) -> LearnedBot:
        """Return the bot. Unless it is in its file or in the cache, it is learned now, with these options."""
        if self.job is None:
            raise InputError(f"The bot {NAME!r} cannot play here, since it may first have to learn for a minute.")
        if self._learned is None:
            self._learned, self.cached_at = import_module(_LIBRARY).find_or_learn(self, run_options, reporter)
        return self._learned

    def use_file(self, file: str) -> None:
        """Take the bot from a file as it is, whatever rules it has learned."""
        self._learned = import_module(_LIBRARY).read_bot(SelfPlaySettings(file).path)

    def resolve(self) -> LearnedBot | None:
        """Return the bot. It is None if it is wanted `only_if_ready`, and none is."""
        if not self.settings.only_if_ready:
            return self.learned()
        if self.job is not None and not self._has_looked:
            if files := bots_beside(self.job.source.file):
                self._learned = import_module(_LIBRARY).find_ready(self.job, files)
            self._has_looked = True
        return self._learned

    @property
    def digest(self) -> str:
        bot = self.resolve()
        return "" if bot is None else bot.digest


def bots_beside(rules: Path | None) -> list[Path]:
    """Return the bots that go with a rules file: for `duel.py`, `duel.bot` and any such as `duel-3.bot`."""
    if rules is None:
        return []
    return sorted(file for file in rules.parent.glob(f"*{SUFFIX}") if f"{file.stem}-".startswith(f"{rules.stem}-"))
