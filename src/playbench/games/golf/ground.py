"""A hole made ready for play, and shots on it."""

import math
from typing import Any, Final, NamedTuple

import numpy as np

from playbench import InputError
from playbench.games.golf import constants, course, physics
from playbench.games.golf.course import Hole, routes

FATES: Final = [
    "rolls",
    "rests",
    "holes out",
    "falls into a pit",
    "goes out of bounds",
    "will not rest, and is stopped",
]
"""What can become of a ball, in the order of the kernel's numbers."""

_KINDS: Final = {
    **dict.fromkeys(course.FLOOR + course.TEE, constants.FLOOR),
    **dict.fromkeys(course.WEDGES, constants.WEDGE),
    **dict.fromkeys(course.SLOPES, constants.SLOPE),
    **dict.fromkeys(course.RAMPS, constants.RAMP),
    **dict.fromkeys(course.TRACKS, constants.TRACK),
    course.SAND: constants.SAND,
    course.WALL: constants.WALL,
    course.LOW_WALL: constants.LOW_WALL,
    course.BUMPER: constants.BUMPER,
    course.PIT: constants.PIT,
    course.OUTSIDE: constants.OUTSIDE,
    course.CUP: constants.CUP,
    course.MONSTER: constants.MONSTER,
    course.CHEST: constants.CHEST,
    course.BRIDGE: constants.BRIDGE,
}
_DIRECTIONS: Final = course.SLOPES | course.RAMPS | course.TRACKS
_NO_PATH: Final = np.empty(0, constants.BALL)
_MOMENTS: Final = 4  # of the period, at which holes-in-one are looked for
_NO_ROUTE_DISTANCE: Final = 50.0  # added to the distance from a tile that has no route


class Lie(NamedTuple):
    """Where a player's ball lies."""

    x: float
    y: float
    prizes: int
    """A bit for each of the hole's monsters and chests that is left. Each player has a set of their own."""


class Shot(NamedTuple):
    """A stroke from a lie."""

    lie: Lie
    angle: float
    """The angle in degrees: 0 is right, and 90 up."""
    power: float
    clock: float | None
    """How far the moving obstacles are into their period. None leaves them out."""


class ShotOutcome(NamedTuple):
    """What came of a shot."""

    fate: str
    end: Lie
    kills: int
    chests: int
    in_danger: bool

    def is_holed(self) -> bool:
        return self.fate == FATES[2]

    def is_lost(self) -> bool:
        return self.fate in FATES[3:5]

    def describe(self) -> str:
        """Return words such as "kills 1 monster and holes out"."""
        done = [f"kills {self.kills} monster{'s' * (self.kills > 1)}"] * bool(self.kills)
        done += [f"opens {self.chests} chest{'s' * (self.chests > 1)}"] * bool(self.chests)
        return ", ".join(done) + " and " * bool(done) + self.fate + " in a danger zone" * self.in_danger


def bearing(lie: Lie, x: float, y: float) -> float:
    """Return the angle of a shot straight at a point."""
    return math.degrees(math.atan2(lie.y - y, x - lie.x)) % 360


