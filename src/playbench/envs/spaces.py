"""The action and observation spaces of a game, found from random play."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from playbench.core.chance import Chance
from playbench.core.decisions import Decision
from playbench.core.errors import EndlessGameError, IllegalChoiceError, InputError
from playbench.core.factory import GameFactory
from playbench.core.game import Game
from playbench.core.internals import seated
from playbench.core.match import MatchState
from playbench.learning.features import MAX_FEATURE, DictLayout, FeatureLayout, ListLayout, layout_of
from playbench.loader.job import Job

DEFAULT_DECISIONS = 2000

_SEED = 0
_MIN_DECISIONS_A_GAME = 10
"""A game counts as at least this many decisions, so that one with none cannot be probed for ever."""
_EARLY_MOVES = 20

_MAX_OWN_ACTIONS = 1000
_MAX_NOVELTY = 0.1
_MIN_TIMES_OFFERED = 3

DEFAULT_HISTORY = 8

View = dict[str, Any]


@dataclass
class Turns:
    """Whether the players of some games moved together."""

    lone_decision: Decision | None = None
    """The first that one player was asked alone, while others were still in the game."""
    are_cyclic: bool = True
    """Whether the seats were always asked together, once each and in order, which PettingZoo's conversions need."""

    def add(self, match: MatchState, open_before: int) -> None:
        """Note the open decisions, unless they are the rest of the `open_before` that were open an answer ago."""
        decisions = match.open_decisions()
        if open_before > 1 or decisions[0].picked:
            return
        if len(decisions) == 1 and len(match.game.players) > 1:
            self.lone_decision = self.lone_decision or decisions[0]
        seats = [decision.seat for decision in decisions if decision.at_most == 1]
        self.are_cyclic = self.are_cyclic and seats == list(range(match.factory.players))


@dataclass
class ProbeResult:
    """What random games show of a game's decisions and views. They are the same games every time."""

    games: list[list[Decision]] = field(default_factory=list)
    views: list[tuple[int, dict[str, Any]]] = field(default_factory=list)
    """Each with the seat that saw it."""
    largest_loss: float = 0.0
    """The most by which a seat's score got worse in one game."""
    turns: Turns = field(default_factory=Turns)


def signed_scores(game: Game[Any]) -> list[float]:
    """Return each seat's score, negated if the lowest wins."""
    return [float(player.score) * (-1 if game.lowest_wins else 1) for player in seated(game)]


def probe(job: Job, factory: GameFactory, decisions: int) -> ProbeResult:
    """Play at random until `decisions` have been made, breaking off the last game if need be."""
    found, chance = ProbeResult(), Chance(_SEED)
    while decisions > 0:
        match = job.match(factory, _SEED, len(found.games))
        asked: list[Decision] = []
        names: set[str] = set()
        best = signed_scores(match.game)
        were_open = 0
        found.turns.are_cyclic &= not match.is_over
        with suppress(EndlessGameError):
            while not match.is_over and len(asked) < decisions:
                found.turns.add(match, were_open)
                decision, were_open = match.open_decisions()[0], len(match.open_decisions())
                asked.append(decision)
                # A view costs as much as its history is long, so they thin out as the game goes on.
                if decision.name not in names or chance.happens(_EARLY_MOVES / len(asked)):
                    found.views.append((decision.seat, match.view(decision.seat, picture=False)))
                names.add(decision.name)
                match.answer(decision.seat, _any_answer(decision, chance))
                for seat, score in enumerate(signed_scores(match.game)):
                    best[seat] = max(best[seat], score)
                    found.largest_loss = max(found.largest_loss, best[seat] - score)
        found.games.append(asked)
        found.views += [(seat, match.view(seat, picture=False)) for seat in range(factory.players)]
        decisions -= max(len(asked), _MIN_DECISIONS_A_GAME)
    return found


def _any_answer(decision: Decision, chance: Chance) -> Any:
    if decision.ranges:
        return {axis: min(chance.uniform(low, high), high) for axis, (low, high) in decision.ranges.items()}
    return chance.pick(decision.options)


# Actions


