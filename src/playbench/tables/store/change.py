"""A change to one table, gathered so that it can be stored in one transaction or dropped whole."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from playbench.tables.model import Table

Author = Literal["person", "bot", "stand-in", "host"]


class Step(NamedTuple):
    """One entry in a table's journal, which only grows."""

    seat: int | None
    author: Author
    move: str
    log: str
    state: bytes


class Line(NamedTuple):
    """A line of chat. The server's own have no name."""

    text: str
    name: str = ""
    seat: int | None = None


@dataclass
class Change:
    table: Table
    """A copy to change freely. Its version is already that which it will be stored as."""
    now: float
    step: Step | None = None
    lines: list[Line] = field(default_factory=list)
    effects: list[Callable[[Connection], object]] = field(default_factory=list)
    """Further writes. They run once the table's row is held, and may still change the table."""
    fate: Literal["store", "discard", "delete"] = "store"

    def tell(self, text: str) -> None:
        """Say something to the whole table."""
        self.lines.append(Line(text))
