"""Simple bots: those that play at random, and wrappers that add mistakes or force and ban options."""

from typing import Any, Final

from playbench.core.chance import Word
from playbench.core.internals import game_of, referee_of
from playbench.core.player import Player
from playbench.core.referee import Bot
from playbench.core.serialize import label

DEAL_DECISION: Final = "deck.deal"
"""Being dealt a card counts as a decision of this name, which no game is likely to give one of its own."""

_MAX_LABELS_CACHED: Final = 4096


class UniformBot(Bot):
    """Picks any option, or any point within the ranges, each as likely as another."""

    def __init__(self) -> None:
        super().__init__()
        self.looks_at_game = False
        self._option_count = 0

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        self._option_count = len(options)
        return self.chance._below(len(options))

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        self._option_count = 0
        return {axis: self.chance.uniform(low, high) for axis, (low, high) in ranges.items()}

    def explain(self) -> tuple[float | None, str]:
        return 1 / self._option_count if self._option_count else None, "It was picked at random."


class WeightedBot(UniformBot):
    """Gives each option a random value, and takes the highest."""

    def __init__(self) -> None:
        super().__init__()
        self._highest = 0.0

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        values = [self.chance.random() for _ in options]
        self._option_count, self._highest = len(options), max(values)
        return values.index(self._highest)

    def explain(self) -> tuple[float | None, str]:
        confidence, reason = super().explain()
        return confidence, f"It drew the highest random value, {self._highest:.2f}." if self._option_count else reason


class FallibleBot(Bot):
    """Wraps a bot, and with probability `error` takes one of the options that it did not choose.

    With a `halftime`, the probability halves every so many of its decisions in a game, so it seems to learn.
    """

    def __init__(self, inner: Bot, error: float, halftime: float) -> None:
        super().__init__()
        self.looks_at_game = inner.looks_at_game
        self.looks_ahead = inner.looks_ahead
        self.recalls_moves = inner.recalls_moves
        self._inner = inner
        self._initial_error = error
        self._halftime = halftime
        self._decisions = 0
        self._error = error
        self._slipped = False

    def begin(self, key: Word) -> None:
        super().begin(key)
        self._inner.begin(self.chance._word())
        self._decisions = 0

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        pick = self._inner.choose(me, name, options, about)
        if len(options) > 1 and self._draw_mistake():
            return (pick + 1 + self.chance._below(len(options) - 1)) % len(options)
        return pick

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        if self._draw_mistake():
            return {axis: self.chance.uniform(low, high) for axis, (low, high) in ranges.items()}
        return self._inner.choose_within(me, name, ranges, about)

    def explain(self) -> tuple[float | None, str]:
        if self._slipped:
            return None, "It is a guess."
        confidence, reason = self._inner.explain()
        return None if confidence is None else confidence * (1 - self._error), reason

    def unused_answers(self) -> dict[str, list[str]]:
        return self._inner.unused_answers()

    def _draw_mistake(self) -> bool:
        self._error = self._initial_error * 0.5 ** (self._decisions / self._halftime)
        self._decisions += 1
        self._slipped = self.chance.happens(self._error)
        return self._slipped


class LabelCache:
    """A cache of `label`, for the cards that are offered again and again."""

    def __init__(self) -> None:
        self._cache: dict[int, tuple[object, str]] = {}

    def of(self, option: object) -> str:
        if type(option) is str:
            return option
        known = self._cache.get(id(option))
        if known is None:
            if len(self._cache) > _MAX_LABELS_CACHED:
                self._cache.clear()
            known = self._cache[id(option)] = (
                option,
                label(option),
            )  # holding the option keeps its id from being reused
        return known[1]


class SteeredBot(Bot):
    """Takes a `forced` option whenever one is offered, and a `banned` one only if there is no other.

    Both are labels, by the name of the decision.
    """

    def __init__(self, inner: Bot, forced: dict[str, list[str]], banned: dict[str, list[str]]) -> None:
        super().__init__()
        self.label = inner.label
        self.looks_ahead = inner.looks_ahead
        self.recalls_moves = inner.recalls_moves
        self.forced = forced
        self.banned = banned
        self.labels = LabelCache()
        self.owed: list[str] = []
        """The forced cards that the bot has not yet been dealt in this game."""
        self._inner = inner

    def begin(self, key: Word) -> None:
        self._inner.begin(key)  # the key that it would have if it were not steered
        super().begin(~key)
        self.owed = self.forced[DEAL_DECISION].copy() if DEAL_DECISION in self.forced else []

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        pick = self._inner.choose(me, name, options, about)  # asked in any case, to keep its generator in step
        if name in self.forced and self.labels.of(options[pick]) not in self.forced[name]:
            wanted = self.positions(options, self.forced[name], True)
            if wanted:
                return self.chance.pick(wanted)
        if name in self.banned and self.labels.of(options[pick]) in self.banned[name]:
            allowed = self.positions(options, self.banned[name], False)
            if allowed:
                return allowed[self._second_choice(me, name, [options[at] for at in allowed], about)]
        return pick

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        return self._inner.choose_within(me, name, ranges, about)

    def positions(self, options: list[Any], labels: list[str], is_among: bool) -> list[int]:
        return [at for at in range(len(options)) if (self.labels.of(options[at]) in labels) == is_among]

    def _second_choice(self, me: Player, name: str, allowed: list[Any], about: object) -> int:
        """Return a pick among the `allowed` options.

        It is random for a search, which plays on the true options, and for a strategy that insists on its answer.
        """
        if not self.looks_ahead:
            try:
                return self._inner.choose(me, name, allowed, about)
            except Exception:
                pass
        return self.chance._below(len(allowed))


def steer_deal(player: Player, cards: list[Any], drawn: int) -> int:
    """Return the position of the unseen card to deal to `player`, in place of the one that was `drawn`."""
    bots = referee_of(game_of(player)).bots
    steered = [bot for bot in bots if isinstance(bot, SteeredBot)]
    withheld: list[str] = []
    for bot in steered:
        if bot is bots[player.seat]:
            owed = bot.positions(cards, bot.owed, True) if bot.owed else []
            if owed:
                bot.owed.remove(bot.labels.of(cards[owed[0]]))
                return owed[0]
            withheld += bot.banned.get(DEAL_DECISION, [])
        else:
            withheld += [card for card in bot.owed if len(bot.positions(cards, [card], True)) == 1]
    if withheld and steered[0].labels.of(cards[drawn]) in withheld:
        return steered[0].chance.pick(steered[0].positions(cards, withheld, False) or [drawn])
    return drawn
