"""Referees, which run a game and put its decisions to the bots, and the base classes `Bot` and `Listener`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Final

from playbench.core.chance import Chance, Word, branch_key, to_list
from playbench.core.decisions import (
    Announcement,
    Decision,
    Event,
    Move,
    Ranges,
    Suggestion,
    validate_point,
    validate_ranges,
)
from playbench.core.errors import EndlessGameError, RulesError
from playbench.core.game import Game
from playbench.core.options import DONE, PASS, Framing, for_player, locate_source
from playbench.core.player import Player
from playbench.core.serialize import label, to_plain
from playbench.core.series import PickSeries
from playbench.core.snapshot import RoundLog

if TYPE_CHECKING:
    from playbench.core.tracer import Tracer

SeriesOffer = Callable[[Player], PickSeries]
"""Makes a player's series. In a joint decision it lists the options only then, so that they follow a redeal."""


OpenMove = tuple[int, int, str, Any]
"""The round, the seat, the decision and the choice of a move that all have seen. Declining is no move."""
MOVES_RECALLED: Final = 8
"""How many of the latest open moves a bot can count on."""


class Bot:
    """Answers one seat's decisions. Its memory and its chance lie outside the game, and out of snapshots."""

    def __init__(self) -> None:
        self.label = ""
        self.chance = Chance(0)
        self.looks_at_game = True
        """Whether the bot reads the game, so that a live match must redeal its secrets first."""
        self.looks_ahead = False
        """Whether the referee must keep the `RoundLog`, from which the bot plays rollouts."""
        self.recalls_moves = False
        """Whether the referee must keep its `open_moves`."""

    @classmethod
    def trial_arguments(cls, arguments: dict[str, Any]) -> tuple[dict[str, Any], float]:
        """Return arguments for a quick and repeatable trial, and how many times as long the given ones take."""
        return arguments, 1.0

    def begin(self, key: Word) -> None:
        """Get ready for a new game, whose course must not depend on the games played before."""
        self.chance._restart(key)

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        """Return the position in `options` of the one to take."""
        raise NotImplementedError

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        """Return a number for each of `ranges`, by name."""
        raise NotImplementedError

    def end(self, game: Game[Any], seat: int) -> None:
        """Hear how a game of a run has ended. Only a bot that learns cares."""

    def explain(self) -> tuple[float | None, str]:
        """Return the confidence and the reason of the last choice among several."""
        raise NotImplementedError

    def unused_answers(self) -> dict[str, list[str]]:
        """Return the decisions that the bot can answer but was never asked, each with the names that it may mean."""
        return {}