class Ground:
    """A hole made ready for play: its arrays, and the calls of the kernels that work on them."""

    def __init__(self, hole: Hole) -> None:
        self.hole = hole
        self.name = str(hole)
        self.prizes = hole.find(course.MONSTER, course.CHEST)
        """The tiles of the monsters and chests. The first has the lowest bit in a lie's `prizes`."""
        [(tee_x, tee_y)], [(cup_x, cup_y)] = hole.find(course.TEE), hole.find(course.CUP)
        self.tee = Lie(tee_x + 0.5, tee_y + 0.5, (1 << len(self.prizes)) - 1)
        self.cup = cup_x + 0.5, cup_y + 0.5
        self.has_moving_parts = bool(hole.find(course.BRIDGE, *course.TRACKS))
        self._tiles = _tiles_of(hole, self.prizes)
        self._route = _route_of(hole, self._tiles, self.cup)
        self.length = self.distance(self.tee)

    def warm_up(self) -> None:
        """Have numba compile or load each kernel now, so that the wait is not taken for a game that hangs."""
        self.play(Shot(self.tee, 0.0, 0.0, 0.0))
        self.line_up(self.tee)
        physics.moving_wall(0, 2, 0.0, 1.0)

    def taken_prizes(self, lie: Lie) -> list[course.Tile]:
        """Return where the monsters and chests were that are no longer there for the lie's player."""
        return [tile for bit, tile in enumerate(self.prizes) if not lie.prizes >> bit & 1]

    # Shots.

    def simulate(self, lie: Lie, angles: Any, powers: Any, clock: float | None = None) -> Any:
        """Return the `constants.BALL` that each shot ends as. Without a `clock`, all that moves is left out."""
        angles, powers = np.array(angles, float), np.array(powers, float)
        if angles.shape != powers.shape or not (np.isfinite(angles).all() and ((powers >= 0) & (powers <= 1)).all()):
            raise InputError(f"On {self.hole}, each shot needs a finite angle, and a power from 0 to 1.")
        return self._roll(lie, clock, angles, powers, _NO_PATH)[0]

    def simulate_at(self, lie: Lie, angle: float, power: float, clocks: list[float | None]) -> Any:
        """Return the `constants.BALL` that one shot ends as, when it is struck at each of these moments."""
        angles, powers = np.array([angle], float), np.array([power], float)
        balls = np.empty(len(clocks), constants.BALL)
        for at, clock in enumerate(clocks):
            balls[at] = self._roll(lie, clock, angles, powers, _NO_PATH)[0][0]
        return balls

    def play(self, shot: Shot) -> ShotOutcome:
        balls, _ = self._roll(shot.lie, shot.clock, np.array([shot.angle]), np.array([shot.power]), _NO_PATH)
        x, y, *_, fate, kills, chests, prizes, in_danger = balls.item()
        return ShotOutcome(FATES[fate], Lie(x, y, prizes), kills, chests, in_danger)

    def path(self, shot: Shot) -> list[dict[str, float]]:
        """Return the ball at each end of each straight leg. Between two, its speed changes evenly with time."""
        path = np.empty(constants.MAX_LEGS, constants.BALL)
        end, legs = self._roll(shot.lie, shot.clock, np.array([shot.angle]), np.array([shot.power]), path)
        names = ["time", "x", "y", "speed", "air"]
        return [dict(zip(names, point, strict=True)) for point in [*path[:legs][names].tolist(), end[names].item()]]

    def _roll(self, lie: Lie, clock: float | None, angles: Any, powers: Any, path: Any) -> tuple[Any, int]:
        balls = np.empty(len(angles), constants.BALL)
        period = 0.0 if clock is None else float(self.hole.period)
        return balls, physics.roll(
            self._tiles, lie.x, lie.y, lie.prizes, clock or 0.0, period, angles, powers, balls, path
        )

    # The way to the cup.

    def distance(self, lie: Lie) -> float:
        """Return the distance to the cup, along the route."""
        *_, corner_x, corner_y, beyond = self._route.item(int(lie.y), int(lie.x))
        return float(math.hypot(lie.x - corner_x, lie.y - corner_y) + beyond)

    def distances(self, balls: Any) -> Any:
        """Return the `distance` of each simulated ball."""
        ways = self._route.ravel().take(balls["row"] * self.hole.width + balls["column"])
        return np.sqrt((balls["x"] - ways["corner_x"]) ** 2 + (balls["y"] - ways["corner_y"]) ** 2) + ways["beyond"]

    def line_up(
        self, lie: Lie, clearance: float = 0.0, past_cup: float = 0.0, past_corner: float = 0.0, is_wary: bool = False
    ) -> tuple[float, float]:
        """Return the angle and power of a straight shot at, or so far past, the route's furthest point in sight."""
        feared = lie.prizes if is_wary else 0
        x, y, energy = physics.furthest_in_sight(self._tiles, self._route, lie.x, lie.y, feared, clearance, past_corner)
        energy += constants.FRICTION * past_cup * ((x, y) == self.cup)
        return bearing(lie, x, y), min(math.sqrt(2 * max(energy, 0.0)) / constants.TOP_SPEED, 1.0)

    def aces(self) -> tuple[float, Shot | None]:
        """Return the share of the tee shots on a fine grid that hole out; and one of them, from a broad patch."""
        angles, powers = (axis.ravel() for axis in np.meshgrid(np.arange(1800) / 5, np.arange(1, 101) / 100))
        clocks = (
            [self.hole.period * moment / _MOMENTS for moment in range(_MOMENTS)] if self.has_moving_parts else [None]
        )
        holed = np.array(
            [self.simulate(self.tee, angles, powers, clock)["fate"] == constants.HOLED for clock in clocks]
        )
        breadth = holed * sum(np.roll(holed, step, axis=1).astype(int) for step in range(-5, 6))
        moment, best = divmod(int(breadth.argmax()), len(angles))
        ace = Shot(self.tee, float(angles[best]), float(powers[best]), clocks[moment])
        return float(holed.mean()), ace if holed.any() else None

    # Things that move.

    def moving_walls(self, clock: float) -> list[tuple[float, float, float, float]]:
        """Return the left, top, right and bottom of each moving wall."""
        walls = []
        for y, x in np.argwhere(self._tiles["kind"] == constants.TRACK).tolist():
            wall = self._wall_on(x, y, clock)
            if wall not in walls:
                walls.append(wall)
        return walls

    def is_covered(self, lie: Lie, clock: float) -> bool:
        """Return whether a moving wall is where the ball lies."""
        if self.hole.sign(int(lie.x), int(lie.y)) not in course.TRACKS:
            return False
        left, top, right, bottom = self._wall_on(int(lie.x), int(lie.y), clock)
        return left <= lie.x <= right and top <= lie.y <= bottom

    def bridges_change_in(self, clock: float) -> tuple[bool, float]:
        """Return whether the drawbridges are down, and for how many seconds more they stay as they are."""
        rises_at = constants.BRIDGE_DOWN * self.hole.period
        return (True, rises_at - clock) if clock < rises_at else (False, self.hole.period - clock)

    def walls_turn_in(self, clock: float) -> tuple[bool, float]:
        """Return whether the moving walls slide right and down, and for how many seconds more they keep their way."""
        half = self.hole.period / 2
        return clock < half, half - clock % half

    def _wall_on(self, x: int, y: int, clock: float) -> tuple[float, float, float, float]:
        first, length = self.hole.track(x, y)
        start, end, _ = physics.moving_wall(first, length, clock, float(self.hole.period))
        return (start, y, end, y + 1) if self.hole.sign(x, y) == "-" else (x, start, x + 1, end)


