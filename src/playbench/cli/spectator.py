"""A game between bots, shown in the terminal."""

import time
from collections.abc import Callable
from typing import Any

from rich.console import Console

from playbench.cli.positions import print_position
from playbench.core.game import Game
from playbench.core.referee import Question
from playbench.core.serialize import ORACLE
from playbench.core.view import position
from playbench.loader.job import Job
from playbench.playtest.spectator import Post, Spectator


class TerminalSpectator(Spectator):
    def __init__(self, console: Console, post: Post, job: Job, rate: int, pause: float) -> None:
        super().__init__(post, job, rate)
        self._console, self._pause = console, pause

    def portray(self, game: Game[Any], questions: list[Question]) -> Callable[[], None]:
        seen = position(self._rules, game, ORACLE) | {"text": game.as_text(0)}

        def show() -> None:
            print_position(self._console, seen, self._who)
            if questions:
                time.sleep(self._pause)

        return show
