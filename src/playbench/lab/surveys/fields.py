"""A SurveyJS file, and the fields of each type of question in it, with their choices and limits."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from html import escape
from typing import Any, Final, NamedTuple, NoReturn

from playbench.core.errors import InputError
from playbench.lab.surveys.conditions import Expression
from playbench.lab.surveys.questions import Choice, Control, Field

Element = dict[str, Any]
"""A question, a panel or a page, as it is written."""

SURVEY: Final = "demographics.json"
HEADING: Final = "isHeading"
"""The key that marks an element which was made from the title of a page or a panel."""

_PARTS: Final = ("pages", "elements", "questions")
_IGNORED_KEYS: Final = (
    *("triggers", "calculatedValues", "questionOrder", "questionsOrder", "enableIf", "requiredIf", "isRequired"),
    *("readOnly", "timeLimit", "maxTimeToFinish", "timeLimitPerPage", "completedHtml", "navigateToUrl"),
)
"""Keys that change the behaviour of a survey, a page or a panel in SurveyJS, and not here."""

CHOICE_TYPES: Final[dict[str, Control]] = {
    "radiogroup": "radio",
    "dropdown": "dropdown",
    "checkbox": "checkbox",
    "tagbox": "checkbox",
}
TYPES: Final = ("text", "comment", *CHOICE_TYPES, "rating", "boolean", "matrix", "multipletext", "slider", "html")
INPUT_TYPES: Final = (
    *("text", "number", "range", "email", "tel", "url"),
    *("date", "datetime-local", "month", "week", "time"),
)

_MAX_STEPS: Final = 1000
_MAX_LINE_LENGTH: Final = 500
_MAX_COMMENT_LENGTH: Final = 2000
_SPECIAL_CHOICES: Final = (
    ("none", ("showNoneItem", "hasNone"), "noneText", "None"),
    ("refused", ("showRefuseItem",), "refuseText", "Refuse to answer"),
    ("dontknow", ("showDontKnowItem",), "dontKnowText", "Don't know"),
)


class SurveyFile(NamedTuple):
    """A survey's file, flattened to a list."""

    elements: list[Element]
    """Its questions in order, each with the conditions of the page and the panels that it was in."""
    warnings: list[str]


def parse_file(text: str) -> SurveyFile:
    """Parse a list of questions, as the Rule Game client takes, or a whole SurveyJS survey with pages and panels."""
    try:
        survey = json.loads(text, object_pairs_hook=_without_repeats, parse_constant=_refuse_constant)
        if not isinstance(survey, list) and not (isinstance(survey, dict) and survey.keys() & _PARTS):
            raise InputError(f'{SURVEY} must be a list of questions, or a SurveyJS survey with "elements" or "pages".')
        found = SurveyFile([], [])
        found.elements.extend(_flatten({"elements": survey} if isinstance(survey, list) else survey, [], found))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{SURVEY} is not JSON: {error}") from None
    return found


def as_list(text: str) -> str:
    """Return a survey as the Rule Game client takes it. A list stays as it is, and so does a file with a fault."""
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
    """Return an element's condition for being shown, or nothing for always. `visibleIf` overrides `visible`."""
    return text_of(element.get("visibleIf")).strip() or ("" if flag(element, "visible", default=True) else "false")


def _flatten(group: Element, outer: list[str], found: SurveyFile) -> Iterator[Element]:
    conditions = [*outer, *filter(None, [condition_of(group)])]
    place = f"the page or panel {group['name']}" if "name" in group else "the survey"
    found.warnings.extend(f'{place}: "{key}" has no effect on our page.' for key in _IGNORED_KEYS if group.get(key))
    words = ((tag, text_of(group.get(key))) for tag, key in (("h2", "title"), ("p", "description")))
    if html := "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in words if text):
        heading = {"type": "html", "name": f"heading-{len(found.elements)}", "html": html, HEADING: True}
        yield _shown_if(heading, conditions)
    for key in _PARTS:
        if not isinstance(parts := group.get(key, []), list):
            raise InputError(f'{SURVEY}: "{key}" must be a list.')
        for part in parts:
            if isinstance(part, dict) and (key == "pages" or text_of(part.get("type")).lower() == "panel"):
                yield from _flatten(part, conditions, found)
            elif isinstance(part, dict) and "name" in part:
                yield _shown_if(part, conditions)
            else:
                number = sum(HEADING not in element for element in found.elements) + 1
                raise InputError(f'{SURVEY}: question {number} has no "name".')


