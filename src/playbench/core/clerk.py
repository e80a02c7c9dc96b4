"""Recorded play: a referee that puts every decision into words, and keeps the game's history."""

from dataclasses import dataclass
from typing import Any

from playbench.core.bot import Bot
from playbench.core.events import Announcement, Decision, Event, Move, Suggestion
from playbench.core.game import Game
from playbench.core.legible import label, legible
from playbench.core.player import Player
from playbench.core.ranges import Ranges, checked_point, checked_ranges
from playbench.core.referee import Referee, options_for


@dataclass(frozen=True)
class Question:
    """A decision, with the live objects that a bot needs to answer it."""

    player: Player
    options: list[Any]
    about: object
    decision: Decision

    def put_to(self, bot: Bot) -> int | dict[str, float]:
        name, ranges = self.decision.name, self.decision.ranges
        if ranges:
            return checked_point(name, ranges, bot.choose_within(self.player, name, ranges, self.about))
        return bot.choose(self.player, name, self.options, self.about)

    def advice_from(self, bot: Bot) -> tuple[int | dict[str, float], Suggestion]:
        """The bot's pick, and the same as a suggestion whose choice is plain data."""
        pick = self.put_to(bot)
        return pick, self.explained(bot, pick)

    def explained(self, bot: Bot, pick: int | dict[str, float]) -> Suggestion:
        """Return the pick that a bot has just made, with its confidence and its reason."""
        choice = self.decision.options[pick] if isinstance(pick, int) else pick
        return Suggestion(choice, *((1.0, "It is the only option.") if len(self.options) == 1 else bot.explain()))


class Clerk(Referee):
    """Plays as a `Referee` does. Subclasses change where answers come from."""

    def __init__(self, game_class: type[Game[Any]], bots: list[Bot]) -> None:
        super().__init__(game_class, bots)
        self.listening = True
        self.history: list[Event] = []

    def answer(self, questions: list[Question]) -> list[Any]:
        """The pick for each of some questions that are open at once."""
        return [question.put_to(self.bots[question.player.seat]) for question in questions]

    def record(self, event: Event) -> None:
        self.history.append(event)

    def choose(self, player: Player, name: str, options: list[Any], about: object, secret: bool) -> int:
        return int(self._settle([self._question(player, name, options, {}, about, secret)])[0])

    def choose_within(self, player: Player, name: str, ranges: Any, about: object, secret: bool) -> dict[str, float]:
        question = self._question(player, name, [], checked_ranges(name, ranges), about, secret)
        return dict(self._settle([question])[0])

    def choose_together(self, players: list[Player], name: str, offer: Any, about: object, secret: bool) -> list[Any]:
        questions = [self._question(player, name, options_for(player, offer), {}, about, secret) for player in players]
        return [question.options[pick] for question, pick in zip(questions, self._settle(questions), strict=True)]

    def announce(self, game: Game[Any], words: tuple[object, ...], to: Player | None) -> None:
        self.record(Announcement(game.round, " ".join(map(label, words)), None if to is None else to.seat))

    def _question(
        self, player: Player, name: str, options: list[Any], ranges: Ranges, about: object, secret: bool
    ) -> Question:
        self.admit(player._game, name, bool(options or ranges))
        labels = [label(option) for option in options]
        decision = Decision(player.seat, name, legible(options), labels, ranges, legible(about, player.seat), secret)
        return Question(player, options, about, decision)

    def _settle(self, questions: list[Question]) -> list[Any]:
        picks = self.answer(questions) if questions else []
        self.remember(picks)
        for question, pick in zip(questions, picks, strict=True):
            self.record(Move(question.player._game.round, question.player.name, question.decision, pick))
        return picks


class Listener:
    """Is told what happens in a game, and changes nothing. Override the methods that you need."""

    def on_start(self, game: Game[Any]) -> None:
        """Called before `setup`."""

    def on_round(self, game: Game[Any]) -> None:
        """Called before each round."""

    def on_questions(self, game: Game[Any], questions: list[Question]) -> None:
        """Called before the bots answer a decision, or all the decisions of a joint one."""

    def on_answers(self, game: Game[Any], questions: list[Question], picks: list[Any]) -> None:
        """Called once they have answered, before the rules go on."""

    def on_event(self, event: Event) -> None:
        """Called with each move and announcement."""

    def on_log(self, words: tuple[object, ...], category: str) -> None:
        """Called with what the rules pass to `self.log`."""

    def on_end(self, game: Game[Any]) -> None:
        """Called after `finish`."""


class ListeningReferee(Clerk):
    """Plays as a `Referee` does, and tells a `Listener` in place of keeping a history."""

    def __init__(self, game_class: type[Game[Any]], bots: list[Bot], listener: Listener) -> None:
        super().__init__(game_class, bots)
        self.listener = listener

    def play(self, game: Game[Any]) -> None:
        self.listener.on_start(game)
        super().play(game)
        self.listener.on_end(game)

    def begin_round(self, game: Game[Any]) -> None:
        self.listener.on_round(game)

    def answer(self, questions: list[Question]) -> list[Any]:
        game = questions[0].player._game
        self.listener.on_questions(game, questions)
        picks = super().answer(questions)
        self.listener.on_answers(game, questions, picks)
        return picks

    def record(self, event: Event) -> None:
        self.listener.on_event(event)

    def log(self, game: Game[Any], words: tuple[object, ...], category: str) -> None:
        self.listener.on_log(words, category)
