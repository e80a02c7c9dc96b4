"""Games in the terminal: one between a person and bots for `play`, and one between bots for `watch`."""

import inspect
import io
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from typing import Any

from rich.console import Console

from playbench.bots.trees import NOT_ON_OFFER, first_doc_line, normalize_name
from playbench.checks.automatic import require_fair_advice
from playbench.core.chance import Chance, game_key
from playbench.core.decisions import Decision, Event, Suggestion, validate_point
from playbench.core.errors import CannotRedealError, IllegalChoiceError, ReplayError, RulesError, nearest
from playbench.core.factory import GameFactory
from playbench.core.game import Game, winners_of
from playbench.core.internals import game_of, parts_of
from playbench.core.match import MatchState
from playbench.core.options import DONE, first_equals
from playbench.core.referee import Bot, Question, RecordingReferee
from playbench.core.serialize import ORACLE, label
from playbench.core.series import describe_bounds
from playbench.core.text import (
    card_details,
    describe,
    describe_outcome,
    player_values,
    pluralize,
    without_bookkeeping,
)
from playbench.core.view import position, text_of
from playbench.learning.examples import Recorder
from playbench.loader.failures import failure_of
from playbench.loader.job import Job
from playbench.playtest.spectator import Post, Spectator
from playbench.terminal import TextTable, print_table, say
from playbench.workers.native_bots import BotCompiler

HINT, QUIT = object(), object()


_COMMANDS = {"hint": HINT, "quit": QUIT, "exit": QUIT}


class Menu:
    """What a person may answer: a decision's options, equal ones once, or its ranges, and after them any goals."""

    def __init__(self, decision: Decision, goals: Mapping[str, str]) -> None:
        self._decision = decision
        self._goals = goals
        looks = [(text, repr(option)) for text, option in zip(decision.labels, decision.options, strict=True)]
        self._positions = sorted(set(first_equals(looks)))
        self._names = [*(decision.labels[at] for at in self._positions), *goals]
        self._numbered = not decision.ranges and not any(text.lstrip("-").isdigit() for text in decision.labels)

    def show(self, console: Console) -> None:
        for axis, (low, high) in self._decision.ranges.items():
            say(console, f"  {axis}: {label(low)} to {label(high)}")
        entries = [f"{at + 1}) " * self._numbered + text for at, text in enumerate(self._names)]
        count = len(self._positions)
        _list(console, entries[:count], [card_details(self._decision.options[at]) for at in self._positions])
        if self._goals:
            say(console, "or a goal:")
            _list(console, entries[count:], list(self._goals.values()))

    def parse(self, typed: str) -> Any:
        """Return what was typed as an option's position, a list of those, a point, a goal's name, `HINT` or `QUIT`.

        An entry outranks a command of the same name.
        """
        word = typed.casefold()
        if word in _COMMANDS and word not in map(str.casefold, self._names):
            return _COMMANDS[word]
        if (at := self._entry(typed)) is not None:
            return self._positions[at] if at < len(self._positions) else self._names[at]
        if self._decision._is_series and len(words := typed.split("," if "," in typed else None)) > 1:
            return [self._option(word) for word in map(str.strip, words) if word and not self._is_done(word)]
        if ranges := self._decision.ranges:
            try:
                numbers = [float(text) for text in typed.replace(",", " ").split()]
                return validate_point(self._decision.name, ranges, numbers)
            except ValueError:
                raise IllegalChoiceError(f"Type a number for each of: {', '.join(ranges)}.") from None
        raise IllegalChoiceError(f"That is not one of the options. {nearest(typed, self._names)}")

    def _is_done(self, typed: str) -> bool:
        """Return whether a word of a list only says that it ends."""
        at = self._entry(typed)
        if at is None:
            return typed.casefold() == DONE.casefold()
        return at < len(self._positions) and self._decision.options[self._positions[at]] is None

    def _option(self, typed: str) -> int:
        at = self._entry(typed)
        if at is None or at >= len(self._positions):
            raise IllegalChoiceError(f"{typed!r} is not one of the options. {nearest(typed, self._decision.labels)}")
        return self._positions[at]

    def _entry(self, typed: str) -> int | None:
        """Find an entry by its name, its number or its first letters."""
        for spelling in (str, str.casefold, normalize_name):
            names = [spelling(name) for name in self._names]
            if spelling(typed) in names:
                return names.index(spelling(typed))
        if typed.isdigit():
            return int(typed) - 1 if self._numbered and typed in map(str, range(1, len(names) + 1)) else None
        begun = {name for name in self._names if typed and name.casefold().startswith(typed.casefold())}
        return self._names.index(begun.pop()) if len(begun) == 1 else None


