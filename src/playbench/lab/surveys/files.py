"""A survey's file: a list of questions, as the labs write it, or a whole SurveyJS survey with pages and panels."""

import json
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from typing import Any, Final, NamedTuple, NoReturn

from playbench.core.errors import InputError

Element = dict[str, Any]
"""A question, a panel or a page, as it is written."""

SURVEY: Final = "demographics.json"
HEADING: Final = "isHeading"
"""The key that marks an element which was made from the title of a page or a panel."""

_PARTS: Final = ("pages", "elements", "questions")
_UNHEEDED: Final = (
    *("triggers", "calculatedValues", "questionOrder", "questionsOrder", "enableIf", "requiredIf", "isRequired"),
    *("readOnly", "timeLimit", "maxTimeToFinish", "timeLimitPerPage", "completedHtml", "navigateToUrl"),
)
"""What changes the behaviour of a survey, a page or a panel in SurveyJS, and not here."""


class SurveyFile(NamedTuple):
    elements: list[Element]
    """Its questions in order, each with the conditions of the page and the panels that it was in."""
    warnings: list[str]


def parse_file(text: str) -> SurveyFile:
    try:
        survey = json.loads(text, object_pairs_hook=_without_repeats, parse_constant=_refuse_constant)
        if not isinstance(survey, list) and not (isinstance(survey, dict) and survey.keys() & _PARTS):
            raise InputError(f'{SURVEY} must be a list of questions, or a SurveyJS survey with "elements" or "pages".')
        found = SurveyFile([], [])
        found.elements.extend(_flattened({"elements": survey} if isinstance(survey, list) else survey, [], found))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{SURVEY} is not JSON: {error}") from None
    return found


def as_list(text: str) -> str:
    """Return a survey as the labs' client takes it. A list stays as it is, and so does a file with a fault."""
    with suppress(InputError):
        if text.lstrip().startswith("{"):
            return json.dumps(parse_file(text).elements)
    return text


def flag(element: Element, *keys: str, default: bool = False) -> bool:
    """Return the first of these keys that is given. SurveyJS takes "false" for false."""
    value = next((element[key] for key in keys if element.get(key) is not None), default)
    return value.lower() == "true" if isinstance(value, str) else bool(value)


def text_of(value: object) -> str:
    """Return a value as JavaScript spells it. Of a text in several languages, return the default one."""
    if isinstance(value, dict):
        return text_of(value.get("default", value.get("en", next(iter(value.values()), None))))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def condition_of(element: Element) -> str:
    """Return when it is shown, or nothing for always. A `visibleIf` overrides `visible`."""
    return text_of(element.get("visibleIf")).strip() or ("" if flag(element, "visible", default=True) else "false")


def _flattened(group: Element, outer: list[str], found: SurveyFile) -> Iterator[Element]:
    conditions = [*outer, *filter(None, [condition_of(group)])]
    place = f"the page or panel {group['name']}" if "name" in group else "the survey"
    found.warnings.extend(f'{place}: "{key}" has no effect on our page.' for key in _UNHEEDED if group.get(key))
    words = ((tag, text_of(group.get(key))) for tag, key in (("h2", "title"), ("p", "description")))
    if html := "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in words if text):
        heading = {"type": "html", "name": f"heading-{len(found.elements)}", "html": html, HEADING: True}
        yield _shown_if(heading, conditions)
    for key in _PARTS:
        if not isinstance(parts := group.get(key, []), list):
            raise InputError(f'{SURVEY}: "{key}" must be a list.')
        for part in parts:
            if isinstance(part, dict) and (key == "pages" or text_of(part.get("type")).lower() == "panel"):
                yield from _flattened(part, conditions, found)
            elif isinstance(part, dict) and "name" in part:
                yield _shown_if(part, conditions)
            else:
                number = sum(HEADING not in element for element in found.elements) + 1
                raise InputError(f'{SURVEY}: question {number} has no "name".')


def _shown_if(element: Element, outer: list[str]) -> Element:
    if not outer:
        return element
    conditions = [*outer, *filter(None, [condition_of(element)])]
    return element | {"visibleIf": " and ".join(f"({one})" for one in conditions) if conditions[1:] else outer[0]}


def _without_repeats(pairs: list[tuple[str, Any]]) -> Element:
    element: Element = {}
    for key, value in pairs:
        if element.setdefault(key, value) != value:
            place = f" in {element['name']}" if "name" in element else ""
            raise InputError(f'{SURVEY}: "{key}" is there twice{place}, with different values. Delete one.')
    return element


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number that JSON has")
