"""Golf's own bot, `aim`, and what golf offers the bot `phase-space`."""

from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from playbench import PhaseSpace
from playbench.games.golf.ground import Ground
from playbench.games.golf.physics import laws
from playbench.games.golf.rules import Golf, Golfer
from playbench.games.golf.shots import Lie, Shot

TREMOR: Final = {"angle": 1.5, "power": 0.02}
"""The standard deviations of a hand whose `noise` is 1."""

_MOMENTS: Final = 20  # of the obstacles' period, at which a shot is tried for its reliability
_AS_GOOD: Final = 1.0  # a shot that scores within so many tiles of what was imagined has come off


@Golf.strategy(name="default")
@Golf.strategy
def aim(
    game: Golf, me: Golfer, past_cup: float = 1.0, past_corner: float = 4.0, clearance: float = 0.2, wary: bool = True
) -> tuple[float, float]:
    """Shoots straight at the cup, or else at the furthest corner in sight on the way, harder for sand and slopes."""
    return game.ground().line_up(me.lie, clearance, past_cup, past_corner, wary)


@dataclass(frozen=True)
class Imagination:
    """Scores shots from one lie: a point off for each tile that is left to go, and the weights given."""

    ground: Ground
    lie: Lie
    clock: float | None
    holing: float
    kill: float
    chest: float
    danger: float
    lost: float

    def balls(self, angle: Any, power: Any) -> Any:
        return self.ground.imagine(self.lie, angle, power, self.clock)

    def __call__(self, angle: Any, power: Any) -> Any:
        return self._scores(self.balls(angle, power))

    def reliability(self, angle: float, power: float) -> float:
        """Return the share of the obstacles' period in which a shot does as well as it was imagined without them."""
        ground, lie = self.ground, self.lie
        if self.clock is not None or not ground.has_clockwork:
            return 1.0
        moments = [ground.hole.period * (moment + 0.5) / _MOMENTS for moment in range(_MOMENTS)]
        clocks = [None, *[clock for clock in moments if not ground.is_covered(lie, clock)]]
        imagined, *scores = self._scores(ground.imagine_at(lie, angle, power, clocks))
        return float(np.mean(np.array(scores) >= imagined - _AS_GOOD))

    def legend(self) -> str:
        weights = {"holing out": self.holing, "a kill": self.kill, "a chest": self.chest, "a danger zone": -self.danger}
        listed = "".join([f", {weight:+g} for {deed}" for deed, weight in weights.items() if weight])
        return f"Score: -1 a tile left to the cup{listed}. A jackpot holes out; a foul is a pit or out of bounds."

    def _scores(self, balls: Any) -> Any:
        fates = balls["fate"]
        scores = self.holing * (fates == laws.HOLED) - self.ground.distances(balls)
        scores += self.kill * balls["kills"] + self.chest * balls["chests"] - self.danger * balls["in_danger"]
        return np.where((fates == laws.FALLEN) | (fates == laws.OUT), self.lost, scores)

    def describe(self, angle: float, power: float) -> str:
        outcome = self.ground.play(Shot(self.lie, angle, power, self.clock))
        if outcome.is_holed() or outcome.is_lost():
            return f"The ball {outcome.deeds()}."
        return f"The ball {outcome.deeds()}, {self.ground.distance(outcome.end):.1f} tiles from the cup."


@PhaseSpace.of(Golf, "shot")
def shots(
    game: Golf,
    me: Golfer,
    skill: str,
    moving: bool = False,
    spread: float = 50.0,
    holing: float = 100.0,
    kill: float = 5.0,
    chest: float = 5.0,
    danger: float = 15.0,
    out: float = 100.0,
) -> PhaseSpace:
    """The weights are in tiles of nearness to the cup. A bot with a skill watches what moves, as a person would."""
    ground, lie = game.ground(), me.lie
    lost = -out - ground.distance(lie)
    imagination = Imagination(ground, lie, game.clock if moving or skill else None, holing, kill, chest, danger, lost)
    heading, _ = ground.line_up(lie)
    return PhaseSpace(
        imagination,
        {"angle": PhaseSpace.normal(heading, spread), "power": PhaseSpace.triangular(0, 1, 1)},
        wraps=["angle"],
        tremor=TREMOR,
        foul=lost,
        jackpot=holing if holing > 0 else None,
        describe=imagination.describe,
        reliability=imagination.reliability,
        legend=imagination.legend(),
    )