def _print_question(console: Console, question: Question) -> None:
    decision = question.decision
    words = decision.prompt or decision.name
    if question.about is not None:
        about = describe(decision.about)
        words += f" ({about})" if words.endswith(("?", ".", "!", ":")) else f": {about}"
    say(console, f"\n{words}", "bold")
    if decision.picked:
        say(console, f"So far: {', '.join(decision.picked_labels)}")
    if decision._is_series:
        more = describe_bounds(
            max(0, decision.at_least - len(decision.picked)), decision.at_most - len(decision.picked)
        )
        task = "Put these in order" if decision.kind == "order" else f"Pick {more}" + " more" * bool(decision.picked)
        say(console, f"{task}: one at a time, or several with commas between.", "dim")


def _list(console: Console, entries: list[str], details: list[str]) -> None:
    if any(details) or max(map(len, entries), default=0) > 20:
        for entry, detail in zip(entries, details, strict=True):
            say(console, f"  {entry}" + f"  ({detail})" * bool(detail))
    elif entries:
        say(console, "  " + "   ".join(entries))


def print_position(console: Console, seen: dict[str, Any], who: Sequence[str]) -> None:
    """Print the game's own text, or else its attributes. `who` says who sits at each seat."""
    seen = without_bookkeeping(seen)
    say(console, f"\nRound {seen['round']}", "bold")
    players = {f"{player['name']} ({sitter})": player for player, sitter in zip(seen["players"], who, strict=True)}
    if seen["text"]:
        say(console, seen["text"])
        if any(player["score"] for player in players.values()):
            say(console, "Scores: " + ", ".join(f"{name} {label(one['score'])}" for name, one in players.items()))
        return
    for name, value in seen["table"].items():
        if isinstance(value, dict) and value.get("part") == "supply":
            print_table(console, _supply_table(name, value), wrap=True)
        else:
            say(console, f"{name.replace('_', ' ')}: {describe(value)}")
    names = list(dict.fromkeys(name for player in players.values() for name in player_values(player)))
    rows: list[Any] = [[title, *(describe(one.get(name, "")) for name in names)] for title, one in players.items()]
    headings = ["", *(name.replace("_", " ") for name in names)]
    print_table(console, TextTable(headings, rows, words=len(headings)), wrap=True)


def _supply_table(name: str, supply: dict[str, Any]) -> TextTable:
    rows: list[Any] = [[pile, str(supply["left"][pile]), card_details(card)] for pile, card in supply["cards"].items()]
    return TextTable([name.replace("_", " "), "left", ""], rows, words=3)


