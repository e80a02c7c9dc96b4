"""The faults of a survey that would lose or confuse answers."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Final, Literal, NamedTuple

from playbench.core.errors import InputError, nearest
from playbench.lab.survey_fields import TYPES, Question, as_ticked, comparison_in, fields_of, goodness_span

Finding = tuple[Literal["error", "warning"], str]

_KEYS: Final = (
    *("type", "name", "title", "description", "isRequired", "visibleIf", "goodnessGE", "goodnessLT", "html"),
    *("choices", "hasOther", "showOtherItem", "otherText", "hasNone", "showNoneItem", "noneText", "rows", "columns"),
    *("rateMin", "rateMax", "rateStep", "rateValues", "minRateDescription", "maxRateDescription"),
    *("labelTrue", "labelFalse", "inputType", "min", "max"),
)


class _Field(NamedTuple):
    number: int
    """That of its question."""
    name: str
    values: list[str] | None
    span: tuple[float, float]


def survey_faults(questions: list[Question]) -> Iterator[Finding]:
    """Each begins with the number and the name of its question."""
    found: dict[int, list[Finding]] = {}
    fields: list[_Field] = []
    for number, question in enumerate(questions, 1):
        found[number] = [("warning", text) for text in _unheeded(question)]
        try:
            own = [_Field(number, *field, goodness_span(question)) for field in fields_of(question)]
        except InputError as error:
            found[number].append(("error", str(error)))
            own = [_Field(number, str(question["name"]), None, (0, 0))]
        for field in own:
            found[number] += [("error", text) for text in _clashes(field, fields, question.get("type") == "checkbox")]
            fields.append(field)
    for number, question in enumerate(questions, 1):
        found[number] += _condition_faults(question, [field for field in fields if field.number != number])
        yield from ((kind, f"question {number} ({question['name']}): {text}") for kind, text in found[number])


def _unheeded(question: Question) -> Iterator[str]:
    if (kind := question.get("type")) not in TYPES:
        yield f"our page shows a question of the type {kind!r} as a box for text."
    for key in (key for key in question if key not in _KEYS):
        for meant in get_close_matches(key, [one for one in _KEYS if one not in question], 1, 0.75):
            yield f'"{key}" has no effect on our page. Is it meant for "{meant}"?'


def _clashes(field: _Field, earlier: list[_Field], is_ticked: bool) -> Iterator[str]:
    """Two questions may share a name if nobody's score gets them both."""
    if not field.name.strip():
        yield "its name is empty."
    for other in earlier:
        is_apart = max(field.span[0], other.span[0]) >= min(field.span[1], other.span[1])
        if other.name.split() == field.name.split() and not is_apart:
            yield f"question {other.number} is saved as {field.name!r} too, so their answers would be merged."
    for value, times in Counter(map(as_ticked if is_ticked else str, field.values or ())).items():
        if times > 1:
            yield f"{times} of its choices are saved as {value!r}, and could not be told apart."


def _condition_faults(question: Question, others: list[_Field]) -> Iterator[Finding]:
    if not (condition := str(question.get("visibleIf", "")).strip()):
        return
    names, comparison = [field.name for field in others], comparison_in(question)
    # The labs' client also follows {age.length} and {list[0]}, in a condition that our page passes over.
    stems = [] if comparison else [re.split(r"[.[]", name)[0] for name in names]
    for name in dict.fromkeys(re.findall(r"\{([^}]+)\}", condition)):
        if name not in names and re.split(r"[.[]", name)[0] not in stems:
            yield "error", f"its visibleIf names {name!r}, which is no other question. {nearest(name, names)}".strip()
    if comparison is None:
        yield "warning", "our page always shows it, as its visibleIf is not one comparison by =, != or contains."
        return
    offers = [field.values for field in others if field.name == comparison.name]
    if offers and all(values and comparison.value not in values for values in offers):
        offered = ", ".join(offers[0] or ())
        yield "error", f"its visibleIf looks for {comparison.value!r}, but {comparison.name} can only be: {offered}."