class Referee:
    """Runs a game's hooks in order, and passes each decision straight to its seat's bot. Nothing is recorded."""

    def __init__(self, game_class: type[Game[Any]], bots: list[Bot]) -> None:
        self.bots = bots
        self.listening = False
        """Whether announcements and notes are worth putting into words."""
        self.is_recording = False
        """Whether decisions are put into plain data, and so need their `Framing`."""
        self.keeps_round_log = False
        self.round_log: RoundLog | None = None
        self.open_moves: list[OpenMove] | None = None
        self.tracer: Tracer | None = None
        """In a replay for inference, whom the parts tell what happens to their secrets."""
        self.dealer: Any = None
        """In an experiment, a function that sees each card dealt to a player and may pick another."""
        self.heartbeat: Any = [0]
        """Counts the rollouts that bots have played, so that the parent process can tell long thinking from a hang."""
        self.max_rounds = game_class.max_rounds
        self.max_decisions = game_class.max_decisions

    def play(self, game: Game[Any]) -> None:
        """Play a new game to its end."""
        self.set_up(game)
        while self.play_round(game):
            pass
        for seat in range(len(self.bots)):
            self.bots[seat].end(game, seat)

    def set_up(self, game: Game[Any]) -> None:
        self.open_moves = None
        for seat in range(len(self.bots)):
            bot = self.bots[seat]
            bot.begin(branch_key(game.chance._key, -1 - seat))
            self.keeps_round_log = self.keeps_round_log or bot.looks_ahead
            if bot.recalls_moves:
                self.open_moves = []
        if self.keeps_round_log:
            self.round_log = None
            self.begin_log(game, True)
        game.setup()
        for tracker in game._trackers:
            tracker._reset_counts()

    def play_round(self, game: Game[Any]) -> bool:
        """Play the next round. Return False if the game is over instead."""
        if self.keeps_round_log:
            self.begin_log(game, False)
        over = game.is_over()
        if over is not False and over:
            if over is not True and callable(over):
                raise RulesError("is_over() returned a method. Call it, with ().")._blame_on(type(game).is_over)
            game.finish()
            return False
        if game.round >= self.max_rounds:
            raise EndlessGameError(
                f"The game was not over after {self.max_rounds:,} rounds. Look at is_over(), or raise "
                "max_rounds in the game's class."
            )._blame_on(type(game).is_over)
        game.round += 1
        self.begin_round(game)
        game.play_round()
        return True

    def begin_log(self, game: Game[Any], is_new: bool) -> None:
        """Begin the `RoundLog` of the next round, or of `setup` if the game `is_new`."""
        last = self.round_log
        past = None if last is None else last.past.after(last.snapshot, last.is_new, last.picks, game)
        self.round_log = RoundLog(game, is_new, past)

    def choose(
        self, player: Player, name: str, options: list[Any], about: object, secret: bool, framing: Framing | None
    ) -> int:
        """Return the position of the option that `player` takes."""
        game = player._game
        game._decisions += 1
        if game._decisions > self.max_decisions or not options:
            self._refuse(game, name)
        pick = self.bots[player.seat].choose(player, name, options, about)
        if self.round_log is not None:
            self.round_log.picks.append(pick)
        if self.open_moves is not None:
            self.note_moves([player], name, [[options[pick]]], secret)
        return pick

    def choose_within(
        self, player: Player, name: str, ranges: Any, about: object, secret: bool, framing: Framing | None
    ) -> dict[str, float]:
        self.admit(player._game, name, True)
        checked = validate_ranges(name, ranges)
        point: dict[str, float] = validate_point(
            name, checked, self.bots[player.seat].choose_within(player, name, checked, about)
        )
        self.remember([point.copy()])
        return point

    def choose_together(
        self, players: list[Player], name: str, offer: Any, about: object, secret: bool, framing: Framing | None
    ) -> list[Any]:
        """Return the option that each player takes.

        The rules do not run in between, so no bot sees another's answer.
        """
        picks: list[int] = []
        chosen: list[Any] = []
        for player in players:
            options = options_for(player, offer)
            self.admit(player._game, name, len(options) > 0)
            picks.append(self.bots[player.seat].choose(player, name, options, about))
            chosen.append(options[picks[-1]])
        self.remember(picks)
        if self.open_moves is not None:
            self.note_moves(players, name, [[choice] for choice in chosen], secret)
        return chosen

    def choose_several(
        self, players: list[Player], name: str, offer: SeriesOffer, about: object, secret: bool, framing: Framing | None
    ) -> list[PickSeries]:
        """Return each player's series, finished. The rules do not run in between, so no bot sees another's picks."""
        finished: list[PickSeries] = []
        for player in players:
            finished.append(offer(player))
            self.finish_series(player, name, finished[-1], about)
        if self.round_log is not None:
            self.round_log.picks += [series.picks for series in finished]
        if self.open_moves is not None:
            self.note_moves(players, name, [series.picked for series in finished], secret)
        return finished

    def finish_series(self, player: Player, name: str, series: PickSeries, about: object) -> None:
        """Have `decide` make the picks that a series still needs."""
        player._pick_series = series
        try:
            while series.options:
                self.admit(player._game, name, True)
                series.take(self.decide(player, name, series.options, about))
        finally:
            player._pick_series = None

    def decide(self, player: Player, name: str, options: list[Any], about: object) -> int:
        return self.bots[player.seat].choose(player, name, options, about)

    def remember(self, picks: list[Any]) -> None:
        if self.round_log is not None:
            self.round_log.picks += picks

    def note_moves(self, players: list[Player], name: str, choices: list[list[Any]], secret: bool) -> None:
        """Add to `open_moves` what each of the players chose."""
        if self.open_moves is not None and not secret:
            for at, player in enumerate(players):
                for choice in choices[at]:
                    if choice is not None:
                        self.open_moves.append((player._game.round, player.seat, name, choice))

    def begin_round(self, game: Game[Any]) -> None:
        pass

    def announce(self, game: Game[Any], words: tuple[object, ...], to: Player | None) -> None:
        pass

    def log(self, game: Game[Any], words: tuple[object, ...], category: str) -> None:
        pass

    def admit(self, game: Game[Any], name: str, has_options: bool) -> None:
        """Count a decision, or refuse it. `choose` spells this out, to save a call on the busiest path."""
        game._decisions += 1
        if game._decisions > self.max_decisions or not has_options:
            self._refuse(game, name)

    def _refuse(self, game: Game[Any], name: str) -> None:
        if game._decisions > self.max_decisions:
            raise EndlessGameError(
                f"The game was not over after {self.max_decisions:,} decisions, the last called {name!r}. "
                "Look at the loop around it, or raise max_decisions in the game's class."
            )
        raise RulesError(f"The decision {name!r} has no options. Offer one such as 'pass', or skip the decision.")