class RedealingAdviser:
    """Asks a bot that could peek in a redealt copy of the game, as a live table does, to hide the person's cards."""

    def __init__(self, factory: GameFactory, seed: int, bots: list[Bot], warn: Callable[[str], None]) -> None:
        self._factory, self._seed, self._bots, self._warn = factory, seed, bots, warn
        self._match: MatchState | None = None
        self._unfed: list[tuple[int, Any]] = []
        self._is_down = False

    def note(self, questions: list[Question], picks: list[Any]) -> None:
        self._unfed += zip([question.player.seat for question in questions], picks, strict=True)

    def advice(self, question: Question) -> tuple[Any, Suggestion]:
        seat, game = question.player.seat, game_of(question.player)
        has_secrets = parts_of(game) or self._factory.secret_parameters
        if has_secrets and self._bots[seat].looks_at_game and len(question.options) != 1 and not self._is_down:
            with redirect_stdout(io.StringIO()):  # the rules have printed it all before
                try:
                    return self._caught_up().consult(seat, seat)
                except (CannotRedealError, ReplayError) as error:
                    reason = error
            self._is_down = True
            self._warn(f"From here on, strategies see the real game. {reason}")
        return question.advice_from(self._bots[seat])

    def _caught_up(self) -> MatchState:
        try:
            self._match = self._match or MatchState(self._factory, self._seed, 0, self._bots.__getitem__)
            while self._unfed:
                self._match.feed(*self._unfed.pop(0))
        except Exception as error:  # the real game got past this, so it is the copy that fails
            raise ReplayError(str(error)) from None
        return self._match


class _Quit(BaseException):
    pass


def play_in_terminal(console: Console, job: Job, seat: int, recorder: Recorder | None = None) -> None:
    """Play one game. The job's bot at the person's seat is their coach."""
    factory = job.factory()
    table = _TerminalTable(console, job, factory, seat, recorder)
    game = factory.new_game(Chance(game_key(job.seed, 0)), table)
    welcome = f"{job.source.name}, seed {job.seed}. You are seat {seat}. Type hint for advice, or quit to leave."
    say(console, welcome, "bold")
    say(console, inspect.cleandoc(factory.game_class.__doc__ or "") + "\n", "dim")
    try:
        table.play(game)
        table.show(game)
        winners, sides = winners_of(game)
        say(console, f"\n{describe_outcome(game)}{' You win!' * (winners >> seat & 1 and sides == 1)}", "bold")
    except _Quit:
        say(console, "\nYou left the game.")
    finally:
        if recorder:
            say(console, f"Recorded {pluralize(recorder.added, 'move')} in {recorder.path}.")


