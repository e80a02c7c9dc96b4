"""Finding the way, and what is worth doing next. The questions and goal actions of the bots rest on this."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Final

from playbench.games.costume.level import (
    ALARM,
    BIRD,
    COSTUME_FOR,
    PLATE,
    SCANNER,
    SORCERESS,
    STEPS,
    USB,
    WALL,
    Input,
    Level,
)

if TYPE_CHECKING:
    from playbench.games.costume.rules import Costume

_UNREACHABLE: Final = 10_000  # more steps than a map has squares


@dataclass(frozen=True)
class Route:
    """A path from the player to a square."""

    squares: list[int]
    """The squares from the player's square to the destination, both included."""
    stage: int
    """How many rounds of switching things on it takes before its doors are open."""
    needs_wings: bool

    def effort(self) -> tuple[int, bool, int]:
        return self.stage, self.needs_wings, len(self.squares)


class Analysis:
    """What a player could work out from where they stand."""

    def __init__(self, level: Level, at: int, on: str, objects: tuple[int, ...], is_carrying: bool) -> None:
        self.level = level
        self.at = at
        self.on = on
        self._stages = self._doors_by_stage()
        self.to_exit = self.route_to(level.exit_door.square)
        self.target = self._choose_target()
        """The input to see to next. None if the way out is clear, or if nothing within reach would help."""
        self.to_target = None if self.target is None else self.route_to(self.target.square)
        spare = [self.route_to(square) for square in objects if level.kind_at(square) != PLATE]
        routes = [route for route in spare if route is not None and route.stage == 0]
        self.to_object = min(routes, key=Route.effort) if routes else None
        """The route to the nearest heavy object that holds no plate down."""
        can_fetch = self.to_object is not None and SORCERESS in level.ring
        self.needs_object = self.target is not None and self.target.kind == PLATE and (is_carrying or can_fetch)
        self.is_fetching = self.needs_object and not is_carrying

    def can_escape(self) -> bool:
        return self.to_exit is not None and self.to_exit.stage == 0

    def route_ahead(self) -> Route | None:
        return self.to_exit if self.can_escape() else self.to_object if self.is_fetching else self.to_target

    def costume_needed(self) -> str:
        """Return the costume for the way ahead, else for the job at its end; empty if any will do."""
        route = self.route_ahead()
        if route is not None and route.needs_wings:
            return BIRD
        if self.is_fetching:
            return SORCERESS
        if self.target is None or self.needs_object:
            return ""
        return USB if self.target.kind == PLATE else COSTUME_FOR.get(self.target.kind, "")

    def route_to(self, destination: int) -> Route | None:
        """Return the shortest route through the doors that open soonest, on foot if it can be.

        It passes no shut door that can be done without. So which doors it needs does not change as the player
        walks, and they are not drawn to and fro between two jobs.
        """
        for stage, doors in enumerate(self._stages):
            if self._reaches(destination, doors):
                for letter in self._stages[stage]:
                    if letter not in self._stages[0] and self._reaches(destination, doors.replace(letter, "")):
                        doors = doors.replace(letter, "")
                flying = _steps_to(self.level, destination, doors, False)[self.at] == _UNREACHABLE
                steps = _steps_to(self.level, destination, doors, flying)
                return Route(_shortest_path(self.level, self.at, destination, steps), stage, flying)
        return None

    def _reaches(self, destination: int, doors: str) -> bool:
        steps: list[int] = _steps_to(self.level, destination, doors, BIRD in self.level.ring)
        return steps[self.at] < _UNREACHABLE

    def _doors_by_stage(self) -> list[str]:
        """Return the doors that can be passed now; then with every input within reach switched on; and so on."""
        level = self.level
        stages: list[str] = []
        on = self.on
        while True:
            doors = "".join(door.letter for door in level.doors.values() if door.opens(on) or door.square == self.at)
            if stages and doors == stages[-1]:
                return stages
            stages.append(doors)
            for device in level.inputs.values():
                if _can_work(level, device) and self._reaches(device.square, doors):
                    on += device.letter

    def _choose_target(self) -> Input | None:
        """Return the nearest job, leaving those that run down until last."""
        jobs = [] if self.to_exit is None else self._jobs(self.to_exit, set())
        if not jobs:
            return None
        return min(jobs, key=lambda job: (job[0].kind in (ALARM, SCANNER), job[1].effort()))[0]

    def _jobs(self, route: Route, seen: set[str]) -> list[tuple[Input, Route]]:
        """Return the inputs within reach that help to open the first shut door on a route, directly or not."""
        level = self.level
        tiles = [level.tiles[square] for square in route.squares]
        shut = [tile for tile in tiles if tile in level.doors and tile not in self._stages[0]]
        if not shut or shut[0] in seen:
            return []
        seen.add(shut[0])
        opens_at = sum(shut[0] not in doors for doors in self._stages)
        jobs: list[tuple[Input, Route]] = []
        for letter in level.doors[shut[0]].inputs:
            device = level.inputs[letter]
            to_input = self.route_to(device.square) if letter not in self.on and _can_work(level, device) else None
            if to_input is not None and to_input.stage < opens_at:
                jobs += self._jobs(to_input, seen) if to_input.stage else [(device, to_input)]
        return jobs