def _shown_if(element: Element, outer: list[str]) -> Element:
    if not outer:
        return element
    conditions = [*outer, *filter(None, [condition_of(element)])]
    return element | {
        "visibleIf": " and ".join(f"({condition})" for condition in conditions) if conditions[1:] else outer[0]
    }


def _without_repeats(pairs: list[tuple[str, Any]]) -> Element:
    element: Element = {}
    for key, value in pairs:
        if element.setdefault(key, value) != value:
            place = f" in {element['name']}" if "name" in element else ""
            raise InputError(f'{SURVEY}: "{key}" is there twice{place}, with different values. Delete one.')
    return element


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number that JSON has")


# Fields


def type_of(element: Element) -> str:
    return text_of(element.get("type")).strip().lower()


def input_type_of(element: Element) -> str:
    return text_of(element.get("inputType")).strip().lower() or "text"


def saved_name(element: Element) -> str:
    return (text_of(element.get("valueName")) or text_of(element["name"])).strip()


def number(element: Element, key: str, default: float) -> float:
    """Return a number, which may be in quotes."""
    if element.get(key) in (None, ""):
        return default
    try:
        if math.isfinite(found := float(text_of(element[key]))):
            return found
    except ValueError:
        pass
    raise InputError(f'"{key}" must be a number, not {element[key]!r}.')


