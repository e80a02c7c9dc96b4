"""Reading a survey into questions, and finding the faults that would lose or confuse answers."""

import math
import re
from collections import Counter
from contextlib import suppress
from difflib import get_close_matches
from typing import Final, Literal, NamedTuple

from playbench.core.errors import InputError, nearest
from playbench.lab.surveys.conditions import Expression, UnsupportedError, are_equal, branches, parse
from playbench.lab.surveys.fields import (
    CHOICE_TYPES,
    HEADING,
    INPUT_TYPES,
    TYPES,
    Element,
    FieldReader,
    condition_of,
    flag,
    input_type_of,
    number,
    parse_file,
    saved_name,
    text_of,
    type_of,
    validators,
)
from playbench.lab.surveys.questions import Field, Question, as_ticked

Severity = Literal["error", "warning"]

_SUPPORTED_KEYS: Final = """
    type name valueName title description html isRequired requiredIf visible visibleIf goodnessGE goodnessLT
    defaultValue validators showCommentArea hasComment commentText
    inputType min max step maxLength placeholder placeHolder items
    choices choicesOrder choicesMin choicesMax choicesStep choicesFromQuestion choicesFromQuestionMode
    minSelectedChoices maxSelectedChoices showOtherItem hasOther otherText otherPlaceholder otherPlaceHolder
    showNoneItem hasNone noneText showRefuseItem refuseText showDontKnowItem dontKnowText
    rows columns eachRowRequired isAllRowRequired rowOrder rowsOrder
    rateMin rateMax rateStep rateCount rateValues minRateDescription maxRateDescription
    mininumRateDescription maximumRateDescription label labelTrue labelFalse valueTrue valueFalse
""".split()  # noqa: SIM905
_LAYOUT_KEYS: Final = re.compile(
    r"width|.*(Width|Location|ColorMode|ErrorText)|col(s|Count|Span)|indent|startWithNewLine|(show|hide)Number|state"
    r"|(input|item)?[sS]ize|alternateRows|separateSpecialChoices|displayMode|renderAs|rateType|auto[A-Z]?[a-z]+"
    r"|allow(Clear|Resize)|showClearButton|searchEnabled|verticalAlign|displayRateDescriptionsAsExtremeItems"
)
"""Keys that only lay a question out, which our page does in its own way."""
_VALIDATORS: Final = ("numeric", "text", "email", "regex", "answercount", "expression")


class Survey(NamedTuple):
    """A survey as it was read, with its faults."""

    questions: list[Question]
    """The questions. A question with an error is still asked, with a box for text if need be."""
    faults: list[tuple[Severity, str]]
    """Messages that begin with their place, such as a question's number and name."""


def read_survey(text: str) -> Survey:
    """Read the text of a survey's file. Raise `InputError` only if no questions can be found in it."""
    elements, warnings = parse_file(text)
    readers = [_QuestionReader(element, elements) for element in elements]
    for reader in readers:  # a condition may name the fields of any question, so first find them without conditions
        reader.find_fields()
    survey = Survey([reader.read(readers) for reader in readers], [("warning", text) for text in warnings])
    numbered = [reader for reader in readers if HEADING not in reader.element]
    for at, reader in enumerate(numbered):
        reader.find_clashes([other.question for other in numbered[:at]])
        place = f"question {at + 1} ({reader.element['name']})"
        survey.faults.extend((severity, f"{place}: {text}") for severity, text in dict.fromkeys(reader.faults))
    return survey


