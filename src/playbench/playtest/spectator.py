"""Watching a game a few moves at a time, with console messages, for `watch` and the simulator."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import partial
from typing import Any

from rich.console import Console

from playbench.bots.explain import training_of
from playbench.checks.automatic import require_fair_advice
from playbench.core.chance import Chance, game_key
from playbench.core.decisions import Event, Move, Suggestion
from playbench.core.game import Game, winners_of
from playbench.core.internals import decisions_asked, game_of, seated
from playbench.core.referee import Question, RecordingReferee
from playbench.core.serialize import ORACLE, label
from playbench.core.text import describe_outcome, pluralize
from playbench.loader.failures import failure_of
from playbench.loader.job import Job
from playbench.terminal import say

HIGH_RATE = 250


class Level(StrEnum):
    """The severity of a console message."""

    DEBUG = "DEBUG"
    INFO = "INFO"
    SUCCESS = "SUCCESS"
    WARN = "WARN"
    ERR = "ERR"
    LOG = "LOG"


Post = Callable[[Level, str], None]

_STYLES = {
    Level.DEBUG: "dim",
    Level.SUCCESS: "bold green",
    Level.WARN: "yellow",
    Level.ERR: "red",
    Level.LOG: "magenta",
}


@dataclass(frozen=True)
class Message:
    """A console message, as plain data for a terminal or a page to show."""

    level: Level
    text: str
    time: datetime = field(default_factory=datetime.now)

    def __str__(self) -> str:
        return f"{self.time:%H:%M:%S} {self.level:7} {self.text}"


@dataclass(frozen=True)
class Messenger:
    """Stamps messages with the time, and hands on those that are wanted."""

    deliver: Callable[[Message], None]
    debug: bool = False

    def post(self, level: Level, text: str) -> None:
        if self.debug or level is not Level.DEBUG:
            self.deliver(Message(level, text))


def print_message(console: Console, message: Message) -> None:
    say(console, str(message), _STYLES.get(message.level, ""))


# Watching


class Spectator(RecordingReferee):
    """Plays a game up to `rate` moves ahead of what is shown, for the terminal or the simulator's page."""

    def __init__(self, post: Post, job: Job, rate: int) -> None:
        super().__init__(job.source.game_class, [spec.make() for spec in job.bots])
        self._post, self._job, self._rate = post, job, rate
        self._factory = job.factory()
        require_fair_advice(job, self._factory, job.bots)
        self._who = [spec.title for spec in job.bots]
        self._unshown: list[Callable[[], None]] = []
        self._planned = self._batches = 0
        self._training_told: set[str] = set()

    def portray(self, game: Game[Any], questions: list[Question]) -> Callable[[], None]:
        """Note the position, and return the function that will show it. There are no `questions` once it is over."""
        raise NotImplementedError

    def watch(self) -> None:
        job, began = self._job, time.monotonic()
        if self._rate > HIGH_RATE:
            self._post(Level.WARN, f"A move rate above {HIGH_RATE} may mean a long wait before each batch is shown.")
        seats = ", ".join(f"seat {seat}: {bot}" for seat, bot in enumerate(self._who))
        self._post(Level.INFO, f"{job.source.name}, seed {job.seed}, move rate {self._rate} ({seats})")
        game = self._factory.new_game(Chance(game_key(job.seed, 0)), self)
        try:
            self.play(game)
            self._unshown.append(self.portray(game, []))
            winners, _ = winners_of(game)
            scores = ", ".join(f"{player.name} has {label(player.score)}" for player in seated(game))
            self._post_later(Level.SUCCESS if winners else Level.WARN, f"{describe_outcome(game)} Scores: {scores}.")
            figures = {"rounds": game.round, "decisions": decisions_asked(game)} | game.stats()
        except (Exception, SystemExit) as error:
            self._post_later(Level.ERR, f"The game failed ({failure_of(error).kind}).")
            self._show_batch()
            raise
        told = ", ".join(f"{name}: {label(value)}" for name, value in figures.items())
        self._unshown.append(lambda: self._post(Level.INFO, f"{told}. Watched for {time.monotonic() - began:.1f} s."))
        self._show_batch()

    def answer(self, questions: list[Question]) -> list[Any]:
        self._unshown.append(self.portray(game_of(questions[0].player), questions))
        if self._is_batch_complete(questions):
            self._show_batch()
        return self._decide(questions)

    def record(self, event: Event) -> None:
        self._planned += isinstance(event, Move)
        if seen := event.seen_from(ORACLE):
            self._post_later(Level.INFO, seen["text"])

    def log(self, game: Game[Any], words: tuple[object, ...], category: str) -> None:
        self._post_later(Level.LOG, " ".join(map(label, words)))

    def _is_batch_complete(self, questions: list[Question]) -> bool:
        return self._planned >= self._rate or not (self._planned or self._batches)

    def _decide(self, questions: list[Question]) -> list[Any]:
        return [self._consult(question)[0] for question in questions]

    def _consult(self, question: Question) -> tuple[Any, Suggestion]:
        player = question.player
        pick, advice = question.advice_from(self.bots[player.seat])
        for note in training_of(self.bots[player.seat]):
            if (words := f"{player.name} ({self._who[player.seat]}) {note}.") not in self._training_told:
                self._training_told.add(words)
                self._post_later(Level.INFO, words)
        sure = "" if advice.confidence is None else f", confidence {advice.confidence:.0%}"
        why = f"{player.name}{sure}: {advice.reason or 'no reason given'}"
        self._post_later(Level.DEBUG, why)
        return pick, advice

    def _post_later(self, level: Level, text: str) -> None:
        self._unshown.append(partial(self._post, level, text))

    def _show_batch(self) -> None:
        if self._planned:
            self._batches += 1
            level = Level.INFO if self._rate > 1 else Level.DEBUG
            self._post(level, f"Batch {self._batches}: planned {pluralize(self._planned, 'move')}.")
        unshown, self._unshown, self._planned = self._unshown, [], 0
        for show in unshown:
            show()
