"""A researcher's own program as a participant, and what it is shown: no more than our page shows a person."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

from playbench.hidden_rules.episode import Code


@dataclass(frozen=True)
class ShownPiece:
    """A piece as a participant sees it."""

    label: str
    x: int
    y: int
    shape: str | None
    color: str | None
    image: str | None
    """In place of a shape and a color, the name of its file under `shapes/`."""
    can_move: bool | None = field(compare=False)
    """None under free feedback, and once it has left the board."""


@dataclass(frozen=True)
class ShownAttempt:
    """An attempt as a participant sees it."""

    board_number: int
    piece: ShownPiece | None
    """None if it was an opponent's, and the plan hides those."""
    bucket: int | None
    """None for a pick, or if it is hidden."""
    code: Code
    is_mine: bool

    @property
    def is_correct(self) -> bool:
        return self.code == Code.ACCEPT


@dataclass(frozen=True)
class Advice:
    """An assistant's suggestion."""

    piece: ShownPiece
    bucket: int
    text: str


@dataclass(frozen=True)
class View:
    """What a participant sees before a move."""

    rule_number: int
    board_number: int
    """Under this rule. Both count from 0."""
    pieces: list[ShownPiece]
    """Those that are still on the board."""
    attempts: list[ShownAttempt]
    """All since the rule last changed, by either player, in order."""
    advice: Advice | None
    points: int


@dataclass(frozen=True)
class Guess:
    """A guess at the rule."""

    text: str
    confidence: int | None = None
    """From 1 to 7. After an early win, `how` is saved in its place."""
    how: str = ""


@dataclass(frozen=True)
class SurveyQuestion:
    """One question of the survey that follows the game."""

    name: str
    title: str
    description: str
    choices: dict[str, str]
    """The text of each value that may be given. It is empty if the answer is typed."""
    takes_several: bool


class Agent(ABC):
    """One participant. Only `move` must be written."""

    @abstractmethod
    def move(self, view: View) -> tuple[ShownPiece | str, int | None]:
        """Return a piece or its label, and a bucket from 0 to 3. With None for the bucket, it is a pick."""

    def guess(self, view: View) -> Guess | str:
        """Return a guess at the rule, whenever a person would be asked for one."""
        return "No guess"

    def answer(self, question: SurveyQuestion) -> str | float | Sequence[str] | None:
        """Return the answer to a question of the survey: a text, a choice's value, several values, or None."""
        return None

    def gives_up(self, view: View) -> bool:
        """Return whether to give up the rule. It is asked before each move at which the plan allows that."""
        return False

    def takes_bonus(self, view: View) -> bool:
        """Return whether to go for the bonus. It is asked after each board at which the plan offers one."""
        return False
