"""Golf's bot `aim`, what it offers the bot `phase-space`, and its section of the report."""

from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from playbench import PhaseSpace, Section
from playbench.games.golf import constants
from playbench.games.golf.course_file import RANDOM, is_random, load_course, pick_holes
from playbench.games.golf.ground import Ground, Lie, Shot
from playbench.games.golf.rules import Golf, Golfer

TREMOR: Final = {"angle": 1.5, "power": 0.02}
"""The standard deviations of a hand whose `noise` is 1."""

_MOMENTS: Final = 20  # of the obstacles' period, at which a shot is tried for its reliability
_TOLERANCE: Final = 1.0  # a shot that scores within so many tiles of what was expected has come off

_SKILLS: Final = ["easy", "medium", "hard"]
_ROUNDS: Final = 30
_MIN_PAR: Final = 2
"""A hole of this par is meant to tempt a hole-in-one."""


@Golf.strategy(name="default")
@Golf.strategy
def aim(
    game: Golf, me: Golfer, past_cup: float = 1.0, past_corner: float = 4.0, clearance: float = 0.2, wary: bool = True
) -> tuple[float, float]:
    """Shoots straight at the cup, or else at the furthest corner in sight on the way, harder for sand and slopes."""
    return game.ground().line_up(me.lie, clearance, past_cup, past_corner, wary)


@dataclass(frozen=True)
class ShotScorer:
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
        return self.ground.simulate(self.lie, angle, power, self.clock)

    def __call__(self, angle: Any, power: Any) -> Any:
        return self._scores(self.balls(angle, power))

    def reliability(self, angle: float, power: float) -> float:
        """Return the share of the obstacles' period in which a shot does as well as it would without them."""
        ground, lie = self.ground, self.lie
        if self.clock is not None or not ground.has_moving_parts:
            return 1.0
        moments = [ground.hole.period * (moment + 0.5) / _MOMENTS for moment in range(_MOMENTS)]
        clocks = [None, *[clock for clock in moments if not ground.is_covered(lie, clock)]]
        expected, *scores = self._scores(ground.simulate_at(lie, angle, power, clocks))
        return float(np.mean(np.array(scores) >= expected - _TOLERANCE))

    def legend(self) -> str:
        weights = {"holing out": self.holing, "a kill": self.kill, "a chest": self.chest, "a danger zone": -self.danger}
        extras = "".join([f", {weight:+g} for {event}" for event, weight in weights.items() if weight])
        return f"Score: -1 a tile left to the cup{extras}. A jackpot holes out; a foul is a pit or out of bounds."

    def _scores(self, balls: Any) -> Any:
        fates = balls["fate"]
        scores = self.holing * (fates == constants.HOLED) - self.ground.distances(balls)
        scores += self.kill * balls["kills"] + self.chest * balls["chests"] - self.danger * balls["in_danger"]
        return np.where((fates == constants.FALLEN) | (fates == constants.OUT), self.lost, scores)

    def describe(self, angle: float, power: float) -> str:
        outcome = self.ground.play(Shot(self.lie, angle, power, self.clock))
        if outcome.is_holed() or outcome.is_lost():
            return f"The ball {outcome.describe()}."
        return f"The ball {outcome.describe()}, {self.ground.distance(outcome.end):.1f} tiles from the cup."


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
    """Return the phase space of a shot.

    The weights are in tiles of nearness to the cup. A bot with a skill watches what moves, as a person would.
    """
    ground, lie = game.ground(), me.lie
    lost = -out - ground.distance(lie)
    scorer = ShotScorer(ground, lie, game.clock if moving or skill else None, holing, kill, chest, danger, lost)
    heading, _ = ground.line_up(lie)
    return PhaseSpace(
        scorer,
        {"angle": PhaseSpace.normal(heading, spread), "power": PhaseSpace.triangular(0, 1, 1)},
        wraps=["angle"],
        tremor=TREMOR,
        foul=lost,
        jackpot=holing if holing > 0 else None,
        describe=scorer.describe,
        reliability=scorer.reliability,
        legend=scorer.legend(),
    )


@Golf.report_section
def course(run: Any) -> Section:
    """How hard is each hole, what should its par be, and is there an unintended hole-in-one?"""
    first = run(1, bots="aim", players=1)
    name: str = first.params["course"]
    if is_random(name):
        name = f"{RANDOM}:{first.stats['course_seed'].mean:.0f}"
    loaded = load_course(name)
    holes = pick_holes(loaded, first.params["holes"])
    results = {skill: run(_ROUNDS, bots=skill, players=1, params={"course": name}) for skill in _SKILLS}
    means: dict[str, Any] = {
        skill: {hole.number: result.stats[f"hole_{hole.number}"].mean for hole in holes}
        for skill, result in results.items()
    }
    rows: list[dict[str, Any]] = []
    problems: list[str] = []
    for hole in holes:
        suggested = max(_MIN_PAR, int(means["medium"][hole.number] + 0.5))
        share, ace = Ground(hole).aces()
        if ace is not None and (par := hole.par or suggested) > _MIN_PAR:
            problems.append(f"On {hole}, of par {par}, there is a hole-in-one: {_describe_shot(ace)}.")
        if means["hard"][hole.number] == first.params["stroke_cap"]:
            problems.append(f"Not even the hard bot finishes {hole} under the cap.")
        rows.append(
            {"Hole": f"{hole.number} {hole.title}".strip(), "Par": hole.par, "Suggested": suggested}
            | {skill.capitalize(): means[skill][hole.number] for skill in _SKILLS}
            | {"Tee shots that hole": f"1 in {1 / share:,.0f}" if share else "none"}
        )
    easy, medium, hard = [results[skill].stats["shots"].mean for skill in _SKILLS]
    hardest = max(holes, key=lambda hole: means["medium"][hole.number])
    verdict = (
        f"{loaded.title} takes the easy bot {easy:.0f} shots, the medium one {medium:.0f} and the hard one {hard:.0f}. "
        f"The suggested par is {sum([row['Suggested'] for row in rows])}, and the hardest is {hardest}. "
    )
    verdict += " ".join(problems) or f"No hole-in-one was found where par is above {_MIN_PAR}."
    return Section(verdict, bool(problems), rows, means, x_label="Hole", y_label="Mean shots")


def _describe_shot(ace: Shot) -> str:
    timing = "" if ace.clock is None else f", struck {ace.clock:g} s into the obstacles' period"
    return f"angle {ace.angle:g}, power {ace.power:g}{timing}"
