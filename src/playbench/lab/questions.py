"""The questions of a survey: a list of them, as the labs write it, or a whole SurveyJS survey."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Final

from playbench.core.errors import InputError

SURVEY: Final = "demographics.json"

_PARTS: Final = ("pages", "elements", "questions")


def questions_in(text: str) -> list[dict[str, Any]]:
    try:
        survey = json.loads(text)
        is_whole = isinstance(survey, dict) and any(key in survey for key in _PARTS)
        questions = list(_within(survey, {})) if is_whole else survey
    except (ValueError, RecursionError) as error:
        raise InputError(f"{SURVEY} is not JSON: {error}") from None
    if not isinstance(questions, list):
        raise InputError(f'{SURVEY} must be a list of questions, or a SurveyJS survey with "elements" or "pages".')
    for number, question in enumerate(questions, 1):
        if not isinstance(question, dict) or "name" not in question:
            raise InputError(f'{SURVEY}: question {number} has no "name".')
    return questions


def as_list(text: str) -> str:
    """What both our page and the labs' client take. A list stays as it is, and so does a file with a fault."""
    with suppress(InputError):
        if text.lstrip().startswith("{"):
            return json.dumps(questions_in(text))
    return text


def _within(group: dict[str, Any], inherited: dict[str, Any]) -> Iterator[object]:
    """The `visibleIf` of a page or a panel passes to those of its questions that have none."""
    inherited = {"visibleIf": group["visibleIf"]} if "visibleIf" in group else inherited
    for key in _PARTS:
        if not isinstance(parts := group.get(key, []), list):
            raise InputError(f'{SURVEY}: "{key}" must be a list.')
        for part in parts:
            if not isinstance(part, dict):
                yield part
            elif key == "pages" or part.get("type") == "panel":
                yield from _within(part, inherited)
            else:
                yield inherited | part