def _tiles_of(hole: Hole, prizes: list[course.Tile]) -> Any:
    tiles = np.zeros((hole.height, hole.width), constants.TILE)
    tiles["kind"] = [[_KINDS[sign] for sign in row] for row in hole.rows]
    for x, y in hole.find(*course.WEDGES, *_DIRECTIONS):
        tiles["dx"][y, x], tiles["dy"][y, x] = _DIRECTIONS.get(hole.sign(x, y)) or hole.facing(x, y)
    for x, y in hole.find(*course.TRACKS):
        tiles["first"][y, x], tiles["length"][y, x] = hole.track(x, y)
    for bit, (x, y) in enumerate(prizes):
        tiles["prize"][y, x] = 1 << bit
        if hole.sign(x, y) == course.MONSTER:
            for near_x, near_y in hole.danger_zone((x, y)):
                tiles["danger"][near_y, near_x] |= 1 << bit
    return tiles


def _route_of(hole: Hole, tiles: Any, cup: tuple[float, float]) -> Any:
    """Pull the routes taut: a tile heads for the same corner as the next one does, if it can see that far."""
    route = np.empty(tiles.shape, physics.WAYPOINT)
    route[:] = (*cup, -1, -1, *cup, 0.0)
    taut: dict[course.Tile, tuple[Any, ...]] = {}
    for (x, y), onward in routes(hole).items():
        across, down = hole.facing(x, y) if hole.sign(x, y) in course.WEDGES else (0, 0)
        middle = x + 0.5 + across / 4, y + 0.5 + down / 4
        next_x, next_y, _, _, corner_x, corner_y, beyond = taut.get(onward, (*cup, 0, 0, *cup, 0.0))
        if physics.energy_to(tiles, *middle, corner_x, corner_y) == math.inf:
            corner_x, corner_y, beyond = next_x, next_y, beyond + math.hypot(next_x - corner_x, next_y - corner_y)
        route[y, x] = taut[x, y] = (*middle, *onward, corner_x, corner_y, beyond)
    route["beyond"][route["column"] < 0] = route["beyond"].max() + _NO_ROUTE_DISTANCE
    return route