@dataclass
class _Offers:
    """All that one decision offered in probing. Options are known by their `repr`."""

    labels: dict[str, str] = field(default_factory=dict)
    times: Counter[str] = field(default_factory=Counter)
    games: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    options: list[Any] = field(default_factory=list)
    max_options: int = 0

    def add(self, decision: Decision, game: int) -> None:
        self.max_options = max(self.max_options, len(decision.options))
        for option, label in zip(decision.options, decision.labels, strict=True):
            key = repr(option)
            if key not in self.labels:
                self.labels[key] = label
                self.options.append(option)
            self.times[key] += 1
            self.games[key].add(game)

    def recur(self) -> bool:
        """Return whether new options are rare, by the Good-Turing estimate: the share of offers seen only once."""
        once = sum(times == 1 for times in self.times.values())
        return len(self.times) <= _MAX_OWN_ACTIONS and once <= _MAX_NOVELTY * self.times.total()

    def are_closed(self, games: int) -> bool:
        """Return whether even the rarest option was common enough to suggest that there are no more."""
        return self.recur() and all(
            times >= _MIN_TIMES_OFFERED and len(self.games[key]) >= min(games, _MIN_TIMES_OFFERED)
            for key, times in self.times.items()
        )


class Actions:
    """What each action means.

    An option that recurs has an action of its own, which means that option wherever it stands in the list. Any other
    goes into a *slot*: an action that means "the first such option", "the second", and so on. Each range of a
    continuous decision has an *axis*. Axes make the space a box, in which the other actions are entries too.
    """

    def __init__(self, games: list[list[Decision]], max_options: int | None) -> None:
        offers: defaultdict[str, _Offers] = defaultdict(_Offers)
        for game, decisions in enumerate(games):
            for decision in decisions:
                offers[decision.name].add(decision, game)
        own = {
            (name, key): f"{name}: {label}"
            for name, offered in offers.items()
            if offered.recur()
            for key, label in offered.labels.items()
        }
        axes = {(d.name, axis): f"{d.name}: {axis}" for decisions in games for d in decisions for axis in d.ranges}
        loose = [offered for offered in offers.values() if not offered.are_closed(len(games))]
        slots = max((2 * offered.max_options for offered in loose), default=0) if max_options is None else max_options

        self.names = [*own.values(), *(f"slot {slot}" for slot in range(slots)), *axes.values()] or ["wait"]
        self.slots = range(len(own), len(own) + slots)
        self.slot_samples = [option for offered in loose or offers.values() for option in offered.options]
        """Options like those that the slots will hold."""
        self._own = {key: action for action, key in enumerate(own)}
        self._axes = {key: action for action, key in enumerate(axes, self.slots.stop)}

    @property
    def are_continuous(self) -> bool:
        return bool(self._axes)

    def space(self) -> spaces.Space[Any]:
        size = len(self.names)
        return spaces.Box(-1, 1, (size,), np.float32) if self.are_continuous else spaces.Discrete(size)

    def offered(self, decision: Decision | None) -> dict[int, Any]:
        """Return what each action in use stands for: an option, or the name of a range."""
        if decision is None:
            return {}
        if decision.ranges:
            return {self._axis(decision.name, axis): axis for axis in decision.ranges}
        options = {(decision.name, repr(option)): option for option in decision.options}
        others = [option for key, option in options.items() if key not in self._own]
        if len(others) > len(self.slots):
            raise InputError(
                f"The decision {decision.name!r} offers {len(others)} options that have no action of their own, and "
                f"there is room for {len(self.slots)}. Make the environment with max_options={len(others)} or more."
            )
        own = {self._own[key]: option for key, option in options.items() if key in self._own}
        return own | dict(zip(self.slots, others, strict=False))

    def mask(self, decision: Decision | None) -> NDArray[np.int8]:
        mask = np.zeros(len(self.names), np.int8)
        mask[list(self.offered(decision))] = 1
        return mask

    def allows(self, decision: Decision, action: Any) -> bool:
        """Return False if `action` is masked out. Raise an error if it is no action at all."""
        size, given = len(self.names), np.asarray(action)
        if self.are_continuous:
            if given.shape != (size,) or given.dtype.kind not in "iuf" or np.isnan(given).any():
                raise IllegalChoiceError(f"An action is an array of {size} numbers from -1 to 1, not {action!r}.")
            return True
        if given.shape or given.dtype.kind not in "iu" or not 0 <= int(given) < size:
            raise IllegalChoiceError(f"An action is a whole number from 0 to {size - 1}, not {action!r}.")
        return int(given) in self.offered(decision)

    def choice(self, decision: Decision, action: Any) -> Any:
        """Return the answer that an allowed action stands for."""
        offered = self.offered(decision)
        if decision.ranges:
            return {axis: _scale_to_range(float(action[at]), *decision.ranges[axis]) for at, axis in offered.items()}
        return offered[max(offered, key=lambda at: action[at]) if self.are_continuous else int(action)]

    def _axis(self, name: str, axis: str) -> int:
        if (name, axis) not in self._axes:
            raise InputError(
                f"Probing never met the range {axis!r} of the decision {name!r}, so no action stands for it. "
                "Make the environment with a larger probe=."
            )
        return self._axes[name, axis]


