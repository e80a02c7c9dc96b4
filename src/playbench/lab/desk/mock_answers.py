"""A survey filled in at random, and saved as our page would save it."""

import csv
import io
import math
from collections.abc import Iterator
from typing import Final

from playbench.core.chance import Chance
from playbench.lab.survey_fields import Question, as_ticked, comparison_in, fields_of, goodness_span

WORDS: Final = "simulated"

_TYPED: Final = {"date": "2000-01-01", "time": "12:00", "email": f"{WORDS}@example.org"}
_USUAL_RANGE: Final = 99
_WIDEST_RANGE: Final = 1_000_000


def mock_answers(questions: list[Question], goodness: float, chance: Chance) -> str:
    """CSV, with an answer to each question that is shown."""
    asked = [one for one in questions if goodness_span(one)[0] <= goodness < goodness_span(one)[1]]
    drawn = shown = [(question, dict(_answers(question, chance))) for question in asked]
    for _ in asked:  # a hidden question has no answer, which may hide or show another
        given = {name: values for _, answers in shown for name, values in answers.items()}
        shown = [(question, answers) for question, answers in drawn if _is_visible(question, given)]
    rows = [("key", "value")]
    for question, answers in shown:
        spelt = as_ticked if question.get("type") == "checkbox" else str
        rows += [(name, ";".join(map(spelt, values))) for name, values in answers.items()]
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().removesuffix("\r\n")


def _answers(question: Question, chance: Chance) -> Iterator[tuple[str, list[str]]]:
    chosen: list[str] = []
    for name, values in fields_of(question):
        if values:
            first, takes_more = chance.pick(values), question.get("type") == "checkbox"
            more = [one for one in values if takes_more and "none" not in (first, one) and chance.happens(0.3)]
            yield name, (chosen := [one for one in values if one == first or one in more])
        elif not chosen or "other" in chosen:
            yield name, [_typed(question, chance)]


def _typed(question: Question, chance: Chance) -> str:
    if (kind := str(question.get("inputType"))) not in ("number", "range"):
        return _TYPED.get(kind, WORDS)
    low, high = (_bound(question.get(key)) for key in ("min", "max"))
    low = low if low is not None else 0 if high is None or high > 0 else high - _USUAL_RANGE
    steps = _USUAL_RANGE if high is None else min(max(high - low, 0), _WIDEST_RANGE)
    return str(low + chance.between(0, int(steps))).removesuffix(".0")


def _bound(value: object) -> float | None:
    try:
        return number if math.isfinite(number := float(str(value))) else None
    except ValueError:
        return None


def _is_visible(question: Question, given: dict[str, list[str]]) -> bool:
    comparison = comparison_in(question)
    return comparison is None or (comparison.value in given.get(comparison.name, ())) != comparison.is_negated
