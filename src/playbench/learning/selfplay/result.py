"""`LearningResult`, which holds what `learn` made and found, and its summary for a terminal or a notebook."""

import json
from dataclasses import asdict, dataclass
from html import escape
from typing import Any, Final

from rich.console import Console

from playbench.bots.factory import bot_title
from playbench.core.text import pluralize
from playbench.learning.explaining.explanation import Explanation, html_explanation, print_explanation
from playbench.learning.selfplay.assessment import Matchup
from playbench.loader.failures import Failure
from playbench.playtest.result import html_failures, print_failures
from playbench.terminal import BarCell, TableCell, TextTable, capture, html_table, print_table, say

FORMAT: Final = 1


@dataclass(frozen=True, repr=False)
class LearningResult:
    """What came of learning. It prints as the summary of `playbench learn`, and a notebook displays it as a table."""

    game: str
    """The game's name."""
    players: int
    """The number of players that it learned with."""
    seed: int
    """The seed of the learning."""
    rules: str
    """A fingerprint of the rules files and the workbook."""
    params: dict[str, Any]
    """The parameters, and the cells that were changed."""
    games: int
    """How many it has learned from now."""
    total_games: int
    """How many it has learned from in all, with those of the bot that it started from."""
    compiled: bool
    """Whether the games were played natively."""
    elapsed_s: float
    """The seconds that it took."""
    complete: bool
    """False if it was stopped, in learning or in the assessment."""
    bot: str
    """What to give as `bots`, or to `--bots`."""
    file: str
    """Where the bot lies: the file that was asked for, or else the cache's."""
    command: str
    """A command that plays it; empty if none can reach the game."""
    has_rivals: bool
    """False in a solo or cooperative game."""
    measure: str
    """What the bots are compared by: "win" or "score"."""
    matchups: list[Matchup]
    """How it did against random play and against each of the game's strategies."""
    improving: bool | None
    """Whether it is surely better than it was halfway. None if that was not measured."""
    explanation: Explanation | None
    """What it picks, and short rules that imitate it. None if it was stopped first."""
    failed: int
    """How many games crashed or were cut off."""
    failures: list[Failure]
    """Each different way in which they failed."""
    notices: list[str]
    """The warnings that the command printed."""

    def to_json(self) -> dict[str, Any]:
        """Return what `learn --json` prints, as plain data."""
        return {"format": FORMAT, **json.loads(json.dumps(asdict(self)))}

    def __repr__(self) -> str:
        return capture(lambda console: print_learning(console, self))

    def _repr_html_(self) -> str:
        blocks = [f"<p><strong>{escape(_heading(self))}</strong></p>", *map(html_table, _tables(self))]
        blocks += [html_explanation(self.explanation)] if self.explanation else []
        blocks += html_failures(self.failures)
        blocks += [f"<p>{escape(text)}</p>" for text in [*_remarks(self), *self.notices]]
        return f"<div>{''.join(blocks)}</div>"


def print_learning(console: Console, result: LearningResult) -> None:
    say(console, _heading(result), "bold")
    if result.explanation:  # it is long, so it comes before what should stay on the screen
        print_explanation(console, result.explanation)
        if result.matchups:
            say(console, "\nHow strong it is", "bold")
    for table in _tables(result):
        print_table(console, table)
    print_failures(console, result.failures)
    say(console, "\n" + "\n".join(_remarks(result)))


def _heading(result: LearningResult) -> str:
    in_all = f" ({result.total_games:,} in all)" * (result.total_games > result.games)
    games = pluralize(result.games, "game") + in_all
    return (
        f"{result.game}, {pluralize(result.players, 'player')}: learned from {games}, "
        f"seed {result.seed}, {result.elapsed_s:.1f} s, {'compiled' if result.compiled else 'plain'}"
    )


def _tables(result: LearningResult) -> list[TextTable]:
    if not result.matchups:
        return []
    if result.has_rivals:
        remark = "It took every seat in turn, with the other bot in the rest. Even is what the average seat got."
    else:
        remark = f"Each row is that bot's own play{' in all the seats' * (result.players > 1)}, from the same seed."
    rows = [_cells(one, result) for one in result.matchups]
    return [TextTable(list(rows[0]), [list(row.values()) for row in rows], remark=remark)]


def _cells(one: Matchup, result: LearningResult) -> dict[str, TableCell]:
    """Return a row that leads with what the bots are compared by."""
    name = "The learned bot" if one.bot == result.bot else bot_title(one.bot, one.oracle)
    cells: dict[str, TableCell] = {"Against" if result.has_rivals else "Bot": name, "Games": f"{one.games:,}"}
    wins, score = f"{one.win_share:.1%}", f"{one.mean_score:,.2f}"
    if result.measure == "score":
        cells |= {"Mean score": score, "95% interval": " to ".join(f"{end:,.2f}" for end in one.score_interval)}
        return cells | ({"Even": f"{one.even_score:z,.2f}", "Wins": wins} if result.has_rivals else {})
    cells |= {"Wins": wins, "95% interval": " to ".join(f"{end:.1%}" for end in one.interval)}
    cells |= {"Even": f"{one.even_share:.1%}"} if result.has_rivals else {}
    return cells | {"Mean score": score, "": BarCell(one.win_share)}


def _remarks(result: LearningResult) -> list[str]:
    verdicts = {
        True: "It was still improving: it is better than it was halfway. More --minutes should make it stronger.",
        False: "These games do not show it to be better than it was halfway.",
    }
    remarks = [] if result.complete else ["It was stopped early. The best bot so far is kept."]
    remarks += [] if result.improving is None else [verdicts[result.improving]]
    remarks.append(f"The bot is in {result.file}")
    return [*remarks, f"Play it with: {result.command or f'bots={result.bot!r}'}"]
