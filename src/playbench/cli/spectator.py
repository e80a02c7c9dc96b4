"""A game between bots, shown in the terminal a batch of moves at a time."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rich.console import Console

from playbench.cli.messages import Level, Message, Messenger
from playbench.cli.positions import print_position
from playbench.core.chance import Chance
from playbench.core.clerk import Clerk, Question
from playbench.core.events import Event, Move
from playbench.core.game import Game
from playbench.core.legible import ORACLE, label
from playbench.core.scoring import verdict
from playbench.core.splitmix import game_key
from playbench.core.view import position
from playbench.playtest.display import say
from playbench.playtest.failures import failure_of
from playbench.playtest.job import Job
from playbench.playtest.wording import counted, outcome

_STYLES = {
    Level.DEBUG: "dim",
    Level.SUCCESS: "bold green",
    Level.WARN: "yellow",
    Level.ERR: "red",
    Level.LOG: "magenta",
}


def print_message(console: Console, message: Message) -> None:
    say(console, str(message), _STYLES.get(message.level, ""))


class Spectator(Clerk):
    """The game runs up to `rate` moves ahead of what is shown, so each is planned on what the one before has left."""

    def __init__(self, console: Console, messenger: Messenger, job: Job, rate: int, pause: float) -> None:
        super().__init__(job.source.game_class, [plan.make() for plan in job.bots])
        self._console, self._post, self._job, self._rate, self._pause = console, messenger.post, job, rate, pause
        self._rules = job.rules()
        self._who = [plan.title for plan in job.bots]
        self._unshown: list[Callable[[], None]] = []
        self._planned = self._batches = 0

    def watch(self) -> None:
        job, began = self._job, time.monotonic()
        seats = ", ".join(f"seat {seat}: {bot}" for seat, bot in enumerate(self._who))
        self._post(Level.INFO, f"{job.source.name}, seed {job.seed}, move rate {self._rate} ({seats})")
        game = self._rules.new_game(Chance(game_key(job.seed, 0)), self)
        try:
            self.play(game)
            self._draw_later(game)
            winners, _ = verdict(game)
            scores = ", ".join(f"{player.name} has {label(player.score)}" for player in game._seated)
            self._post_later(Level.SUCCESS if winners else Level.WARN, f"{outcome(game)} Scores: {scores}.")
            figures = {"rounds": game.round, "decisions": game._decisions} | game.stats()
        except (Exception, SystemExit) as error:
            self._show_batch()
            self._post(Level.ERR, f"The game failed ({failure_of(error).kind}).")
            raise
        self._show_batch()
        told = ", ".join(f"{name}: {label(value)}" for name, value in figures.items())
        self._post(Level.INFO, f"{told}. Watched for {time.monotonic() - began:.1f} s.")

    def answer(self, questions: list[Question]) -> list[Any]:
        self._draw_later(questions[0].player._game)
        if self._planned >= self._rate or not (self._planned or self._batches):
            self._show_batch()
        self._unshown.append(partial(time.sleep, self._pause))
        picks = []
        for question in questions:
            pick, advice = question.advice_from(self.bots[question.player.seat])
            why = f"{question.player.name}, confidence {advice.confidence:.0%}: {advice.reason or 'no reason given'}"
            self._post_later(Level.DEBUG, why)
            picks.append(pick)
        return picks

    def record(self, event: Event) -> None:
        self._planned += isinstance(event, Move)
        if seen := event.seen_from(ORACLE):
            self._post_later(Level.INFO, seen["text"])

    def log(self, game: Game[Any], words: tuple[object, ...], category: str) -> None:
        self._post_later(Level.LOG, " ".join(map(label, words)))

    def _post_later(self, level: Level, text: str) -> None:
        self._unshown.append(partial(self._post, level, text))

    def _draw_later(self, game: Game[Any]) -> None:
        seen = position(self._rules, game, ORACLE) | {"text": game.as_text(0)}
        self._unshown.append(partial(print_position, self._console, seen, self._who))

    def _show_batch(self) -> None:
        if self._planned:
            self._batches += 1
            level = Level.INFO if self._rate > 1 else Level.DEBUG
            self._post(level, f"Batch {self._batches}: planned {counted(self._planned, 'move')}.")
        unshown, self._unshown, self._planned = self._unshown, [], 0
        for show in unshown:
            show()
