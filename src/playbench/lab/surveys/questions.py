"""A survey once it has been read. Our page, the dry run, agents and the desk all go by these."""

import math
from dataclasses import asdict, dataclass
from typing import Any, Literal

from playbench.lab.surveys.conditions import Expression

Control = Literal["input", "textarea", "slider", "radio", "scale", "dropdown", "checkbox", "other"]
"""How a field is drawn. `other` is the box beside the choice Other, of the field before it."""


@dataclass
class Choice:
    value: str
    text: str
    visible_if: Expression = True
    is_exclusive: bool = False
    """Whether ticking it clears the other ticks."""
    is_shuffled: bool = False


@dataclass
class Field:
    """One answer that is saved. A question has several if it is a matrix, or has a box for a comment."""

    name: str
    control: Control
    label: str = ""
    """What tells it from the other fields of its question."""
    choices: list[Choice] = dataclasses.field(default_factory=list)
    required_if: Expression = False
    default: list[str] = dataclasses.field(default_factory=list)
    attributes: dict[str, str] = dataclasses.field(default_factory=dict)
    """Those of its HTML input, such as `type` and `min`."""
    fewest_ticks: int = 0
    most_ticks: int = 0
    """0 is no limit."""
    patterns: list[tuple[str, str, str]] = dataclasses.field(default_factory=list)
    """The regular expressions that it must match, each with its flags and its message."""


@dataclass
class Question:
    name: str
    title: str
    description: str = ""
    html: str = ""
    fields: list[Field] = dataclasses.field(default_factory=list)
    visible_if: Expression = True
    checks: list[tuple[Expression, str]] = dataclasses.field(default_factory=list)
    """What must hold before the answers are sent, each with its message."""
    are_fields_shuffled: bool = False
    goodness: tuple[float, float] = (-math.inf, math.inf)
    """It is asked of those whose score is at least the first, and less than the second."""

    def title_of(self, part: Field) -> str:
        return f"{self.title} ({part.label})" if part.label else self.title

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "goodness"}


def asked_at(goodness: float, questions: list[Question]) -> list[Question]:
    """Return the questions for someone with this score."""
    return [one for one in questions if one.goodness[0] <= goodness < one.goodness[1]]


def as_ticked(value: str) -> str:
    """Return a choice's value as it is saved among ticks, which are joined by semicolons."""
    return value.replace(";", ",")