def _scale_to_range(entry: float, low: float, high: float) -> float:
    share = (min(max(entry, -1), 1) + 1) / 2
    return min(low + share * (high - low), high)


# Observations


def decision_in(view: View) -> Decision | None:
    return Decision(**view["decision"]) if view["decision"] else None


class Observations:
    """Turns a seat's view into an array. Nothing but the view goes in, so nothing that is hidden from the seat can."""

    def __init__(self, probed: ProbeResult, actions: Actions, history: int) -> None:
        self._actions, views = actions, probed.views
        self._position = DictLayout([_position(seat, view) for seat, view in views])
        self._series = DictLayout(_series_samples(probed.games))
        self._history = ListLayout(
            layout_of([event for seat, view in views for event in _events(seat, view, history)]), history
        )
        self._slots = ListLayout(layout_of(actions.slot_samples), len(actions.slots))
        self.names = [
            *(name.removeprefix(".") for name in [*self._position.names, *self._series.names]),
            *(f"history{name}" for name in self._history.names),
            *(f"slots{name}" for name in self._slots.names),
            *(f"offered {name}" for name in actions.names),
        ]

    def space(self) -> spaces.Space[Any]:
        return spaces.Box(-MAX_FEATURE, MAX_FEATURE, (len(self.names),), np.float32)

    def of(self, seat: int, view: View) -> NDArray[np.float32]:
        decision = decision_in(view)
        offered = self._actions.offered(decision)
        parts: list[tuple[FeatureLayout, Any]] = [
            (self._position, _position(seat, view)),
            (self._series, _series(decision) if decision and decision._is_series else {}),
            (self._history, _events(seat, view, self._history.length)),
            (self._slots, [offered[slot] for slot in self._actions.slots if slot in offered]),
        ]
        out, at = [0.0] * len(self.names), 0
        for layout, value in parts:
            layout.write(value, out, at)
            at += len(layout.names)
        for action in offered:
            out[at + action] = 1.0
        return np.array(out, np.float32)


def _position(seat: int, view: View) -> dict[str, Any]:
    """Return a view without history and pictures. Players count from `seat`, so that one policy can play any."""
    players = [{key: value for key, value in held.items() if key not in ("seat", "name")} for held in view["players"]]
    decision = view["decision"] or {}
    return {
        "seat": seat,
        "round": view["round"],
        "parameters": view["parameters"],
        "table": view["table"],
        "me": players[seat],
        "others": players[seat + 1 :] + players[:seat],
        "order": [(other - seat) % len(players) for other in view["order"]],
        "decision": decision.get("name"),
        "about": decision.get("about"),
        "ranges": decision.get("ranges", {}),
    }


def _series(decision: Decision) -> dict[str, Any]:
    """Return how far a choice of several, or of an order, has come."""
    return {"picked": decision.picked, "at_least": decision.at_least, "at_most": decision.at_most}


def _series_samples(games: list[list[Decision]]) -> list[dict[str, Any]]:
    """Return the series that probing met, and one for each option, since what was offered may be picked."""
    met = [decision for decisions in games for decision in decisions if decision._is_series]
    options = {repr(option): _series(one) | {"picked": [option]} for one in met for option in one.options}
    return [*map(_series, met), *(sample for key, sample in options.items() if key != repr(None))]


def _events(seat: int, view: View, count: int) -> list[dict[str, Any]]:
    """Return the last moves and announcements, the latest first."""
    return [
        {"by": (entry["seat"] - seat) % len(view["players"]), "chose": {entry["decision"]: entry.get("choice", "?")}}
        if "decision" in entry
        else {"told": entry["text"]}
        for entry in view["history"][: -count - 1 : -1]
    ]
