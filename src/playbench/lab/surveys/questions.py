"""A survey's questions and answers, as our page, the dry run, agents and the admin pages use them."""

import csv
import dataclasses
import io
import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, Final, Literal, NamedTuple

from playbench.core.chance import Chance
from playbench.lab.surveys.conditions import Expression, holds

Control = Literal["input", "textarea", "slider", "radio", "scale", "dropdown", "checkbox", "other"]
"""How a field is drawn. `other` is the box beside the choice Other, of the field before it."""

SIMULATED: Final = "simulated"

_TYPED: Final = {"date": "2000-01-01", "time": "12:00", "email": f"{SIMULATED}@example.org"}
_DEFAULT_RANGE: Final = 99
_MAX_RANGE: Final = 1_000_000


@dataclass
class Choice:
    """An option of a field."""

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
    """The text that tells this field from the others of its question."""
    choices: list[Choice] = dataclasses.field(default_factory=list)
    required_if: Expression = False
    default: list[str] = dataclasses.field(default_factory=list)
    attributes: dict[str, str] = dataclasses.field(default_factory=dict)
    """The attributes of its HTML input, such as `type` and `min`."""
    min_ticks: int = 0
    max_ticks: int = 0
    """0 is no limit."""
    patterns: list[tuple[str, str, str]] = dataclasses.field(default_factory=list)
    """The regular expressions that it must match, each with its flags and its message."""


@dataclass
class Question:
    """A question of a survey, with its fields and conditions."""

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
    """The question is for those whose score is at least the first number, and less than the second."""

    def title_of(self, part: Field) -> str:
        return f"{self.title} ({part.label})" if part.label else self.title

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "goodness"}


def asked_at(goodness: float, questions: list[Question]) -> list[Question]:
    """Return the questions for someone with this score."""
    return [question for question in questions if question.goodness[0] <= goodness < question.goodness[1]]


def as_ticked(value: str) -> str:
    """Return a choice's value as it is saved among ticks, which are joined by semicolons."""
    return value.replace(";", ",")


# Answers


Respondent = Callable[[Question, Field], list[str]]
"""A function that returns a field's ticks, its one answer, or nothing.

The field has only the choices that are on offer, and its `required_if` is True or False.
"""


class SavedAnswer(NamedTuple):
    """A saved answer beside its question."""

    name: str
    question: str
    answer: str
    """In the words that the participant saw."""
    saved: str


def fill_in(questions: list[Question], respond: Respondent) -> str:
    """Put each question that is shown to a respondent, once, and return the CSV that our page would save."""
    given: dict[str, list[str]] = {}
    answers: dict[str, str | list[str]] = {}
    for _ in questions:  # an answer may show or hide an earlier question
        before = dict(answers)
        for question in questions:
            for field in question.fields:
                offered = [choice for choice in field.choices if holds(choice.visible_if, answers)]
                is_required = holds(field.required_if, answers)
                is_open = is_required if field.control == "other" else offered or not field.choices
                if not (is_open and holds(question.visible_if, answers)):
                    answers.pop(field.name, None)
                    continue
                if field.name not in given:
                    given[field.name] = respond(question, replace(field, choices=offered, required_if=is_required))
                if values := given[field.name]:
                    answers[field.name] = values if field.control == "checkbox" else values[0]
        if answers == before:
            break
    rows = [
        (name, value if isinstance(value, str) else ";".join(map(as_ticked, value))) for name, value in answers.items()
    ]
    csv.writer(text := io.StringIO()).writerows([("key", "value"), *rows])
    return text.getvalue().removesuffix("\r\n")


def random_answer(field: Field, chance: Chance) -> list[str]:
    if not field.choices:
        return [_random_text(field, chance)]
    first = chance.pick(field.choices)
    if field.control != "checkbox" or first.is_exclusive:
        return [first.value]
    ticked = [first]
    for choice in field.choices:
        is_wanted = len(ticked) < field.min_ticks or chance.happens(0.3)
        if is_wanted and choice is not first and not choice.is_exclusive and len(ticked) != field.max_ticks:
            ticked.append(choice)
    return [choice.value for choice in field.choices if choice in ticked]


def saved_answers(saved: str) -> dict[str, str]:
    """Return the answers in the CSV that a browser sent, by name."""
    rows = (row for row in csv.reader(io.StringIO(saved, newline="")) if row and row != ["key", "value"])
    return {" ".join(key.split()): ",".join(rest) for key, *rest in rows}


def in_words(saved: str, questions: list[Question]) -> Iterator[SavedAnswer]:
    """Yield each answer beside its question. If the survey no longer has the question, its name stands in."""
    fields = {" ".join(field.name.split()): (question, field) for question in questions for field in question.fields}
    for name, value in saved_answers(saved).items():
        if name not in fields:
            yield SavedAnswer(name, name, value, value)
            continue
        question, field = fields[name]
        is_ticked = field.control == "checkbox"
        texts = {as_ticked(choice.value) if is_ticked else choice.value: choice.text for choice in field.choices}
        words = "\n".join(texts.get(part, part) for part in (value.split(";") if is_ticked else [value]))
        yield SavedAnswer(name, question.title_of(field), words, value)


def _random_text(field: Field, chance: Chance) -> str:
    if (kind := field.attributes.get("type", "")) != "number" and field.control != "slider":
        return _TYPED.get(kind, SIMULATED)
    low, high = (float(field.attributes[key]) if key in field.attributes else None for key in ("min", "max"))
    low = low if low is not None else 0 if high is None or high > 0 else high - _DEFAULT_RANGE
    steps = _DEFAULT_RANGE if high is None else min(max(high - low, 0), _MAX_RANGE)
    return str(low + chance.between(0, int(steps))).removesuffix(".0")
