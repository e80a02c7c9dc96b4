"""Restricted play: a bot that is made to take some options, or kept from them, and the deals that are rigged for it."""

import re
from enum import Enum
from typing import Any, Final, NamedTuple

from playbench.bots.selfplay.bot import NetworkBot
from playbench.core.chance import Chance, Word
from playbench.core.errors import InputError
from playbench.core.game import Game
from playbench.core.internals import game_of, referee_of
from playbench.core.player import Player
from playbench.core.referee import Bot
from playbench.core.serialize import label
from playbench.parts.rows import name_of

DEAL_DECISION: Final = "deck.deal"
"""Being dealt a card counts as a decision of this name, which no game is likely to give one of its own."""

LOTS: Final = 1024
"""For each game, a steered bot draws one of so many lots for each of its options."""

_MAX_NAMES_CACHED: Final = 4096
_SYNTAX: Final = re.compile(r"(\d{1,3})(?:x([1-9]\d{0,2}))?:([^=]+)=(.*)", re.DOTALL)


class Steer(NamedTuple):
    """An option that one bot is forced to take, or banned from taking."""

    entrant: int
    """Which of the job's bots is steered. It moves with the bot if they rotate."""
    decision: str
    option: str
    is_forced: bool
    """False if the option is banned."""
    copies: int = 0
    """If given, the bot is free again once it has taken the option so many times."""
    first_lot: int = 0
    end_lot: int = LOTS
    """The steer holds in games whose lot for the option is in this range. With none, the option is only counted."""

    @classmethod
    def parse(cls, text: str, is_forced: bool, players: int) -> "Steer":
        """Parse the argument of `--force` or `--ban`."""
        if not (found := _SYNTAX.fullmatch(text)) or int(found[1]) >= players or (found[2] and not is_forced):
            raise InputError(
                f"--force and --ban take BOT:DECISION=OPTION, such as 0:risk=hold, not {text!r}. "
                f"BOT counts from 0 to {players - 1}. To force only the first two times, write 0x2:risk=hold."
            )
        return cls(int(found[1]), found[3], found[4], is_forced, int(found[2] or 0))

    def arguments(self) -> tuple[str, str]:
        """Return the option and the argument that give this on a command line."""
        bot = f"{self.entrant}x{self.copies}" if self.copies else self.entrant
        return "--force" if self.is_forced else "--ban", f"{bot}:{self.decision}={self.option}"


def card_in(option: Any) -> Any:
    """Return the card that an option is, or that a move such as `("build", card)` is about; None if there is none."""
    if type(option) is tuple:
        for part in option:
            if _is_card(part):
                return part
        return None
    return option if _is_card(option) else None


def _is_card(value: Any) -> bool:
    return not (value is None or type(value) is tuple or isinstance(value, (str, int, float, list, Player, Enum)))


class OptionNames:
    """Names options as a report does: a card by its name, and a move by its card or else by its first words."""

    def __init__(self) -> None:
        self._cache: dict[int, tuple[object, str]] = {}

    def of(self, option: Any) -> str:
        if type(option) is str:
            return option
        if type(option) is tuple:
            card = card_in(option)
            return self._first_words(option) if card is None else self.of(card)
        known = self._cache.get(id(option))
        if known is None:
            if len(self._cache) > _MAX_NAMES_CACHED:
                self._cache.clear()
            name = name_of(option) if isinstance(option, dict) else None
            # Holding the option keeps its id from being reused.
            known = self._cache[id(option)] = option, name if isinstance(name, str) else label(option)
        return known[1]

    def _first_words(self, move: tuple[Any, ...]) -> str:
        words = ""
        for part in move:
            if not isinstance(part, (str, Enum)):
                break
            words = f"{words} {self.of(part)}" if words else self.of(part)
        return words


class _Count:
    """What has become of one option in this game."""

    def __init__(self) -> None:
        self.lot = 0
        self.offers = 0
        self.picks = 0


class _SteeredOption:
    """One option of one decision, and its steers."""

    def __init__(self, count: _Count, is_counted: bool) -> None:
        self.count = count
        self.is_counted = is_counted
        """An option is counted in the first decision that is named with it."""
        self.steers: list[Steer] = []
        self.steer: Steer | None = None
        """The one that holds in this game."""

    def is_wanted(self) -> bool:
        steer = self.steer
        return steer is not None and steer.is_forced and (steer.copies == 0 or self.count.picks < steer.copies)

    def is_banned(self) -> bool:
        return self.steer is not None and not self.steer.is_forced