def options_for(player: Player, offer: Any) -> list[Any]:
    """Return one player's options in a joint decision. They are listed only now, so that they follow a redeal."""
    return offer if isinstance(offer, list) else to_list(offer(player))


@dataclass(frozen=True)
class Question:
    """A decision, with the live objects that a bot needs to answer it."""

    player: Player
    options: list[Any]
    about: object
    decision: Decision
    series: PickSeries | None = None
    """The series of picks that the question is about, if any."""

    def put_to(self, bot: Bot) -> int | dict[str, float]:
        """Return the bot's pick: a position among the options, or a point within the ranges."""
        name, ranges = self.decision.name, self.decision.ranges
        if ranges:
            return validate_point(name, ranges, bot.choose_within(self.player, name, ranges, self.about))
        if self.series is None:
            return bot.choose(self.player, name, self.options, self.about)
        self.player._pick_series = self.series
        try:
            return bot.choose(self.player, name, self.options, self.about)
        finally:
            self.player._pick_series = None

    def next_pick(self) -> "Question":
        """Return the question for the next pick, given this one for a whole series."""
        whole, series = self.decision, self.series
        assert series is not None
        may_stop = len(series.options) > len(series.offered)
        decision = replace(
            whole,
            options=[whole.options[at] for at in series.offered] + [None] * may_stop,
            labels=[whole.labels[at] for at in series.offered] + [DONE] * may_stop,
            picked=[whole.options[at] for at in series.positions],
            picked_labels=[whole.labels[at] for at in series.positions],
        )
        return Question(self.player, series.options, self.about, decision, series)

    def picks_for(self, rest: list[Any], may_be_too_few: bool = False) -> list[int]:
        """Return the picks that finish the series with these options or labels, or raise `IllegalChoiceError`.

        If they `may_be_too_few` and are, the picks leave the series open.
        """
        series, decision = self.series, self.decision
        assert series is not None
        whole, left = series.picked.copy(), series.left()
        for at in map(decision._position_of, rest):
            looks = decision.options[at], decision.labels[at]
            alike = [place for place, item in enumerate(left) if (to_plain(item), label(item)) == looks]
            whole.append(left.pop(alike[0]) if alike else self.options[at])
        padding = left[: max(0, series.at_least - len(whole))] if may_be_too_few else []
        trial = series.restarted()
        for pick in series.picks:
            trial.take(pick)
        trial.follow(series.positions_of(decision.name, whole + padding))
        return trial.picks[len(series.picks) :][: len(rest) if padding else None]

    def advice_from(self, bot: Bot) -> tuple[int | dict[str, float], Suggestion]:
        """Return the bot's pick, and the same as a suggestion whose choice is plain data."""
        pick = self.put_to(bot)
        return pick, self.suggestion_for(bot, pick)

    def suggestion_for(self, bot: Bot, pick: int | dict[str, float]) -> Suggestion:
        """Return the pick that a bot has just made, with its confidence and its reason."""
        choice = self.decision.options[pick] if isinstance(pick, int) else pick
        return Suggestion(choice, *((1.0, "It is the only option.") if len(self.options) == 1 else bot.explain()))


