"""What golf's benchmarks share: rounds played in this process, since starting a worker takes longer than they do."""

from functools import cache

from playbench.core.chance import Chance, game_key
from playbench.core.factory import GameFactory
from playbench.core.referee import Referee
from playbench.games.golf import Golf
from playbench.loader.job import make_job


def shots_taken(bot: str, courses: list[str]) -> list[int]:
    """In one round of each course. The luck is that of the games of `playbench run --seed 1`."""
    plan, shots = make_job("golf", bots=bot).bots[0], []
    for index, course in enumerate(courses):
        referee = Referee(Golf, [plan.make()])
        game = _rules_of(course).new_game(Chance(game_key(1, index)), referee)
        referee.play(game)
        shots += game.stats()["shots"]
    return shots


@cache
def _rules_of(course: str) -> GameFactory:
    return make_job("golf", params={"course": course}).factory()