class SteeredBot(Bot):
    """Takes a forced option whenever one is offered, and a banned one only if there is no other."""

    def __init__(self, inner: Bot, steers: list[Steer]) -> None:
        super().__init__()
        self.label = inner.label
        self.looks_ahead = inner.looks_ahead
        self.recalls_moves = inner.recalls_moves
        self.names = OptionNames()
        self.owed: list[str] = []
        """The forced cards that the bot has not yet been dealt in this game."""
        self.withheld: list[str] = []
        self.inner = inner
        self._goes_by_label = any(steer.option.startswith("(") or ", " in steer.option for steer in steers)
        self._counts: dict[str, _Count] = {}
        self._options: dict[str, dict[str, _SteeredOption]] = {}
        for steer in steers:
            options = self._options.setdefault(steer.decision, {})
            if steer.option not in options:
                is_first = steer.option not in self._counts
                options[steer.option] = _SteeredOption(self._counts.setdefault(steer.option, _Count()), is_first)
            options[steer.option].steers.append(steer)

    def begin(self, key: Word) -> None:
        self.inner.begin(key)  # the key that it would have if it were not steered
        super().begin(~key)
        for count in self._counts.values():
            count.lot, count.offers, count.picks = self.chance._below(LOTS), 0, 0
        self.owed, self.withheld = [], []
        for decision, options in self._options.items():
            for name, option in options.items():
                option.steer = None
                for steer in option.steers:
                    if steer.first_lot <= option.count.lot < steer.end_lot:
                        option.steer = steer
                if decision == DEAL_DECISION and option.steer is not None:
                    (self.owed if option.steer.is_forced else self.withheld).append(name)

    def end(self, game: Game[Any], seat: int) -> None:
        self.inner.end(game, seat)

    def drawn(self) -> list[Steer]:
        """Return the steers that hold in this game."""
        options = [option for options in self._options.values() for option in options.values()]
        return [option.steer for option in options if option.steer is not None]

    def counts(self) -> list[int]:
        """Return a number for each option, in the order of the steers: its lot, offers and picks, as digits."""
        most = LOTS - 1
        return [one.lot + LOTS * (min(one.offers, most) + LOTS * min(one.picks, most)) for one in self._counts.values()]

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        steered = self._options.get(name)
        if steered is None or len(options) == 1:
            return self.inner.choose(me, name, options, about)
        found = [self._find(steered, option) for option in options]
        wanted: list[int] = []
        allowed: list[int] = []
        for at in range(len(found)):
            one = found[at]
            if one is not None and one.is_wanted():
                wanted.append(at)
            if one is None or not one.is_banned():
                allowed.append(at)
            if one is not None and one.is_counted and found.index(one) == at:
                one.count.offers += 1
        pick = choose_among(self.inner, self.chance, me, name, options, about, wanted or allowed)
        taken = found[pick]
        if taken is not None and taken.is_counted:
            taken.count.picks += 1
        return pick

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        return self.inner.choose_within(me, name, ranges, about)

    def positions(self, cards: list[Any], names: list[str], is_among: bool) -> list[int]:
        return [at for at in range(len(cards)) if (self.names.of(cards[at]) in names) == is_among]

    def note_dealt(self, card: Any) -> None:
        dealt = self._options.get(DEAL_DECISION)
        if dealt is not None and (one := dealt.get(self.names.of(card))) is not None:
            one.count.picks += 1

    def _find(self, steered: dict[str, _SteeredOption], option: Any) -> _SteeredOption | None:
        found = steered.get(self.names.of(option))
        return steered.get(label(option)) if found is None and self._goes_by_label else found


def choose_among(
    bot: Bot, chance: Chance, me: Player, name: str, options: list[Any], about: object, among: list[int]
) -> int:
    """Return a bot's pick among some of the options, or among all if none are given.

    If its own answer is not among them, it is asked again. The pick is left to `chance` for a search, which plays on
    the true options, and for a strategy that insists on its answer.
    """
    if len(among) in (0, len(options)):
        return bot.choose(me, name, options, about)
    if isinstance(bot, NetworkBot):  # it takes any list, and must learn only from what it does
        return among[bot.choose(me, name, [options[at] for at in among], about)]
    pick = bot.choose(me, name, options, about)
    if pick in among:
        return pick
    if len(among) > 1 and not bot.looks_ahead:
        try:
            return among[bot.choose(me, name, [options[at] for at in among], about)]
        except Exception:
            pass
    return among[chance._below(len(among))]


def steer_deal(player: Player, cards: list[Any], drawn: int) -> int:
    """Return the position of the unseen card to deal to `player`, in place of the one that was `drawn`."""
    bots = referee_of(game_of(player)).bots
    position = _rigged(bots[player.seat], [bot for bot in bots if isinstance(bot, SteeredBot)], cards, drawn)
    own = bots[player.seat]
    if isinstance(own, SteeredBot):
        own.note_dealt(cards[position])
    return position


def _rigged(own: Bot, steered: list[SteeredBot], cards: list[Any], drawn: int) -> int:
    withheld: list[str] = []
    for bot in steered:
        if bot is own:
            owed = bot.positions(cards, bot.owed, True) if bot.owed else []
            if owed:
                bot.owed.remove(bot.names.of(cards[owed[0]]))
                return owed[0]
            withheld += bot.withheld
        else:
            withheld += [card for card in bot.owed if len(bot.positions(cards, [card], True)) == 1]
    if withheld and steered[0].names.of(cards[drawn]) in withheld:
        return steered[0].chance.pick(steered[0].positions(cards, withheld, False) or [drawn])
    return drawn