class RecordingReferee(Referee):
    """A referee that converts each decision to plain data, and keeps the history. Subclasses override `answer`."""

    def __init__(self, game_class: type[Game[Any]], bots: list[Bot]) -> None:
        super().__init__(game_class, bots)
        self.listening = self.is_recording = True
        self.history: list[Event] = []

    def answer(self, questions: list[Question]) -> list[Any]:
        """Return the pick for each of some questions that are open at once."""
        return [question.put_to(self.bots[question.player.seat]) for question in questions]

    def answer_series(self, wholes: list[Question]) -> None:
        """Finish the series of some questions, by putting their picks to `answer`. It may leave one open with None."""
        while questions := [whole.next_pick() for whole in wholes if whole.series and whole.series.options]:
            for question, pick in zip(questions, self.answer(questions), strict=True):
                if question.series and pick is not None:
                    self.admit(question.player._game, question.decision.name, True)
                    question.series.take(pick)

    def record(self, event: Event) -> None:
        self.history.append(event)

    def choose(
        self, player: Player, name: str, options: list[Any], about: object, secret: bool, framing: Framing | None
    ) -> int:
        question = self._make_question(player, name, options, {}, about, secret, framing)
        return int(self._answer_and_record([question])[0])

    def choose_within(
        self, player: Player, name: str, ranges: Any, about: object, secret: bool, framing: Framing | None
    ) -> dict[str, float]:
        question = self._make_question(player, name, [], validate_ranges(name, ranges), about, secret, framing)
        return dict(self._answer_and_record([question])[0])

    def choose_together(
        self, players: list[Player], name: str, offer: Any, about: object, secret: bool, framing: Framing | None
    ) -> list[Any]:
        questions = [
            self._make_question(player, name, options_for(player, offer), {}, about, secret, framing)
            for player in players
        ]
        return [
            question.options[pick] for question, pick in zip(questions, self._answer_and_record(questions), strict=True)
        ]

    def choose_several(
        self, players: list[Player], name: str, offer: SeriesOffer, about: object, secret: bool, framing: Framing | None
    ) -> list[PickSeries]:
        all_series, wholes = [offer(player) for player in players], []
        for player, series in zip(players, all_series, strict=True):
            decision = _decision_of(player, name, series.items, {}, about, secret, framing)
            decision = replace(decision, at_least=series.at_least, at_most=series.at_most)
            wholes.append(Question(player, series.items, about, decision, series))
        self.answer_series(wholes)
        self.remember([series.picks for series in all_series])
        self.note_moves(players, name, [series.picked for series in all_series], secret)
        for whole, series in zip(wholes, all_series, strict=True):
            if series.picks or series.picked or secret:
                self.record(Move(whole.player._game.round, whole.player.name, whole.decision, series.positions))
        return all_series

    def announce(self, game: Game[Any], words: tuple[object, ...], to: Player | None) -> None:
        self.record(Announcement(game.round, " ".join(map(label, words)), None if to is None else to.seat))

    def _make_question(
        self,
        player: Player,
        name: str,
        options: list[Any],
        ranges: Ranges,
        about: object,
        secret: bool,
        framing: Framing | None,
    ) -> Question:
        self.admit(player._game, name, bool(options or ranges))
        return Question(player, options, about, _decision_of(player, name, options, ranges, about, secret, framing))

    def _answer_and_record(self, questions: list[Question]) -> list[Any]:
        picks = self.answer(questions) if questions else []
        self.remember(picks)
        for question, pick in zip(questions, picks, strict=True):
            self.record(Move(question.player._game.round, question.player.name, question.decision, pick))
            if self.open_moves is not None and question.options:
                decision = question.decision
                self.note_moves([question.player], decision.name, [[question.options[pick]]], decision.secret)
        return picks


def _decision_of(
    player: Player, name: str, options: list[Any], ranges: Ranges, about: object, secret: bool, framing: Framing | None
) -> Decision:
    """Return a decision as plain data."""
    assert framing is not None
    kind, prompt, source = framing
    if not isinstance(prompt, str):
        raise RulesError(f"The prompt of {name!r} is the question in words, not {prompt!r}.")
    may_pass = kind in ("optional", "reaction")
    labels = [PASS if may_pass and option is None else label(option) for option in options]
    source = for_player(source, player)
    return Decision(
        player.seat,
        name,
        to_plain(options),
        labels,
        ranges,
        to_plain(about, player.seat),
        secret,
        kind,
        prompt,
        None if source is None else locate_source(source, player),
        at_least=0 if may_pass else 1,
    )


class Listener:
    """The callbacks that tell what happens in a game. They must change nothing. Override those that you need."""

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


class ListeningReferee(RecordingReferee):
    """A referee that tells a `Listener` in place of keeping a history."""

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
