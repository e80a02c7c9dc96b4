"""A researcher's own program as a participant, and what it is shown: no more than our page shows a person."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from playbench.hidden_rules.episode import Code


@dataclass(frozen=True)
class ShownPiece:
    """A piece as a participant sees it."""

    label: str
    """The letter that is shown on it."""
    x: int
    """Its column, from 1 at the left to 6."""
    y: int
    """Its row, from 1 at the bottom to 6."""
    shape: str | None
    """Its shape, or None if it is an image."""
    color: str | None
    """Its color, or None if it is an image."""
    image: str | None
    """In place of a shape and a color, the name of its file under `shapes/`."""
    can_move: bool | None = field(compare=False)
    """Whether it can move. That is None under free feedback, and once it has left the board."""


@dataclass(frozen=True)
class ShownAttempt:
    """An attempt as a participant sees it."""

    board_number: int
    """The board on which it was made, counted from 0 under this rule."""
    piece: ShownPiece | None
    """The piece that was tried, or None if the attempt was an opponent's and the plan hides those."""
    bucket: int | None
    """The bucket that was tried, or None for a pick or a hidden attempt."""
    code: Code
    """The answer."""
    is_mine: bool
    """Whether this participant made it, and not their partner."""

    @property
    def is_correct(self) -> bool:
        """Whether the attempt was accepted."""
        return self.code == Code.ACCEPT


@dataclass(frozen=True)
class Advice:
    """An assistant's suggestion."""

    piece: ShownPiece
    """The piece to move."""
    bucket: int
    """The bucket to move it to."""
    text: str
    """The suggestion as a person reads it."""


@dataclass(frozen=True)
class View:
    """What a participant sees before a move."""

    rule_number: int
    """Which rule of the trial list is in force, counted from 0."""
    board_number: int
    """Which board this is under that rule, counted from 0."""
    pieces: list[ShownPiece]
    """The pieces that are still on the board."""
    attempts: list[ShownAttempt]
    """Both players' attempts since the rule last changed, in order."""
    advice: Advice | None
    """The assistant's suggestion, or None."""
    points: int
    """The points that the participant has earned so far."""


@dataclass(frozen=True)
class Guess:
    """A guess at the rule."""

    text: str
    """What the participant takes the rule to be."""
    confidence: int | None = None
    """How sure they are, from 1 to 7."""
    how: str = ""
    """How they found the rule. It is saved only after an early win, in place of `confidence`."""


@dataclass(frozen=True)
class SurveyQuestion:
    """One question of the survey that follows the game."""

    name: str
    """The question's name in the survey's file."""
    title: str
    """The question as a person reads it."""
    description: str
    """The further text that is shown under the title."""
    choices: dict[str, str]
    """The text of each value that may be given. It is empty if the answer is typed."""
    takes_several: bool
    """Whether the answer may be a list of values."""


class Agent(ABC):
    """A program that takes part in a study. Derive from it, write `move`, and give the class to `run_agent`."""

    @abstractmethod
    def move(self, view: View) -> tuple[ShownPiece | str, int | None]:
        """Return a piece or its label, and a bucket from 0 to 3. With None for the bucket, it is a pick."""

    def guess(self, view: View) -> Guess | str:
        """Return a guess at the rule, whenever a person would be asked for one. The default is "No guess"."""
        return "No guess"

    def answer(self, question: SurveyQuestion) -> str | float | Sequence[str] | None:
        """Return the answer to a question of the survey: a text, a choice's value, a list of values, or None.

        By default there is no answer, even to a required question.
        """
        return None

    def gives_up(self, view: View) -> bool:
        """Return whether to give up the rule, before each move at which the plan allows it. The default is no."""
        return False

    def takes_bonus(self, view: View) -> bool:
        """Return whether to go for the bonus, after each board at which the plan offers it. The default is no."""
        return False
