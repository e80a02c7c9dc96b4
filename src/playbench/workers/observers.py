"""Taking notes on games as they are played: lines for `replay` and `--log`, and measurements for the report."""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from types import FrameType
from typing import Any, ClassVar, NamedTuple

from playbench.bots.selfplay.items import public_fields
from playbench.bots.steering import DEAL_DECISION, OptionNames, SteeredBot, card_in
from playbench.core.chance import Chance, mix
from playbench.core.decisions import Event, Move
from playbench.core.errors import nearest
from playbench.core.factory import GameFactory
from playbench.core.game import Game
from playbench.core.internals import decisions_asked, game_of, holder_of, parts_of, referee_of, seated
from playbench.core.options import Framing
from playbench.core.player import Player
from playbench.core.referee import Listener, Question, Referee, SeriesOffer, options_for
from playbench.core.serialize import ORACLE, label
from playbench.core.series import PickSeries
from playbench.core.text import describe, describe_outcome, player_values
from playbench.core.view import all_attributes, picture_of, position, text_of
from playbench.parts.hand import Hand
from playbench.parts.personal_deck import PersonalDeck

ALL = "all"
PICTURES = " pictures"
"""Lines that are whole SVG documents, as seat 0 sees the table. `ALL` does not include them."""
CATEGORIES = ("system", "rounds", "decisions", "events", "changes", "statistics", "notice", "errors", "game")
"""The built-in categories. A game adds its own by naming them in `self.log`."""

NOBODY_LEADS = -1
MAX_ROUNDS_FOLLOWED = 400

_OPENING_PICKS = 4
_LINES_A_LIBRARY_CALL = 20
_LINES_PER_HEARTBEAT = 50_000


@dataclass(frozen=True)
class LogLine:
    """A line of a game's log, with the time at which it was written."""

    category: str
    text: str
    time: float


class Narrator(Listener):
    """Sees everything, and writes a line for whatever falls in its categories."""

    def __init__(self, factory: GameFactory, categories: frozenset[str]) -> None:
        self.lines: list[LogLine] = []
        self.categories_met: set[str] = set()
        self._factory = factory
        self._categories = categories
        self._game: Game[Any] | None = None
        self._state: dict[tuple[str, str], str] = {}
        self._picture = ""
        self._offered: defaultdict[str, set[str]] = defaultdict(set)

    def write(self, category: str, text: str) -> None:
        self.categories_met.add(category)
        if self._wants(category):
            self.lines.append(LogLine(category, text, time.time()))

    def on_start(self, game: Game[Any]) -> None:
        self.write("system", "The game begins.")
        self._game = game

    def on_end(self, game: Game[Any]) -> None:
        self._write_changes()
        self._write_idle_steers(game)
        scores = ", ".join(f"{player.name} has {label(player.score)}" for player in seated(game))
        self.write("system", f"{describe_outcome(game)} Scores: {scores}.")
        figures = {"rounds": game.round, "decisions": decisions_asked(game), "ending": game.ending()} | game.stats()
        self.write("statistics", ", ".join(f"{name}: {label(v)}" for name, v in figures.items() if v != ""))

    def on_round(self, game: Game[Any]) -> None:
        self._write_changes()
        self.write("rounds", f"Round {game.round}")

    def on_questions(self, game: Game[Any], questions: list[Question]) -> None:
        self._write_changes()
        bots = referee_of(game).bots
        for question in questions:
            if isinstance(bot := bots[question.player.seat], SteeredBot):
                names = map(bot.names.of, question.options)
                self._offered[question.decision.name].update(question.decision.labels, names)

    def on_event(self, event: Event) -> None:
        seen = event.seen_from(ORACLE)
        assert seen is not None
        self.write("decisions" if isinstance(event, Move) else "events", seen["text"])

    def on_log(self, words: tuple[object, ...], category: str) -> None:
        self.write(category, " ".join(map(label, words)))

    def _wants(self, category: str) -> bool:
        return category in self._categories or ALL in self._categories

    def _write_idle_steers(self, game: Game[Any]) -> None:
        for bot in (bot for bot in referee_of(game).bots if isinstance(bot, SteeredBot)):
            for card in bot.owed:
                self.write("notice", f"No card called {card!r} could be dealt to the steered bot.")
            for _, decision, option, *_ in bot.drawn():
                offered = self._offered.get(decision, set())
                if option not in offered and decision != DEAL_DECISION:
                    advice = nearest(option, sorted(offered)) if offered else nearest(decision, sorted(self._offered))
                    self.write("notice", f"The steered bot was never offered {option!r} in {decision!r}. {advice}")

    def _write_changes(self) -> None:
        """Write the values that have changed. The game's `as_text`, if it has one, stands in for the table's."""
        if self._game is None or not self._wants("changes"):
            return
        if PICTURES in self._categories and (drawn := picture_of(self._game, 0)) is not None:
            self.write(PICTURES, drawn.svg())
        seen = position(self._factory, self._game, ORACLE)
        picture = text_of(self._game, 0)
        if picture and picture != self._picture:
            self.write("changes", picture)
        holders = {"Table": {} if picture else seen["table"]}
        holders |= {f"Seat {player['seat']}": player_values(player) for player in seen["players"]}
        state = {(holder, name): describe(v) for holder, values in holders.items() for name, v in values.items()}
        changed = [key for key in state if state[key] != self._state.get(key)]
        for holder, keys in groupby(changed, key=lambda key: key[0]):
            self.write("changes", f"{holder}: {', '.join(f'{key[1]} = {state[key]}' for key in keys)}")
        self._state, self._picture = state, picture