def analyse(game: Costume) -> Analysis:
    """Return the analysis of a position. A plate counts as on only if it stays so when the player walks away."""
    on = "".join(sorted(game.inputs_on(None)))
    found: Analysis = _cached_analysis(game.layout, game.at, on, tuple(game.objects), game.is_carrying)
    return found


def step_along(game: Costume, route: Route | None) -> str:
    """Return the first move of a route; "stop" if there is none, or if it cannot be made safely now."""
    if route is None or len(route.squares) < 2:
        return "stop"
    level, square = game.layout, route.squares[1]
    door = level.doors.get(level.tiles[square])
    is_shut = door is not None and not door.opens(game.inputs_on(None))
    if is_shut or (level.needs_wings(square) and game.costume != BIRD):
        return "stop"
    return next(move for move in STEPS if level.beside(game.at, move) == square)


def progress(game: Costume) -> float:
    """Return 1 for an escape, or else below 0: the more doors' inputs are on and the nearer the job, the higher."""
    if game.is_won():
        return 1.0
    level, analysis = game.layout, analyse(game)
    route = analysis.route_ahead()
    if route is None:
        return -1.0
    linked = set("".join(door.inputs for door in level.doors.values()))
    jobs = 0 if analysis.can_escape() else 2 * len(linked - set(analysis.on)) + analysis.is_fetching
    steps = len(route.squares) + (analysis.costume_needed() not in ("", game.costume))
    return -(jobs + steps / (len(level.tiles) + 2)) / (2 * len(linked) + 2)


@lru_cache(maxsize=4096)
def _cached_analysis(level: Level, at: int, on: str, objects: tuple[int, ...], is_carrying: bool) -> Analysis:
    return Analysis(level, at, on, objects, is_carrying)


def _can_work(level: Level, device: Input) -> bool:
    if device.kind == PLATE:
        return USB in level.ring or (SORCERESS in level.ring and bool(level.objects))
    return device.kind not in COSTUME_FOR or COSTUME_FOR[device.kind] in level.ring


@lru_cache(maxsize=512)
def _steps_to(level: Level, destination: int, open_doors: str, flying: bool) -> list[int]:
    """Return how many steps each square is from the destination, by breadth-first search."""

    def is_clear(square: int) -> bool:
        tile = level.tiles[square]
        if tile in level.doors:
            return tile in open_doors
        return tile != WALL and (flying or not level.needs_wings(square))

    steps = [_UNREACHABLE] * len(level.tiles)
    reached: list[int] = []
    if is_clear(destination):
        steps[destination] = 0
        reached.append(destination)
    for square in reached:
        for move in STEPS:
            other = level.beside(square, move)
            if steps[other] == _UNREACHABLE and is_clear(other):
                steps[other] = steps[square] + 1
                reached.append(other)
    return steps


def _shortest_path(level: Level, start: int, destination: int, steps: list[int]) -> list[int]:
    """Return a shortest path. Of equally good steps, each is the first with the least taxicab distance."""
    squares = [start]
    while squares[-1] != destination:
        around = [level.beside(squares[-1], move) for move in STEPS]
        squares.append(min(around, key=lambda square: (steps[square], level.taxicab(square, destination))))
    return squares