class _TerminalTable(RecordingReferee):
    """The referee of a game in the terminal, which shows the person their seat's view and no more."""

    def __init__(self, console: Console, job: Job, factory: GameFactory, seat: int, recorder: Recorder | None) -> None:
        compiler = BotCompiler(factory)
        super().__init__(factory.game_class, [compiler.speed_up(plan.make()) for plan in job.bots])
        self._console, self._factory, self._seat, self._recorder = console, factory, seat, recorder
        self._who = ["you" if at == seat else plan.title for at, plan in enumerate(job.bots)]
        self._coach = job.bots[seat].title
        self._goal_chance = Chance(job.seed)
        self._why_no_hints = ""
        self._typed_ahead: deque[int] = deque()
        """The picks that are still to come of a list that the person has typed."""
        require_fair_advice(job, factory, [*job.bots[:seat], *job.bots[seat + 1 :]])
        try:
            require_fair_advice(job, factory, [job.bots[seat]])
        except RulesError as error:  # the game can go on without its coach
            self._why_no_hints = str(error)
        self._screen = RedealingAdviser(factory, job.seed, self.bots, lambda warning: say(console, warning, "yellow"))

    def play_round(self, game: Game[Any]) -> bool:
        """Play a round. If the game cannot be copied and only the coach looks ahead, play on without hints."""
        if self.keeps_round_log and [bot for bot in self.bots if bot.looks_ahead] == [self.bots[self._seat]]:
            try:
                self._factory.snapshots.copy(game, self)
            except RulesError as error:
                self.keeps_round_log, self.round_log, self._why_no_hints = False, None, str(error)
        return super().play_round(game)

    def begin_log(self, game: Game[Any], is_new: bool) -> None:
        with redirect_stdout(io.StringIO()):  # this may replay the last round, which has printed it all before
            super().begin_log(game, is_new)

    def answer(self, questions: list[Question]) -> list[Any]:
        picks = [self._ask(one) if one.player.seat == self._seat else self._screen.advice(one)[0] for one in questions]
        self._screen.note(questions, picks)
        return picks

    def record(self, event: Event) -> None:
        if seen := event.seen_from(self._seat):
            say(self._console, f"  {seen['text']}", "cyan")

    def show(self, game: Game[Any]) -> None:
        print_position(self._console, position(self._factory, game, self._seat), self._who)

    def _ask(self, question: Question) -> Any:
        if question.decision._is_automatic:
            return 0
        if not question.decision.picked:  # the table does not change between the picks of a series
            self.show(game_of(question.player))
        if self._recorder is None or len(question.options) == 1:  # no tree is asked about a forced move
            return self._answer_from_person(question, {})[0]
        words = self._recorder.vocabulary
        answers = words.answers(game_of(question.player), question.player)
        if not question.decision.picked:
            say(self._console, "")
            for (name, function), answer in zip(words.questions.items(), answers, strict=True):
                meaning = f"  ({first_doc_line(function)})" * bool(first_doc_line(function))
                say(self._console, f"  {name}? {'yes' if answer else 'no'}{meaning}", "green" if answer else "dim")
        pick, action = self._answer_from_person(
            question, {name: first_doc_line(goal) for name, goal in words.goals.items()}
        )
        if action:
            self._recorder.add(answers, action)
        return pick

    def _answer_from_person(self, question: Question, goals: dict[str, str]) -> tuple[Any, str]:
        """Return the person's pick, and the name of the action. A point that they typed has no name."""
        decision, hint = question.decision, ""
        if self._typed_ahead:
            pick = self._typed_ahead.popleft()
            return pick, decision.labels[pick]
        _print_question(self._console, question)
        menu = Menu(decision, goals)
        menu.show(self._console)
        while True:
            try:
                meant = menu.parse(_typed())
                if meant is QUIT:
                    raise _Quit
                if meant is HINT:
                    hint = hint or self._hint(question)
                    say(self._console, hint, "green")
                elif isinstance(meant, str):
                    return self._pick_by_goal(question, meant), meant
                elif isinstance(meant, list):
                    named = [decision.options[at] for at in meant]
                    self._typed_ahead += question.picks_for(named, may_be_too_few=True)
                    return self._answer_from_person(question, goals)
                else:
                    return meant, decision.labels[meant] if decision.labels else ""
            except IllegalChoiceError as error:
                say(self._console, str(error), "yellow")

    def _pick_by_goal(self, question: Question, goal: str) -> Any:
        assert self._recorder is not None
        me, ranges = question.player, question.decision.ranges
        choice = self._recorder.vocabulary.resolve(goal, game_of(me), me, question.options or ranges, self._goal_chance)
        if choice is NOT_ON_OFFER:
            raise IllegalChoiceError(f"The goal {goal} gives none of the options just now. Choose something else.")
        return validate_point(question.decision.name, ranges, choice) if ranges else question.options.index(choice)

    def _hint(self, question: Question) -> str:
        if self._why_no_hints:
            return f"No hint from {self._coach}: {self._why_no_hints}"
        try:
            pick, advice = self._screen.advice(question)
        except Exception as error:  # the game can go on without its coach
            failure = failure_of(error)
            return f"No hint from {self._coach}: {failure.message}" + f" ({failure.place})" * bool(failure.place)
        choice = question.decision.labels[pick] if isinstance(pick, int) else label(pick)
        sure = "" if advice.confidence is None else f" (confidence {advice.confidence:.0%})"
        return f"Hint from {self._coach}: {choice}{sure}. {advice.reason}".rstrip()


def _typed() -> str:
    try:
        return input("> ").strip()
    except EOFError:
        raise _Quit from None


class TerminalSpectator(Spectator):
    def __init__(self, console: Console, post: Post, job: Job, rate: int, pause: float) -> None:
        super().__init__(post, job, rate)
        self._console, self._pause = console, pause

    def portray(self, game: Game[Any], questions: list[Question]) -> Callable[[], None]:
        seen = position(self._factory, game, ORACLE) | {"text": text_of(game, 0)}

        def show() -> None:
            print_position(self._console, seen, self._who)
            if questions:
                time.sleep(self._pause)

        return show