# Measurements for the report


class OptionCounts(NamedTuple):
    """The options that were offered and taken in one game."""

    choices: list[int]
    """For each seat, its decisions that had more than one answer."""
    options: list[tuple[int, str, str, int, int]]
    """Seat, decision, option, the times that it was one of several, and the times that it was then taken."""
    from_hand: list[tuple[str, str, int]]
    """Decision, option, and the times that it was a card in a hand that had lately been filled only by dealing."""
    cards: dict[str, dict[str, Any]]
    """The numbers and texts of each card that the observer had not met in an earlier game."""
    openings: list[tuple[int, str, list[str]]]
    """Seat, decision, and its first picks there."""


class LeaderHistory(NamedTuple):
    """Who led in one game."""

    leaders: list[int]
    """Who led after each round: a seat, the first of a team's, or `NOBODY_LEADS`."""
    sides: int


class Effort(NamedTuple):
    """What one game costs in plain Python."""

    lines: int
    seconds: float


class Observer(Referee):
    """A referee that takes a note of each game for a study."""

    runs_natively: ClassVar[bool] = False

    def __init__(self, factory: GameFactory) -> None:
        super().__init__(factory.game_class, [])
        self.factory = factory
        self.notes: list[Any] = []
        """A note for each game, failed or not."""


class EffortObserver(Observer):
    """Notes each game's `Effort`. It warms up on another game, times this one, and replays it to count lines."""

    def play(self, game: Game[Any]) -> None:
        for key in (mix(game.chance._key), game.chance._key):
            began = time.process_time()
            with suppress(Exception):
                super().play(self.factory.new_game(Chance(key), self))
            self.heartbeat[0] += 1
        seconds = time.process_time() - began
        self._lines = self._heartbeat_at = 0
        previous = sys.gettrace()
        sys.settrace(self._count)
        try:
            super().play(game)
        finally:
            sys.settrace(previous)
            self.notes.append(Effort(self._lines, seconds))

    def _count(self, frame: FrameType, event: str, detail: object) -> Any:
        """Count lines, as a trace function. A call into Python's library has a flat cost, as its code varies."""
        if _is_standard_library(frame):
            self._lines += 0 if _is_standard_library(frame.f_back or frame) else _LINES_A_LIBRARY_CALL
            return None
        self._lines += 1
        if self._lines > self._heartbeat_at:  # counting is slow, but the game has been seen to end
            self._heartbeat_at = self._lines + _LINES_PER_HEARTBEAT
            self.heartbeat[0] += 1
        return self._count


