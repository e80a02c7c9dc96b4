"""A game in the terminal, between one person and bots. The person is shown their seat's view and no more."""

import inspect
from typing import Any

from rich.console import Console

from playbench.core.chance import Chance
from playbench.core.clerk import Clerk, Question
from playbench.core.errors import IllegalChoiceError, nearest
from playbench.core.events import Decision, Event
from playbench.core.game import Game
from playbench.core.legible import label
from playbench.core.ranges import checked_point
from playbench.core.rules import Rules
from playbench.core.scoring import verdict
from playbench.core.splitmix import game_key
from playbench.core.view import position
from playbench.playtest.display import print_table, say
from playbench.playtest.job import Job
from playbench.playtest.summary import Table
from playbench.playtest.wording import describe, in_full, outcome, shown_of


class _Quit(BaseException):
    pass


def play_in_terminal(console: Console, job: Job, seat: int) -> None:
    rules = job.rules()
    table = _TerminalTable(console, job, rules, seat)
    game = rules.new_game(Chance(game_key(job.seed, 0)), table)
    say(console, f"{job.source.name}, seed {job.seed}. You are seat {seat}. Type quit to leave.", "bold")
    say(console, inspect.cleandoc(rules.game_class.__doc__ or "") + "\n", "dim")
    try:
        table.play(game)
    except _Quit:
        say(console, "\nYou left the game.")
        return
    table.show(game)
    winners, sides = verdict(game)
    say(console, f"\n{outcome(game)}{' You win!' * (winners >> seat & 1 and sides == 1)}", "bold")


class _TerminalTable(Clerk):
    def __init__(self, console: Console, job: Job, rules: Rules, seat: int) -> None:
        super().__init__(rules.game_class, [plan.make() for plan in job.bots])
        self._console, self._rules, self._seat = console, rules, seat
        self._who = ["you" if at == seat else plan.label for at, plan in enumerate(job.bots)]

    def answer(self, questions: list[Question]) -> list[Any]:
        return [
            self._ask(question)
            if question.player.seat == self._seat
            else question.put_to(self.bots[question.player.seat])
            for question in questions
        ]

    def record(self, event: Event) -> None:
        if seen := event.seen_from(self._seat):
            say(self._console, f"  {seen['text']}", "cyan")

    def show(self, game: Game[Any]) -> None:
        seen = position(self._rules, game, self._seat)
        say(self._console, f"\nRound {seen['round']}", "bold")
        if seen["picture"]:
            say(self._console, seen["picture"])
            return
        for name, value in seen["table"].items():
            say(self._console, f"{name.replace('_', ' ')}: {describe(value)}")
        players = seen["players"]
        names = list(dict.fromkeys(name for player in players for name in shown_of(player)))
        rows: list[Any] = [
            [f"{player['name']} ({who})", *(describe(player.get(name, "")) for name in names)]
            for player, who in zip(players, self._who, strict=True)
        ]
        headings = ["", *(name.replace("_", " ") for name in names)]
        print_table(self._console, Table(headings, rows, words=len(headings)), wrap=True)

    def _ask(self, question: Question) -> Any:
        decision = question.decision
        self.show(question.player._game)
        say(
            self._console,
            f"\n{decision.name}{'' if question.about is None else f': {describe(decision.about)}'}",
            "bold",
        )
        numbered = not any(text.lstrip("-").isdigit() for text in decision.labels)
        for axis, (low, high) in decision.ranges.items():
            say(self._console, f"  {axis}: {label(low)} to {label(high)}")
        details = [in_full(option) for option in decision.options]
        entries = [f"{at + 1}) " * numbered + text for at, text in enumerate(decision.labels)]
        if any(details) or max(map(len, entries), default=0) > 20:
            for entry, detail in zip(entries, details, strict=True):
                say(self._console, f"  {entry}" + f"  ({detail})" * bool(detail))
        elif entries:
            say(self._console, "  " + "   ".join(entries))
        while True:
            try:
                return _understood(decision, _typed(), numbered)
            except IllegalChoiceError as error:
                say(self._console, str(error), "yellow")


def _typed() -> str:
    try:
        return input("> ").strip()
    except EOFError:
        raise _Quit from None


def _understood(decision: Decision, typed: str, numbered: bool) -> Any:
    """An option by its name, its number or its first letters; or a number for each range."""
    labels = [text.casefold() for text in decision.labels]
    word = typed.casefold()
    if word in labels:
        return labels.index(word)
    if word in ("quit", "exit"):
        raise _Quit
    if decision.ranges:
        try:
            return checked_point(
                decision.name, decision.ranges, [float(text) for text in typed.replace(",", " ").split()]
            )
        except ValueError:
            raise IllegalChoiceError(f"Type a number for each of: {', '.join(decision.ranges)}.") from None
    if numbered and word in [str(at + 1) for at in range(len(labels))]:
        return int(word) - 1
    begun = {text for text in labels if text.startswith(word)}
    if len(begun) == 1 and not word.isdigit():
        return labels.index(begun.pop())
    raise IllegalChoiceError(f"That is not one of the options. {nearest(typed, decision.labels)}")
