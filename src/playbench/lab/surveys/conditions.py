"""Parsing and evaluating the expressions of SurveyJS, as in `visibleIf`.

`web/static/lab/conditions.js` evaluates the same trees in the browser. One table of cases tests both.
"""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, Final

from lark import Lark, LarkError, Token, Tree

from playbench.core.errors import InputError

Expression = bool | str | list[Any]
"""A constant, or an operator and its operands: `["=", ["answer", "age"], "30"]`. Numbers are written as text."""
Answers = Mapping[str, str | list[str]]
"""What has been answered, by the name that it is saved under. Ticks are a list."""

_GRAMMAR: Final = r"""
?either: both | either OR both -> binary
?both: test | both AND test -> binary
?test: sum | sum COMPARISON sum -> binary | sum EMPTINESS -> postfix
?sum: product | sum SIGN product -> binary
?product: atom | product FACTOR atom -> binary
?atom: ANSWER | QUOTED | NUMBER | WORD | "(" either ")"
     | NOT atom -> negation | SIGN atom -> signed | "[" _items? "]" -> list | WORD "(" _items? ")" -> function
_items: either ("," either)*

OR: /or\b|\|\|/i
AND: /and\b|&&/i
NOT.2: /!|negate\b/i
COMPARISON: /[<>!=*]=|<>|[<>=]|((not)?(equals?|contains?)|(less|greater)(orequal)?|(any|all|none)of)\b/i
EMPTINESS: /(not)?empty\b/i
SIGN: /[+-]/
FACTOR: /\*(?!=)|[\/%^]|power\b/i
ANSWER: /\{[^{}]+\}/
QUOTED: /'(\\.|[^'\\])*'|"(\\.|[^"\\])*"/
NUMBER.2: /\d+(\.\d+)?(?!\w)/
WORD: /\w+/
%ignore /\s+/
"""
_SPELLINGS: Final = {
    **dict.fromkeys(("==", "equal", "equals"), "="),
    **dict.fromkeys(("<>", "notequal", "notequals"), "!="),
    **dict.fromkeys(("*=", "contain"), "contains"),
    "less": "<",
    "greater": ">",
    "lessorequal": "<=",
    "greaterorequal": ">=",
    "||": "or",
    "&&": "and",
    "notcontain": "notcontains",
}
_OPPOSITES: Final = {"!=": "=", "notcontains": "contains", "noneof": "anyof", "notempty": "empty"}
_ORDERS: Final = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
_ARITHMETIC: Final[dict[str, Callable[[float, float], float]]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: left / right if right else 0,
}
_NUMBER: Final = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*", re.IGNORECASE | re.ASCII)


class UnsupportedError(InputError):
    """An expression is sound in SurveyJS, but uses something that our page does not have."""


def parse(text: str, look_up: Callable[[str], Expression]) -> Expression:
    """Return the tree of an expression. `look_up` gives the tree for a name in braces."""

    def build(node: Tree[Token] | Token) -> Expression:
        if isinstance(node, Token):
            if node.type == "ANSWER":
                return look_up(node[1:-1])
            if node.type == "QUOTED":
                return re.sub(r"\\(['\"])", r"\1", node[1:-1])
            return {"true": True, "false": False}.get(node.lower(), str(node))
        parts = node.children
        match node.data:
            case "function":
                raise UnsupportedError(f"uses the function {parts[0]}()")
            case "list":
                return ["list", *map(build, parts)]
            case "negation":
                return ["not", build(parts[1])]
            case "signed":
                return [str(parts[0]), "0", build(parts[1])]
        name = _SPELLINGS.get(word := str(parts[1]).lower(), word)
        if name in ("%", "^", "power"):
            raise UnsupportedError(f"uses the operator {name}")
        tree = [_OPPOSITES.get(name, name), *map(build, parts[::2])]
        return ["not", tree] if name in _OPPOSITES else tree

    try:
        return build(_parser().parse(text))
    except (LarkError, RecursionError) as error:
        rest = text[getattr(error, "pos_in_stream", 0) or 0 :][:30]
        raise InputError(f"cannot be read at {rest!r}. Write it as in {{age}} >= 18 and {{hand}} = 'left'") from None


def holds(condition: Expression, answers: Answers) -> bool:
    return _is_true(_evaluate(condition, answers))


def are_equal(left: object, right: object) -> bool:
    """Compare as SurveyJS does: numbers by value, text without case or outer spaces, and lists in any order."""
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and _has_all(left, right)
    if isinstance(left, list) or isinstance(right, list):  # in SurveyJS, never. Here, whether it is ticked.
        return _has_any(left, right)
    return _key(left) == _key(right)


def branches(expression: Expression) -> Iterator[list[Any]]:
    """Yield every operator in it, with its operands."""
    if isinstance(expression, list):
        yield expression
        for operand in expression[1:]:
            yield from branches(operand)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="either", parser="lalr")


def _evaluate(expression: Expression, answers: Answers) -> Any:
    if not isinstance(expression, list):
        return expression
    name, operands = expression[0], [_evaluate(operand, answers) for operand in expression[1:]]
    match name, *operands:
        case "answer", field:
            return answers.get(field) or ""
        case "list", *items:
            return [item for item in items if item != ""]
        case "length", value:
            return len(value)
        case "empty", value:
            return value in ("", [])
        case "not", value:
            return _key(value) in ("", "false", 0)
        case "and" | "or", *sides:
            return (all if name == "and" else any)(map(_is_true, sides))
        case "=", left, right:
            return are_equal(left, right)
        case "contains", str(text), str(part):
            return bool(text) and part.lower() in text.lower()
        case "contains" | "allof", left, right:
            return _has_all(left, right)
        case "anyof", left, right:
            return _has_any(left, right)
    left, right = map(_key, operands)
    if name in _ORDERS:
        if isinstance(left, str) and isinstance(right, str):  # texts, such as dates, go by their characters
            return "" not in (left, right) and _ORDERS[name](*map(str, operands))
        return type(left) is type(right) and _ORDERS[name](left, right)
    return _ARITHMETIC[name](*(side if isinstance(side, float) else 0.0 for side in (left, right)))


def _key(value: object) -> float | str:
    """Return what a value is compared by."""
    text = str(value).strip().lower()
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else text


def _is_true(value: object) -> bool:
    return _key(value) == "true"


def _keys(value: object) -> set[float | str]:
    return set(map(_key, value if isinstance(value, list) else [value])) - {""}


def _has_all(left: object, right: object) -> bool:
    return bool(_keys(left)) and _keys(left) >= _keys(right)


def _has_any(left: object, right: object) -> bool:
    return bool(_keys(left) & _keys(right))