class OptionObserver(Observer):
    """Notes which options were offered and taken."""

    def __init__(self, factory: GameFactory) -> None:
        super().__init__(factory)
        self.dealer = self._note_deal
        self._names = OptionNames()
        self._described: set[str] = set()

    def play(self, game: Game[Any]) -> None:
        self._choices = [0] * self.factory.players
        self._offered: Counter[tuple[int, str, str]] = Counter()
        self._taken: Counter[tuple[int, str, str]] = Counter()
        self._from_hand: Counter[tuple[str, str]] = Counter()
        self._kept: dict[int, Counter[str]] = {}
        """By seat: the cards that it held at its last choice, and those that it has been dealt since."""
        self._cards: dict[str, dict[str, Any]] = {}
        self._openings: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        try:
            super().play(game)
        finally:
            options = [(*key, times, self._taken[key]) for key, times in self._offered.items()]
            from_hand = [(*key, times) for key, times in self._from_hand.items()]
            openings = [(*key, picks[:_OPENING_PICKS]) for key, picks in self._openings.items()]
            self.notes.append(OptionCounts(self._choices, options, from_hand, self._cards, openings))

    def choose(
        self, player: Player, name: str, options: list[Any], about: object, secret: bool, framing: Framing | None
    ) -> int:
        pick = super().choose(player, name, options, about, secret, framing)
        self._note_choice(player, name, options, [options[pick]])
        return pick

    def choose_within(
        self, player: Player, name: str, ranges: Any, about: object, secret: bool, framing: Framing | None
    ) -> dict[str, float]:
        self._choices[player.seat] += 1
        return super().choose_within(player, name, ranges, about, secret, framing)

    def choose_together(
        self, players: list[Player], name: str, offer: Any, about: object, secret: bool, framing: Framing | None
    ) -> list[Any]:
        offers = {player: options_for(player, offer) for player in players}
        chosen = super().choose_together(players, name, offers.__getitem__, about, secret, framing)
        for player, choice in zip(players, chosen, strict=True):
            self._note_choice(player, name, offers[player], [choice])
        return chosen

    def choose_several(
        self, players: list[Player], name: str, offer: SeriesOffer, about: object, secret: bool, framing: Framing | None
    ) -> list[PickSeries]:
        finished = super().choose_several(players, name, offer, about, secret, framing)
        for player, series in zip(players, finished, strict=True):
            options = series.restarted().options
            if series.is_ordered:  # every item is taken, so none can be judged by that
                self._choices[player.seat] += len(options) > 1
            else:
                self._note_choice(player, name, options, series.picked)
        return finished

    def _note_choice(self, player: Player, name: str, options: list[Any], chosen: list[Any]) -> None:
        """Count a choice. To decline is an alternative to the options, but is not one to be judged."""
        if len(options) > 1:
            self._choices[player.seat] += 1
            names = dict.fromkeys(map(self._name, options))
            if len(names) > 1:
                taken = [one for one in map(self._name, chosen) if one]
                self._offered.update((player.seat, name, one) for one in names if one)
                self._taken.update({(player.seat, name, one) for one in taken})
                self._from_hand.update((name, card) for card in self._own_cards(player) if card in names)
                self._openings[player.seat, name] += taken

    def _name(self, option: Any) -> str:
        """Return the name under which an option is counted. Declining, a player or a pair of numbers has none."""
        if (card := card_in(option)) is None:
            return "" if option is None or isinstance(option, Player) else self._names.of(option)
        name = self._names.of(card)
        if name not in self._described:
            self._described.add(name)
            self._cards[name] = _fields_of(card)
        return name

    def _own_cards(self, player: Player) -> Iterable[str]:
        """Return the player's cards; or none if some were passed to it since its last choice, as in a draft."""
        hands = (part for part in parts_of(game_of(player)) if holder_of(part) is player and isinstance(part, Hand))
        held = Counter(self._names.of(card) for hand in hands for card in hand)
        if _has_personal_deck(player):
            return held
        if player.seat not in self._kept:
            return ()
        before, self._kept[player.seat] = self._kept[player.seat], held
        return held if held <= before else ()

    def _note_deal(self, player: Player, cards: list[Any], default: int) -> int:
        if not _has_personal_deck(player):
            self._kept.setdefault(player.seat, Counter())[self._names.of(cards[default])] += 1
            if len(cards) > 1 and (card := self._name(cards[default])):
                self._offered[player.seat, DEAL_DECISION, card] += 1
                self._taken[player.seat, DEAL_DECISION, card] += 1
        return default


