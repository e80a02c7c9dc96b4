"""What the checks that run in a worker have in common."""

import inspect
from typing import Any

from playbench.core.chance import Chance
from playbench.core.game import Game
from playbench.core.referee import Referee
from playbench.core.splitmix import game_key
from playbench.playtest.failures import designers_frames, spoken_place
from playbench.playtest.stage import Stage


def new_game(stage: Stage, index: int, referee: Referee) -> Game[Any]:
    """Game `index` of the job, not yet set up."""
    return stage.rules.new_game(Chance(game_key(stage.job.seed, index)), referee)


def here() -> str:
    """The line of the designer's code that is running."""
    frames = designers_frames(inspect.currentframe())
    return spoken_place(frames[0].f_code.co_filename, frames[0].f_lineno) if frames else ""


def heartbeat(stage: Stage) -> None:
    """Tell the parent that the worker is getting on."""
    stage.beacon[0] += 1
