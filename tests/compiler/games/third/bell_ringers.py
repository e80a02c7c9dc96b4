"""Bell Ringers: ring four towers' bells in order together, seeing every hand but your own and sharing few hints."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Final, Generic, Protocol, TypeVar

from playbench import Deck, Game, Hand, Player, param, tracked

T = TypeVar("T")
PITCHES: Final = (1, 1, 1, 2, 2, 3, 3, 4)


class Tower(enum.StrEnum):
    NORTH = enum.auto()
    EAST = enum.auto()
    SOUTH = enum.auto()
    WEST = enum.auto()


@dataclass(frozen=True, order=True, slots=True)
class Bell:
    tower: Tower
    pitch: int

    def __post_init__(self) -> None:
        if self.pitch not in PITCHES:
            raise ValueError(f"no such pitch: {self.pitch!r}")


@dataclass(frozen=True)
class Candidates(Generic[T]):
    values: frozenset[T]

    def narrowed(self, keep: Callable[[T], bool]) -> Candidates[T]:
        return replace(self, values=frozenset(filter(keep, self.values)))

    def __iter__(self) -> Iterator[T]:
        return iter(sorted(self.values))


ANY_BELL: Final = Candidates(frozenset(Bell(tower, pitch) for tower in Tower for pitch in PITCHES))


@dataclass
class Peal:
    heights: dict[Tower, int] = field(default_factory=lambda: dict.fromkeys(Tower, 0))

    def accepts(self, bell: Bell) -> bool:
        return self.heights[bell.tower] + 1 == bell.pitch

    @property
    def total(self) -> int:
        return sum(self.heights.values())


class Action(Protocol):
    def apply(self, game: BellRingers, actor: Ringer) -> None: ...


@dataclass(frozen=True)
class Release:
    slot: int
    ring: bool = field(kw_only=True)

    def apply(self, game: BellRingers, actor: Ringer) -> None:
        bell = actor.slots[self.slot][0]
        actor.slots[self.slot].discard(bell)
        if not self.ring:
            game.hints += 1
        elif game.peal.accepts(bell):
            game.peal.heights[bell.tower] = bell.pitch
        else:
            game.ropes -= 1
            game.announce(actor, "clangs", bell)
        game.deck.deal(actor.slots[self.slot])
        actor.notes[self.slot] = ANY_BELL


@dataclass(frozen=True)
class Hint:
    seat: int
    slot: int

    def apply(self, game: BellRingers, actor: Ringer) -> None:
        assert game.hints > 0, "hints are offered only while some remain"
        target = game.find_player(self.seat)
        due = game.peal.accepts(target.slots[self.slot][0])
        target.notes[self.slot] = target.notes[self.slot].narrowed(lambda bell: game.peal.accepts(bell) is due)
        game.hints -= 1
        game.announce(actor, "tells", target, self.slot, "is due" if due else "is not due")


class Ringer(Player):
    slots: list[Hand[Bell]]
    notes: list[Candidates[Bell]]


def first(items: Iterable[T], predicate: Callable[[T], bool]) -> T | None:
    return next((item for item in items if predicate(item)), None)


class BellRingers(Game[Ringer]):
    seats = range(2, 5)
    goal: int = param(11, low=1, high=16)
    hints: int = tracked(6, low=0, high=6)
    ropes: int = tracked(3, low=0)

    def setup(self) -> None:
        self.peal = Peal()
        self.deck = Deck(self, [Bell(tower, pitch) for tower in Tower for pitch in PITCHES])
        for ringer in self.players:
            others = [other for other in self.players if other is not ringer]
            ringer.slots = [Hand(self, seen_by=others) for _ in range(3)]
            ringer.notes = [ANY_BELL] * len(ringer.slots)
            for slot in ringer.slots:
                self.deck.deal(slot)

    def _actions(self, actor: Ringer) -> Iterator[Action]:
        for ringer in self.players:
            for slot, _ in enumerate(ringer.slots):
                if ringer is actor:
                    yield from (Release(slot, ring=ring) for ring in (False, True))
                elif self.hints:
                    yield Hint(ringer.seat, slot)

    def play_round(self) -> None:
        actor = self.players[(self.round - 1) % len(self.players)]
        action: Action = actor.choose("action", list(self._actions(actor)))
        action.apply(self, actor)

    def is_over(self) -> bool:
        return not self.ropes or len(self.deck) == 0 or self.is_won()

    def is_won(self) -> bool:
        return self.peal.total >= self.goal

    def stats(self) -> dict[str, object]:
        return {"rung": self.peal.total} | {tower.value: height for tower, height in self.peal.heights.items()}


@BellRingers.strategy
def default(game: BellRingers, me: Ringer, options: list[Action]) -> Action:
    def is_safe(action: Action) -> bool:
        return isinstance(action, Release) and action.ring and all(map(game.peal.accepts, me.notes[action.slot]))

    def is_helpful(action: Action) -> bool:
        return isinstance(action, Hint) and game.peal.accepts(game.find_player(action.seat).slots[action.slot][0])

    return first(options, is_safe) or first(options, is_helpful) or Release(game.round % 3, ring=False)
