"""The cards and options that some observed games offered, and the one decision in which each is judged."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from playbench.balance.evidence import quote
from playbench.bots.steering import DEAL_DECISION
from playbench.loader.job import Job
from playbench.workers.observers import OptionCounts

_MIN_SHARE_FROM_HAND = 0.7
_MIN_OFFERS = 100
_MAX_OPTIONS = 200

_DECLINING = {"pass", "done", "stop", "skip", "wait", "none", "nothing", "decline", "no", "end", "end turn"}
_POSITION = re.compile(r"[\W\d_]*|[A-Za-z]\d{1,2}")
"""A number, or a square such as "e4"."""
_KIND_FIELDS = ("kind", "type", "category", "class", "tier", "family")
_COST_FIELD = re.compile(r"(^|_)(costs?|price)($|_)")
_COUNT_FIELD = re.compile(r"(^|_)(count|copies|quantity|qty|pile|stock|supply|start|starting|id)($|_)")
_PLAYING_CARD_FIELDS = {"suit", "rank", "value", "name"}


@dataclass(frozen=True, order=True)
class Option:
    """A card or another option, with the decision in which players come by it."""

    decision: str
    name: str
    fields: Mapping[str, Any] | None = field(default=None, compare=False)
    """A card's numbers and texts. A mere word has None."""
    other_decisions: tuple[str, ...] = field(default=(), compare=False)
    """Where else a player can come by the card."""

    def __str__(self) -> str:
        return quote(self.name)

    @property
    def in_full(self) -> str:
        """The name and the decision, for a sentence."""
        return f"{self}, {self.where},"

    @property
    def where(self) -> str:
        return "as dealt" if self.is_dealt else f"in the decision {quote(self.decision)}"

    @property
    def is_dealt(self) -> bool:
        return self.decision == DEAL_DECISION

    @property
    def is_card(self) -> bool:
        return self.fields is not None

    @property
    def kind(self) -> str:
        fields = self.fields or {}
        return next((str(fields[name]) for name in _KIND_FIELDS if fields.get(name, "") != ""), "")

    @property
    def cost(self) -> float | None:
        costs = [value for name, value in self.numbers.items() if is_cost(name)]
        return sum(costs) if costs else None

    @property
    def numbers(self) -> dict[str, float]:
        """The card's numbers, apart from those that say how many of it there are."""
        fields = (self.fields or {}).items()
        return {name: x for name, x in fields if type(x) in (int, float) and not _COUNT_FIELD.search(name)}

    def as_in(self, job: Job) -> "Option":
        """Return the card with the numbers that its row has in another version of the game."""
        if self.fields is None or (row := job.row_of(self.name)) is None:
            return self
        numbers = {column: cell.value for column, cell in row.numbers.items() if column in self.fields}
        return replace(self, fields={**self.fields, **numbers})


def is_cost(column: str) -> bool:
    return bool(_COST_FIELD.search(column))


def is_declining(word: str) -> bool:
    return word.casefold().replace("_", " ") in _DECLINING


class Catalogue:
    """What was on offer in the observed games, and what was taken."""

    def __init__(self, job: Job, games: Iterable[OptionCounts], factions: str = "") -> None:
        """Count the options. Those of the decision `factions` are left to a question of their own."""
        self.offers: Counter[tuple[str, str]] = Counter()
        """By decision and name, like the other counts."""
        self.picks: Counter[tuple[str, str]] = Counter()
        self._seats_offered: Counter[tuple[str, str]] = Counter()
        self._seats = 0
        from_hand: Counter[str] = Counter()
        cards: dict[str, Mapping[str, Any]] = {}
        for counts in games:
            self._seats += len(counts.choices)
            cards |= counts.cards
            for decision, _, times in counts.from_hand:
                from_hand[decision] += times
            for _, decision, name, offered, taken in counts.options:
                self._seats_offered[decision, name] += 1
                self.offers[decision, name] += offered
                self.picks[decision, name] += taken
        self.decisions = sorted({decision for decision, _ in self.offers})
        self.from_hand = [name for name in self.decisions if self._is_from_hand(name, from_hand[name], cards)]
        """The decisions about cards that a player already holds. Such a card is judged where it was got."""
        found = (self._option(name, where, cards, job) for name, where in self._places(job, factions).items())
        self.options = sorted(filter(_can_be_judged, found), key=lambda one: (-self.reach(one), one))[:_MAX_OPTIONS]
        """Those that can be judged, the most widely offered first."""

    def reach(self, option: Option) -> float:
        """Return the share of the players who are offered an option in a game."""
        return self._seats_offered[option.decision, option.name] / self._seats

    def habit(self, option: Option) -> tuple[float, float] | None:
        """Return the share of an option's offers that were taken, and its picks a game; None if it was too rare."""
        key = option.decision, option.name
        if self.offers[key] < _MIN_OFFERS:
            return None
        return self.picks[key] / self.offers[key], self.picks[key] / self._seats_offered[key]

    def _is_from_hand(self, decision: str, times: int, cards: Mapping[str, object]) -> bool:
        names = [name for at, name in self.offers if at == decision]
        offers = sum(
            self.offers[decision, name] for name in names if name in cards or (DEAL_DECISION, name) in self.offers
        )
        return offers > 0 and times >= _MIN_SHARE_FROM_HAND * offers

    def _places(self, job: Job, factions: str) -> dict[str, list[str]]:
        """Return the decisions in which a player comes by each option, the main one first."""
        dealt = {name for decision, name in self.offers if decision == DEAL_DECISION}
        places = defaultdict(list)
        for decision, name in sorted(self.offers, key=lambda key: (-self._seats_offered[key], key)):
            is_held = decision in self.from_hand and (name in dealt or not dealt)
            if decision not in (factions, DEAL_DECISION) and not is_held:
                places[name].append(decision)
        # A deal tells little where cards are mostly chosen, and a bot that looks ahead replays the true one.
        if 2 * len(dealt & places.keys()) <= len(dealt) and not job.looks_ahead:
            places |= {name: [DEAL_DECISION] for name in dealt - places.keys()}
        return places

    @staticmethod
    def _option(name: str, decisions: list[str], cards: Mapping[str, Mapping[str, Any]], job: Job) -> Option:
        fields = cards.get(name)
        if fields is None and (row := job.row_of(name)) and row.numbers:
            fields = row.values | {column: cell.value for column, cell in row.numbers.items()}
        return Option(decisions[0], name, fields, tuple(decisions[1:]) if fields is not None else ())


def _can_be_judged(option: Option) -> bool:
    """Return whether an option is something that a designer could weaken: not declining, a position or a plain card."""
    if _POSITION.fullmatch(option.name):
        return False
    if option.fields is None:
        return not is_declining(option.name)
    is_plain_card = "suit" in option.fields and option.fields.keys() <= _PLAYING_CARD_FIELDS
    is_position = option.fields and option.cost is None and len(option.numbers) == len(option.fields)
    return not is_plain_card and not is_position
