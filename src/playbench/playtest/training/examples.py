"""What a tree learns from."""

from typing import NamedTuple

ACTION = "action"
"""The heading of a recording's last column."""


class Example(NamedTuple):
    answers: tuple[bool, ...]
    actions: tuple[str, ...]
    """Each action that gives the move that was made, goals first. A tree is right if it names any of them."""


class Examples(NamedTuple):
    questions: list[str]
    groups: list[list[Example]]
    """The examples of each game or file. Those of one group resemble each other, so are held out together."""
    unit: str
    """What a group is: "game" or "file"."""
    notices: list[str]

    @property
    def rows(self) -> list[Example]:
        return [example for group in self.groups for example in group]