class FieldReader:
    """Reads one question's fields. `condition` parses an expression, and `source` finds another question by name."""

    def __init__(
        self, element: Element, condition: Callable[[str], Expression], source: Callable[[str], Element]
    ) -> None:
        self._element, self._name, self._condition, self._source = element, saved_name(element), condition, source

    def fields(self, required_if: Expression) -> list[Field]:
        element, name, kind = self._element, self._name, type_of(self._element)
        if kind == "html":
            return []
        if kind in ("matrix", "multipletext"):
            fields = self._rows() if kind == "matrix" else self._boxes()
        else:
            fields = [replace(self._only_field(kind), required_if=required_if)]
            fields[0].default = _as_texts(element.get("defaultValue"))
        if kind in CHOICE_TYPES and flag(element, "showOtherItem", "hasOther"):
            label = text_of(element.get("otherText")) or "Other"
            hint = text_of(element.get("otherPlaceholder", element.get("otherPlaceHolder"))) or "If other, please say"
            fields[0].choices.append(Choice("other", label))
            box = Field(f"{name}-Comment", "other", label, required_if=["anyof", ["answer", name], "other"])
            fields.append(replace(box, attributes={"placeholder": hint, "maxlength": str(_MAX_LINE_LENGTH)}))
        elif flag(element, "showCommentArea", "hasComment"):
            label = text_of(element.get("commentText")) or "Please leave a comment"
            fields.append(
                Field(f"{name}-Comment", "textarea", label, attributes={"maxlength": str(_MAX_COMMENT_LENGTH)})
            )
        return fields

    def _only_field(self, kind: str) -> Field:
        element, name = self._element, self._name
        if kind in CHOICE_TYPES:
            found = Field(name, CHOICE_TYPES[kind], choices=self._choices())
            limits = [(element, "minSelectedChoices", "maxSelectedChoices")]
            for given, low, high in limits + [(validator, "minCount", "maxCount") for validator in validators(element)]:
                found.min_ticks = int(number(given, low, found.min_ticks))
                found.max_ticks = int(number(given, high, found.max_ticks))
            return found
        if kind == "rating":
            return Field(
                name, "scale", choices=self._items("rateValues") if element.get("rateValues") else self._scale()
            )
        if kind == "boolean":
            sides = (("valueTrue", True, "labelTrue", "Yes"), ("valueFalse", False, "labelFalse", "No"))
            choices = [
                Choice(text_of(element.get(key, value)), text_of(element.get(label)) or text)
                for key, value, label, text in sides
            ]
            return Field(name, "radio", choices=choices)
        return _typed_field(name, element)

    def _choices(self) -> list[Choice]:
        element = self._element
        choices = self._carried_choices() if element.get("choicesFromQuestion") else self._own_choices()
        order = text_of(element.get("choicesOrder")).lower()
        if order in ("asc", "desc"):
            choices.sort(key=_sorting_key, reverse=order == "desc")
        choices = [replace(choice, is_shuffled=order == "random") for choice in choices]
        return choices + [
            Choice(value, text_of(element.get(label)) or text, is_exclusive=True)
            for value, keys, label, text in _SPECIAL_CHOICES
            if flag(element, *keys)
        ]

    def _own_choices(self) -> list[Choice]:
        low, high = number(self._element, "choicesMin", 0), number(self._element, "choicesMax", 0)
        if high <= low:
            return self._items("choices")
        counted = _steps(low, high, number(self._element, "choicesStep", 1), "choices")
        return (self._items("choices") if self._element.get("choices") else []) + counted

    def _carried_choices(self) -> list[Choice]:
        """Return another question's choices: all of them, or those that were chosen there, or the others."""
        source = self._source(text_of(self._element["choicesFromQuestion"]))
        choices = FieldReader(source, self._condition, self._source)._own_choices()
        mode = text_of(self._element.get("choicesFromQuestionMode")).lower()
        for choice in choices if mode in ("selected", "unselected") else ():
            is_chosen = ["anyof", ["answer", saved_name(source)], choice.value]
            choice.visible_if = is_chosen if mode == "selected" else ["not", is_chosen]
        return choices

    def _scale(self) -> list[Choice]:
        element = self._element
        step = number(element, "rateStep", 1)
        span = step * (number(element, "rateCount", 5) - 1)
        is_from_top = "rateCount" in element and "rateMax" in element and "rateMin" not in element
        low = number(element, "rateMax", 5) - span if is_from_top else number(element, "rateMin", 1)
        return _steps(low, number(element, "rateMax", low + span if "rateCount" in element else 5), step, "rate")

    def _rows(self) -> list[Field]:
        is_required, defaults = flag(self._element, "eachRowRequired", "isAllRowRequired"), self._defaults()
        rows = []
        for row in self._items("rows"):
            columns = [
                replace(
                    choice,
                    visible_if=choice.visible_if
                    if row.visible_if is True
                    else ["and", row.visible_if, choice.visible_if],
                )
                for choice in self._items("columns")
            ]
            default = _as_texts(defaults.get(row.value))
            rows.append(Field(f"{self._name}.{row.value}", "radio", row.text, columns, is_required, default))
        return rows

    def _boxes(self) -> list[Field]:
        boxes = []
        for item in self._list("items"):
            if not isinstance(item, dict) or not (name := text_of(item.get("name"))):
                raise InputError('each of its "items" needs a "name".')
            boxes.append(box := _typed_field(f"{self._name}.{name}", item))
            box.label, box.required_if = text_of(item.get("title")) or name, flag(item, "isRequired")
            box.default = _as_texts(self._defaults().get(name))
        return boxes

    def _defaults(self) -> Element:
        return defaults if isinstance(defaults := self._element.get("defaultValue"), dict) else {}

    def _items(self, key: str) -> list[Choice]:
        """Return choices, rows or columns. In "1|Yes", the value is 1 and the text is Yes."""
        choices = []
        for written in self._list(key):
            item = written if isinstance(written, dict) else {"value": written}
            given = item.get("value", item.get("text"))
            value, _, text = text_of(given).partition("|")
            if not isinstance(given, str | int | float) or not value.strip():
                raise InputError(f'each of its "{key}" must be a text or a number, or have one as its "value".')
            text = text_of(item.get("text")) or text.strip() or value
            visible_if = self._condition(condition_of(item)) if condition_of(item) else True
            choices.append(Choice(value.strip(), text, visible_if, flag(item, "isExclusive")))
        return choices

    def _list(self, key: str) -> list[Any]:
        if not isinstance(items := self._element.get(key), list) or not items:
            raise InputError(f'a {type_of(self._element)} needs a list of "{key}", and it has none.')
        return items


