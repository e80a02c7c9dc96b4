"""The rules of dungeon golf."""

from functools import lru_cache
from typing import Final

from playbench import Game, IllegalChoiceError, Picture, Player, Workbook, param
from playbench.games.golf.course import generate
from playbench.games.golf.course_file import MAX_STROKES, RANDOM, is_random, load_course, pick_holes
from playbench.games.golf.drawing import format_game
from playbench.games.golf.ground import Ground, Lie, Shot
from playbench.games.golf.scene import draw_game

SHOT: Final = {"angle": (0.0, 360.0), "power": (0.0, 1.0)}

_TILES_A_STROKE: Final = 12
_RANDOM_COURSES: Final = 10**9


class Golfer(Player):
    """A player's ball, scorecard and last shot."""

    lie: Lie = Lie(0.0, 0.0, 0)
    is_done: bool = False  # with the present hole
    card: list[int] = []  # the shots on each hole so far, penalties included
    penalties: int = 0
    kills: int = 0
    chests: int = 0
    last_shot: Shot | None = None
    last_at: int = 0  # the place in the round of the hole that `last_shot` was on


class Golf(Game[Golfer]):
    """Putt through a dungeon in the fewest shots, killing monsters and opening chests on the way.

    A shot is an angle (0 is right, 90 is up) and a power. Full power rolls 24 tiles, and half power 6. Sand drags,
    slopes pull, ramps chip the ball over pits and low walls, and a fast ball skips the cup. A pit or out of bounds
    costs a shot, and the ball is put back. Stopping within two steps of a living monster costs a shot too.
    Each kill and each chest takes a bonus off the score, and the lowest score wins.

    On a map, @ is the ball, O the cup, # a wall, = a low wall, * a bumper, % sand, < > ^ v slopes, N E S W ramps,
    ~ a pit, + a drawbridge, X a moving wall, M a monster and $ a chest.
    """

    seats = range(1, 5)
    lowest_wins = True

    course: str = param("undercroft")
    holes: str = param("all")
    stroke_cap: int = param(12, low=1, high=MAX_STROKES)
    kill_bonus: float = param(0.5, low=0)
    chest_bonus: float = param(0.5, low=0)

    drawn: int | None = None  # the seed of this game's course, if that is random
    at: int = 0  # the place in the round of the hole in play
    turn: int = 0  # the seat that plays next
    striker: int | None = None  # the seat that played last
    clock: float = 0.0  # how far the moving obstacles are into their period

    def prepare(self, book: Workbook) -> None:
        """Load the course.

        A random one is made anew for each game, so here one stands in to give the holes' numbers.
        """
        course = load_course(f"{RANDOM}:0" if is_random(self.course) else self.course)
        self.grounds: list[Ground] = [Ground(hole) for hole in pick_holes(course, self.holes)]
        self.grounds[0].warm_up()

    def ground(self, at: int | None = None) -> Ground:
        """Return the hole in play, or the one at that place in the round."""
        ground = self.grounds[self.at if at is None else at]
        return ground if self.drawn is None else _random_ground(self.drawn, ground.hole.number)

    def setup(self) -> None:
        if is_random(self.course):
            _random_ground.cache_clear()  # so that a game takes as long played again, which is how a report times it
            self.drawn = self.chance.roll(_RANDOM_COURSES)
            self.announce("The course is", f"{RANDOM}:{self.drawn}")
        self.tee_off()

    def tee_off(self) -> None:
        self.turn = 0
        for player in self.players:
            player.lie, player.is_done = self.ground().tee, False
            player.card.append(0)

    def play_round(self) -> None:
        """Play one stroke. The players take turns until all are done with the hole; their balls never touch."""
        player = self.players[self.turn]
        self.pick_moment(player.lie)
        self.strike(player, self.ask_for_shot(player))
        waiting = [other.seat for other in self.players if not other.is_done]
        if waiting:
            self.turn = next((seat for seat in waiting if seat > self.turn), waiting[0])
        elif self.at + 1 < len(self.grounds):
            self.at += 1
            self.tee_off()

    def pick_moment(self, lie: Lie) -> None:
        """Pick the stroke's moment in the obstacles' period: any, except when a moving wall is over the ball."""
        ground = self.ground()
        self.clock = 0.0
        while ground.has_moving_parts:
            self.clock = self.chance.uniform(0, ground.hole.period)
            if not ground.is_covered(lie, self.clock):
                break

    def ask_for_shot(self, player: Golfer) -> Shot:
        try:
            chosen = player.choose_within("shot", SHOT, about=self.ground().name)
        except IllegalChoiceError as error:
            error.args = (f"On {self.ground().name}: {error}",)
            raise
        return Shot(player.lie, chosen["angle"], chosen["power"], self.clock)

    def strike(self, player: Golfer, shot: Shot) -> None:
        outcome = self.ground().play(shot)
        is_lost, is_holed = outcome.is_lost(), outcome.is_holed()
        player.last_shot, player.last_at, self.striker = shot, self.at, player.seat
        player.lie = Lie(shot.lie.x, shot.lie.y, outcome.end.prizes) if is_lost else outcome.end
        penalty = int((is_lost or outcome.in_danger) and player.card[-1] + 1 < self.stroke_cap)
        player.card[-1] += 1 + penalty
        player.penalties += penalty
        player.kills += outcome.kills
        player.chests += outcome.chests
        player.score = sum(player.card) - self.kill_bonus * player.kills - self.chest_bonus * player.chests
        player.is_done = is_holed or player.card[-1] >= self.stroke_cap
        self.announce("The ball", outcome.describe() + ", for a penalty shot" * penalty)
        if player.is_done:
            self.announce(player, "takes" if is_holed else "picks up at", player.card[-1], "on", self.ground().name)

    def is_over(self) -> bool:
        return self.players[self.turn].is_done

    def stats(self) -> dict[str, object]:
        players = self.players
        figures: dict[str, object] = {
            "shots": [sum(player.card) for player in players],
            "penalties": [player.penalties for player in players],
            "kills": [player.kills for player in players],
            "chests": [player.chests for player in players],
            "under_cap": [sum([shots < self.stroke_cap for shots in one.card]) / len(one.card) for one in players],
        }
        if self.drawn is not None:
            figures["course_seed"] = self.drawn
        for at, ground in enumerate(self.grounds):
            figures[f"hole_{ground.hole.number}"] = [player.card[at] for player in players]
        return figures

    def evaluate(self, seat: int) -> float:
        """Return minus the score so far, less a guess at the shots to come."""
        player = self.players[seat]
        left = [self.ground(at).length for at in range(self.at + 1, len(self.grounds))]
        if not player.is_done:
            left.append(self.ground().distance(player.lie))
        return float(-player.score - len(left) - sum(left) / _TILES_A_STROKE)

    def last_path(self, seat: int) -> list[dict[str, float]]:
        """Return the path of a seat's last ball, for animation: `time`, `x`, `y`, `speed` and `air` at each turn."""
        player = self.players[seat]
        return [] if player.last_shot is None else self.ground(player.last_at).path(player.last_shot)

    def as_text(self, seat: int) -> str:
        return format_game(self)

    def picture(self, seat: int) -> Picture:
        return draw_game(self)


@lru_cache(maxsize=256)
def _random_ground(seed: int, number: int) -> Ground:
    return Ground(generate(seed, number))
