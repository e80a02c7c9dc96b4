"""A position in the terminal: the game's own text, or else its attributes."""

from collections.abc import Sequence
from typing import Any

from rich.console import Console

from playbench.core.serialize import label
from playbench.core.text import describe, shown_of
from playbench.terminal import Table, print_table, say


def print_position(console: Console, seen: dict[str, Any], who: Sequence[str]) -> None:
    """`who` says who sits at each seat."""
    say(console, f"\nRound {seen['round']}", "bold")
    players = {f"{player['name']} ({sitter})": player for player, sitter in zip(seen["players"], who, strict=True)}
    if seen["text"]:
        say(console, seen["text"])
        if any(player["score"] for player in players.values()):
            say(console, "Scores: " + ", ".join(f"{name} {label(one['score'])}" for name, one in players.items()))
        return
    for name, value in seen["table"].items():
        say(console, f"{name.replace('_', ' ')}: {describe(value)}")
    names = list(dict.fromkeys(name for player in players.values() for name in shown_of(player)))
    rows: list[Any] = [[title, *(describe(one.get(name, "")) for name in names)] for title, one in players.items()]
    headings = ["", *(name.replace("_", " ") for name in names)]
    print_table(console, Table(headings, rows, words=len(headings)), wrap=True)