def validators(element: Element) -> list[Element]:
    found = element.get("validators") or []
    if not isinstance(found, list) or not all(isinstance(item, dict) for item in found):
        raise InputError('"validators" must be a list, as in [{"type": "numeric", "minValue": 18}].')
    return [item | {"type": type_of(item).removesuffix("validator")} for item in found]


def _typed_field(name: str, element: Element) -> Field:
    kind, input_type = type_of(element), input_type_of(element)
    given = {key: element.get(key) for key in ("min", "max", "step")}
    if kind == "slider" or input_type == "range":
        ends = {key: number(element, key, default) for key, default in (("min", 0), ("max", 100), ("step", 1))}
        return Field(name, "slider", attributes={key: text_of(value) for key, value in ends.items()})
    found = Field(name, "textarea" if kind == "comment" else "input")
    given["type"] = input_type if input_type in INPUT_TYPES else None
    given["placeholder"] = element.get("placeholder", element.get("placeHolder"))
    max_length = max(number(element, "maxLength", 0), 0) or (
        _MAX_COMMENT_LENGTH if kind == "comment" else _MAX_LINE_LENGTH
    )
    for validator in validators(element):
        if validator["type"] == "numeric":
            given |= {"type": "number"} | {
                end: validator[f"{end}Value"] for end in ("min", "max") if f"{end}Value" in validator
            }
        elif validator["type"] == "email":
            given["type"] = "email"
        elif validator["type"] == "text":
            given["minlength"], max_length = validator.get("minLength"), number(validator, "maxLength", 0) or max_length
            if not flag(validator, "allowDigits", default=True):
                found.patterns.append((r"^\D*$", "", text_of(validator.get("text")) or "Numbers are not allowed."))
        elif validator["type"] == "regex":
            message = text_of(validator.get("text")) or "This is not in the form that is asked for."
            found.patterns.append(
                (text_of(validator.get("regex")), "i" * flag(validator, "caseInsensitive", "insensitive"), message)
            )
    if given["type"] == "number":
        if number(given, "min", -math.inf) > number(given, "max", math.inf):
            raise InputError("its least value is above its greatest, so no answer would be taken.")
        given["step"] = given["step"] or "any"
    found.attributes = {
        key: text for key, value in (given | {"maxlength": max_length}).items() if (text := text_of(value))
    }
    return found


def _steps(low: float, high: float, step: float, prefix: str) -> list[Choice]:
    if not (step > 0 and 1 <= (count := round((high - low) / step, 9)) <= _MAX_STEPS):
        keys = f'"{prefix}Min", "{prefix}Max" and "{prefix}Step"'
        raise InputError(f"{keys} must give a scale of 2 to {_MAX_STEPS + 1:,} points.")
    values = (text_of(float(Decimal(str(low)) + at * Decimal(str(step)))) for at in range(int(count) + 1))
    return [Choice(value, value) for value in values]


def _as_texts(value: object) -> list[str]:
    return [text for item in (value if isinstance(value, list) else [value]) if (text := text_of(item))]


def _sorting_key(choice: Choice) -> tuple[float, str]:
    try:
        return float(choice.text), ""
    except ValueError:
        return math.inf, choice.text.casefold()
