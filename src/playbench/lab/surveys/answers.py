"""A survey's answers: giving them without a browser, and reading those that were saved."""

import csv
import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Final, NamedTuple

from playbench.core.chance import Chance
from playbench.lab.surveys.conditions import holds
from playbench.lab.surveys.questions import Field, Question, as_ticked

Respondent = Callable[[Question, Field], list[str]]
"""It gives a field's ticks, its one answer, or nothing. The field has only the choices that are on offer, and its
`required_if` is True or False."""

WORDS: Final = "simulated"

_TYPED: Final = {"date": "2000-01-01", "time": "12:00", "email": f"{WORDS}@example.org"}
_USUAL_RANGE: Final = 99
_WIDEST_RANGE: Final = 1_000_000


class Answered(NamedTuple):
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
    rows = [(name, one if isinstance(one, str) else ";".join(map(as_ticked, one))) for name, one in answers.items()]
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
        is_wanted = len(ticked) < field.fewest_ticks or chance.happens(0.3)
        if is_wanted and choice is not first and not choice.is_exclusive and len(ticked) != field.most_ticks:
            ticked.append(choice)
    return [choice.value for choice in field.choices if choice in ticked]


def saved_answers(saved: str) -> dict[str, str]:
    """Return the answers in the CSV that a browser sent, by name."""
    rows = (row for row in csv.reader(io.StringIO(saved, newline="")) if row and row != ["key", "value"])
    return {" ".join(key.split()): ",".join(rest) for key, *rest in rows}


def in_words(saved: str, questions: list[Question]) -> Iterator[Answered]:
    """Yield each answer beside its question. One to a question that the survey no longer has goes by its name."""
    fields = {" ".join(field.name.split()): (question, field) for question in questions for field in question.fields}
    for name, value in saved_answers(saved).items():
        if name not in fields:
            yield Answered(name, name, value, value)
            continue
        question, field = fields[name]
        is_ticked = field.control == "checkbox"
        texts = {as_ticked(one.value) if is_ticked else one.value: one.text for one in field.choices}
        words = "\n".join(texts.get(one, one) for one in (value.split(";") if is_ticked else [value]))
        yield Answered(name, question.title_of(field), words, value)


def _random_text(field: Field, chance: Chance) -> str:
    if (kind := field.attributes.get("type", "")) != "number" and field.control != "slider":
        return _TYPED.get(kind, WORDS)
    low, high = (float(field.attributes[key]) if key in field.attributes else None for key in ("min", "max"))
    low = low if low is not None else 0 if high is None or high > 0 else high - _USUAL_RANGE
    steps = _USUAL_RANGE if high is None else min(max(high - low, 0), _WIDEST_RANGE)
    return str(low + chance.between(0, int(steps))).removesuffix(".0")
