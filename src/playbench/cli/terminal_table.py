"""A game in the terminal, between one person and bots. The person is shown their seat's view and no more."""

import inspect
from typing import Any

from rich.console import Console

from playbench.bots.trees import NOT_ON_OFFER, wording
from playbench.checks.automatic import require_fair_advice
from playbench.cli.menu import HINT, QUIT, Menu
from playbench.cli.positions import print_position
from playbench.cli.screen import Screen
from playbench.core.chance import Chance, game_key
from playbench.core.decisions import Event, checked_point
from playbench.core.errors import IllegalChoiceError, RulesError
from playbench.core.factory import Rules
from playbench.core.game import Game, verdict
from playbench.core.internals import game_of
from playbench.core.referee import Clerk, Question
from playbench.core.serialize import label
from playbench.core.text import counted, describe, outcome
from playbench.core.view import position
from playbench.learning.examples import Recorder
from playbench.loader.failures import failure_of
from playbench.loader.job import Job
from playbench.terminal import say
from playbench.workers.native_bots import BotCompiler


class _Quit(BaseException):
    pass


def play_in_terminal(console: Console, job: Job, seat: int, recorder: Recorder | None = None) -> None:
    """The job's bot at the person's seat is their coach."""
    rules = job.rules()
    table = _TerminalTable(console, job, rules, seat, recorder)
    game = rules.new_game(Chance(game_key(job.seed, 0)), table)
    welcome = f"{job.source.name}, seed {job.seed}. You are seat {seat}. Type hint for advice, or quit to leave."
    say(console, welcome, "bold")
    say(console, inspect.cleandoc(rules.game_class.__doc__ or "") + "\n", "dim")
    try:
        table.play(game)
        table.show(game)
        winners, sides = verdict(game)
        say(console, f"\n{outcome(game)}{' You win!' * (winners >> seat & 1 and sides == 1)}", "bold")
    except _Quit:
        say(console, "\nYou left the game.")
    finally:
        if recorder:
            say(console, f"Recorded {counted(recorder.added, 'move')} in {recorder.path}.")


class _TerminalTable(Clerk):
    def __init__(self, console: Console, job: Job, rules: Rules, seat: int, recorder: Recorder | None) -> None:
        compiler = BotCompiler(rules)
        super().__init__(rules.game_class, [compiler.speed_up(plan.make()) for plan in job.bots])
        self._console, self._rules, self._seat, self._recorder = console, rules, seat, recorder
        self._who = ["you" if at == seat else plan.title for at, plan in enumerate(job.bots)]
        self._coach = job.bots[seat].title
        self._goal_chance = Chance(job.seed)
        self._why_no_hints = ""
        require_fair_advice(job, rules, [*job.bots[:seat], *job.bots[seat + 1 :]])
        try:
            require_fair_advice(job, rules, [job.bots[seat]])
        except RulesError as error:  # the game can go on without its coach
            self._why_no_hints = str(error)
        self._screen = Screen(rules, job.seed, self.bots, lambda warning: say(console, warning, "yellow"))

    def play_round(self, game: Game[Any]) -> bool:
        """A game that cannot be copied can still be played, if only the coach wants to look ahead."""
        if self.keeps_past and [bot for bot in self.bots if bot.looks_ahead] == [self.bots[self._seat]]:
            try:
                self._rules.snapshots.copy(game, self)
            except RulesError as error:
                self.keeps_past, self.past, self._why_no_hints = False, None, str(error)
        return super().play_round(game)

    def answer(self, questions: list[Question]) -> list[Any]:
        picks = [self._ask(one) if one.player.seat == self._seat else self._screen.advice(one)[0] for one in questions]
        self._screen.note(questions, picks)
        return picks

    def record(self, event: Event) -> None:
        if seen := event.seen_from(self._seat):
            say(self._console, f"  {seen['text']}", "cyan")

    def show(self, game: Game[Any]) -> None:
        print_position(self._console, position(self._rules, game, self._seat), self._who)

    def _ask(self, question: Question) -> Any:
        self.show(game_of(question.player))
        if self._recorder is None or len(question.options) == 1:  # no tree is asked about a forced move
            return self._answer_from_person(question, {})[0]
        words = self._recorder.words
        answers = words.answers(game_of(question.player), question.player)
        say(self._console, "")
        for (name, function), answer in zip(words.questions.items(), answers, strict=True):
            meaning = f"  ({wording(function)})" * bool(wording(function))
            say(self._console, f"  {name}? {'yes' if answer else 'no'}{meaning}", "green" if answer else "dim")
        pick, action = self._answer_from_person(question, {name: wording(goal) for name, goal in words.goals.items()})
        if action:
            self._recorder.add(answers, action)
        return pick

    def _answer_from_person(self, question: Question, goals: dict[str, str]) -> tuple[Any, str]:
        """Their pick, and the name of the action. A point that they typed has none."""
        decision, hint = question.decision, ""
        about = "" if question.about is None else f": {describe(decision.about)}"
        say(self._console, f"\n{decision.name}{about}", "bold")
        menu = Menu(decision, goals)
        menu.show(self._console)
        while True:
            try:
                meant = menu.understood(_typed())
                if meant is QUIT:
                    raise _Quit
                if meant is HINT:
                    hint = hint or self._hint(question)
                    say(self._console, hint, "green")
                elif isinstance(meant, str):
                    return self._pick_by_goal(question, meant), meant
                else:
                    return meant, decision.labels[meant] if decision.labels else ""
            except IllegalChoiceError as error:
                say(self._console, str(error), "yellow")

    def _pick_by_goal(self, question: Question, goal: str) -> Any:
        assert self._recorder is not None
        me, ranges = question.player, question.decision.ranges
        choice = self._recorder.words.resolve(goal, game_of(me), me, question.options or ranges, self._goal_chance)
        if choice is NOT_ON_OFFER:
            raise IllegalChoiceError(f"The goal {goal} gives none of the options just now. Choose something else.")
        return checked_point(question.decision.name, ranges, choice) if ranges else question.options.index(choice)

    def _hint(self, question: Question) -> str:
        if self._why_no_hints:
            return f"No hint from {self._coach}: {self._why_no_hints}"
        try:
            pick, advice = self._screen.advice(question)
        except Exception as error:  # the game can go on without its coach
            failure = failure_of(error)
            return f"No hint from {self._coach}: {failure.message}" + f" ({failure.place})" * bool(failure.place)
        choice = question.decision.labels[pick] if isinstance(pick, int) else label(pick)
        return f"Hint from {self._coach}: {choice} (confidence {advice.confidence:.0%}). {advice.reason}".rstrip()


def _typed() -> str:
    try:
        return input("> ").strip()
    except EOFError:
        raise _Quit from None