def _has_personal_deck(player: Player) -> bool:
    return any(isinstance(value, PersonalDeck) for value in all_attributes(player).values())


def _fields_of(card: Any) -> dict[str, Any]:
    """Return a card's texts and numbers. A field of several amounts, as a price may be, gives their sum."""
    found: dict[str, Any] = {}
    for name, value in public_fields(card):
        if isinstance(value, dict | tuple | list):
            entries = value.items() if isinstance(value, dict) else value
            amounts = [entry[-1] if isinstance(entry, tuple) and entry else entry for entry in entries]
            found[name] = sum(amount if isinstance(amount, int | float) else 1 for amount in amounts)
        elif value is not None:
            found[name] = value if type(value) in (int, float) else "" if value is False else label(value)
    return found


class SteerObserver(Observer):
    """Notes the `counts` of each steered bot, by seat."""

    runs_natively: ClassVar[bool] = True

    def play(self, game: Game[Any]) -> None:
        try:
            super().play(game)
        finally:
            self.notes.append([bot.counts() if isinstance(bot, SteeredBot) else [] for bot in self.bots])


class LeaderObserver(Observer):
    """Notes who led after each round."""

    runs_natively: ClassVar[bool] = True

    def __init__(self, factory: GameFactory) -> None:
        super().__init__(factory)
        self._copy_referee = Referee(factory.game_class, [])
        self._scores_at_the_end = scores_at_the_end(factory.game_class)
        self._leaders: list[int] = []

    def play(self, game: Game[Any]) -> None:
        self._leaders = []
        try:
            super().play(game)
            self._leaders.append(_leader(game))
        finally:
            self.notes.append(
                LeaderHistory(self._leaders if game.round <= MAX_ROUNDS_FOLLOWED else [], len(_sides(game)))
            )

    def begin_round(self, game: Game[Any]) -> None:
        if 1 < game.round <= MAX_ROUNDS_FOLLOWED:
            self._leaders.append(_leader(self._as_if_ended(game)))

    def _as_if_ended(self, game: Game[Any]) -> Game[Any]:
        """Return the game as if it ended now, where points are counted at the end."""
        if self._scores_at_the_end:
            with suppress(Exception):  # finish() may count on the game being over
                ended = self.factory.snapshots.copy(game, self._copy_referee)
                ended.finish()
                return ended
        return game


def _is_standard_library(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").partition(".")[0] in sys.stdlib_module_names


def scores_at_the_end(game_class: type[Game[Any]]) -> bool:
    return game_class.evaluate is Game.evaluate and game_class.finish is not Game.finish


def _sides(game: Game[Any]) -> list[int]:
    """Return the first seat of each team or lone player."""
    firsts = {player if player.team is None else player.team: player.seat for player in reversed(seated(game))}
    return list(firsts.values())


def _leader(game: Game[Any]) -> int:
    standings = {seat: game.evaluate(seat) for seat in _sides(game) if seated(game)[seat] in game.players}
    best = max(standings.values(), default=0)
    leaders = [seat for seat, standing in standings.items() if standing == best]
    return leaders[0] if len(leaders) == 1 else NOBODY_LEADS


OBSERVERS: dict[str, type[Observer]] = {
    "effort": EffortObserver,
    "options": OptionObserver,
    "steers": SteerObserver,
    "chases": LeaderObserver,
}