class _QuestionReader:
    def __init__(self, element: Element, elements: list[Element]) -> None:
        self.element, self._elements = element, elements
        name = text_of(element["name"]).strip()
        title = text_of(element.get("title")) or text_of(element.get("label")) or name
        self.question = Question(name, title, _description(element), text_of(element.get("html")))
        self.faults: list[tuple[Severity, str]] = []
        self._readers: list[_QuestionReader] = []

    def find_fields(self) -> None:
        self.question.fields = [Field(saved_name(self.element), "input")]
        with suppress(InputError):
            self.question.fields = FieldReader(self.element, lambda text: True, self._source).fields(False)

    def read(self, readers: list["_QuestionReader"]) -> Question:
        element, question, self._readers = self.element, self.question, readers
        self._find_unsupported()
        if condition := condition_of(element):
            question.visible_if = self._condition(condition)
        required_if: Expression = flag(element, "isRequired")
        if condition := text_of(element.get("requiredIf")).strip():
            required_if = self._condition(condition, "requiredIf", otherwise=required_if)
        try:
            question.goodness = number(element, "goodnessGE", -math.inf), number(element, "goodnessLT", math.inf)
            question.fields = FieldReader(element, self._condition, self._source).fields(required_if)
            self._read_checks(required_if)
        except InputError as error:
            self.faults.append(("error", str(error)))
        question.are_fields_shuffled = element.get("rowOrder", element.get("rowsOrder")) == "random"
        return question

    def find_clashes(self, earlier: list[Question]) -> None:
        """Note answers that could not be told apart. Two questions may share a name if nobody gets them both."""
        (low, high), errors, names = self.question.goodness, [], set()
        for field in self.question.fields:
            if not field.name:
                errors.append("its name is empty.")
            if field.name in names:
                errors.append(f"two of its answers are saved as {field.name!r}, and would be merged.")
            names.add(field.name)
            for at, other in enumerate(earlier, 1):
                is_apart = max(low, other.goodness[0]) >= min(high, other.goodness[1])
                if not is_apart and any(theirs.name.split() == field.name.split() for theirs in other.fields):
                    errors.append(f"question {at} is saved as {field.name!r} too, so their answers would be merged.")
            values = Counter(
                as_ticked(choice.value) if field.control == "checkbox" else choice.value for choice in field.choices
            )
            errors += [
                f"{times} of its choices are saved as {value!r}, and could not be told apart."
                for value, times in values.items()
                if times > 1
            ]
            if field.min_ticks > min(field.max_ticks or math.inf, len(field.choices)):
                errors.append(f"it asks for {field.min_ticks} ticks, which is more than can be given.")
        self.faults += [("error", text) for text in errors]

    def _read_checks(self, required_if: Expression) -> None:
        question = self.question
        is_unanswered = ["empty", ["list", *(["answer", field.name] for field in question.fields)]]
        if required_if and type_of(self.element) in ("matrix", "multipletext"):
            question.checks.append((["not", ["and", required_if, is_unanswered]], "Please answer at least one part."))
        for validator in validators(self.element):
            if validator["type"] == "expression":
                condition = self._condition(text_of(validator.get("expression")), "validator")
                question.checks.append((condition, text_of(validator.get("text")) or "This answer cannot be taken."))
            elif validator["type"] not in _VALIDATORS:
                self.faults.append(
                    ("warning", f"a validator of the type {validator['type']!r} has no effect on our page.")
                )

    def _find_unsupported(self) -> None:
        if (kind := type_of(self.element)) not in TYPES:
            self.faults.append(("warning", f"our page shows a question of the type {kind!r} as a box for text."))
        if (kind := input_type_of(self.element)) not in INPUT_TYPES:
            self.faults.append(("warning", f"our page takes any text for the inputType {kind!r}."))
        for key in self.element:
            if key not in _SUPPORTED_KEYS and not _LAYOUT_KEYS.fullmatch(key):
                alike = (known for known in _SUPPORTED_KEYS if known.endswith("If") == key.lower().endswith("if"))
                meant = get_close_matches(key, [key for key in alike if key not in self.element], 1, 0.75)
                advice = f' Is it meant for "{meant[0]}"?' if meant else ""
                self.faults.append(("warning", f'"{key}" has no effect on our page.{advice}'))

    def _source(self, name: str) -> Element:
        for element in self._elements:
            if element["name"] == name and element is not self.element and type_of(element) in CHOICE_TYPES:
                return element
        raise InputError(f'"choicesFromQuestion" names {name!r}, which is no other question with choices.')

    def _condition(self, text: str, key: str = "visibleIf", otherwise: Expression = True) -> Expression:
        """Return the tree of an expression; or `otherwise`, with a fault noted, if it cannot be followed."""
        others = [reader for reader in self._readers if reader is not self or key != "visibleIf"]
        try:
            condition = parse(text, lambda name: _look_up(name, others))
        except UnsupportedError as error:
            self.faults.append(("warning", f"our page passes over its {key}, which {error}."))
            return otherwise
        except InputError as error:
            self.faults.append(("error", f"its {key} {str(error).removesuffix('.')}" + "." * (str(error)[-1] != "?")))
            return otherwise
        self._find_impossible(condition, key, [field for other in others for field in other.question.fields])
        return condition

    def _find_impossible(self, condition: Expression, key: str, fields: list[Field]) -> None:
        for branch in branches(condition):
            match branch:
                case ["=" | "contains" | "anyof" | "allof" as test, ["answer", name], wanted]:
                    named = [field for field in fields if field.name == name]
                    if all(field.choices for field in named):
                        self._find_missing_choice(key, test, named, wanted)

    def _find_missing_choice(self, key: str, test: str, named: list[Field], wanted: Expression) -> None:
        offered, is_ticked = (
            [choice.value for field in named for choice in field.choices],
            named[0].control == "checkbox",
        )
        if test == "=" and is_ticked and not isinstance(wanted, list):
            self.faults.append(("warning", f"its {key} holds on our page, but never in SurveyJS. Use contains, not =."))
        if test == "contains" and not is_ticked:
            return  # it looks for a part of the text
        for value in wanted[1:] if isinstance(wanted, list) and wanted[0] == "list" else [wanted]:
            if not isinstance(value, list) and value != "" and not are_equal(offered, value):
                choices = f"{named[0].name} can only be: {', '.join(offered)}"
                self.faults.append(("error", f"its {key} looks for {text_of(value)!r}, but {choices}."))


def _look_up(name: str, readers: list[_QuestionReader]) -> Expression:
    """Return what a name in braces stands for. As in SurveyJS, its case does not matter."""
    names = [field.name for reader in readers for field in reader.question.fields]
    if found := [known for known in names if known == name] or [
        known for known in names if known.lower() == name.lower()
    ]:
        return ["answer", found[0]]
    if parts := [known for known in names if known.lower().startswith(f"{name.lower()}.")]:
        return ["list", *(["answer", part] for part in parts)]
    if name.endswith(".length") and name.count(".length") == 1:
        return ["length", _look_up(name.removesuffix(".length"), readers)]
    if name.partition("[")[0] in names or name.startswith("$"):
        raise UnsupportedError(f"uses {{{name}}}")
    raise InputError(f"names {name!r}, which is no other question. {nearest(name, names)}".strip())


def _description(element: Element) -> str:
    """Return a question's description, and the words at the ends of its scale."""
    low = text_of(element.get("minRateDescription", element.get("mininumRateDescription")))
    high = text_of(element.get("maxRateDescription", element.get("maximumRateDescription")))
    ends = f"From “{low}” to “{high}”" if low and high else f"Lowest: “{low}”" if low else high and f"Highest: “{high}”"
    return "\n".join(filter(None, (text_of(element.get("description")), ends)))
