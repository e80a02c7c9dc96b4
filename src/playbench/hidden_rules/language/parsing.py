"""One line of a rule file, parsed by Lark into its keys and expressions."""

import re
from functools import cache
from pathlib import Path
from typing import Any, Final, NamedTuple

from lark import Lark, Token, Transformer_NonRecursive, UnexpectedCharacters, UnexpectedToken, v_args
from lark.exceptions import VisitError

from playbench.hidden_rules.language.expressions import (
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    Name,
    Not,
    Step,
    Union,
)
from playbench.hidden_rules.language.spots import RuleError, Spot
from playbench.hidden_rules.language.variables import reading_of
from playbench.hidden_rules.limits import MOST_NESTING

_SLOTS: Final = ("count", "shape", "color", "pos", "bucket")
_BRACKETS: Final = re.compile(r'"[^"]*"|#.*|[][()]')
_WORDS: Final = {
    "INT": "a whole number",
    "COLON": "':'",
    "EQUAL": "'='",
    "COMMA": "','",
    "RPAR": "')'",
    "RSQB": "']'",
}

Pair = tuple[Spot, str, Expression | range | None]
"""A key and its value, which is None for `*`."""


class AtomText(NamedTuple):
    spot: Spot
    pairs: list[Pair]


class RowText(NamedTuple):
    counter: int | None
    atoms: list[AtomText]


class OrderText(NamedTuple):
    name: str
    items: tuple[Expression, ...]


def parse_line(line: Spot) -> RowText | OrderText:
    _limit_nesting(line)
    try:
        parsed: RowText | OrderText = _Builder(line).transform(_parser().parse(line.text))
    except UnexpectedCharacters as error:
        raise RuleError(line._replace(column=error.column), _stray(error.char)) from None
    except UnexpectedToken as error:
        raise _unexpected(line, error) from None
    except VisitError as error:
        raise error.orig_exc from None
    return parsed


@cache
def _parser() -> Lark:
    return Lark(Path(__file__).with_name("line.lark").read_text(encoding="utf-8"), parser="lalr", lexer="basic")


def _limit_nesting(line: Spot) -> None:
    depth = 0
    for found in _BRACKETS.finditer(line.text):
        depth += (found[0] in "([") - (found[0] in ")]")
        if depth > MOST_NESTING:
            raise RuleError(line._replace(column=found.start() + 1), f"Brackets may nest {MOST_NESTING} deep at most.")


def _stray(letter: str) -> str:
    if letter == '"':
        return "This quote is not closed on its line."
    advice = ' Write text in straight quotes: "...".' if letter in "'\u2018\u2019\u201c\u201d" else ""
    return f"{letter!r} is not part of the rule language.{advice}"


def _unexpected(line: Spot, error: UnexpectedToken) -> RuleError:
    token, expected = error.token, error.accepts or error.expected
    before = line.text[: token.end_pos if token.type == "$END" else token.start_pos]
    met = "the end of the line" if token.type == "$END" else repr(str(token)[:20])
    if before.strip().isidentifier() and before.strip().lower() != "order":
        return RuleError(line, "A line holds atoms, such as (color:red, bucket:0), or begins with Order or #.")
    if "STRING" in expected:
        wanted = "a value"
    elif "OPEN" in expected:
        wanted = "an atom, such as (color:red, bucket:0)"
    else:
        wanted = " or ".join(word for name, word in _WORDS.items() if name in expected)
        wanted = wanted or {"NAME": "a name", "BRACKET": "'['"}.get(min(expected), "")
    advice = ""
    if token.type == "EQUAL":
        advice = " To compare, write ==. To give a key its value, write a colon."
    elif token.type == "$END":
        advice = " A row cannot go on to the next line."
    elif token.type in ("RPAR", "COMMA") and "STRING" not in expected and ":" not in before.rpartition("(")[2]:
        advice = " An atom without keys has five values: count, shape, color, pos and bucket."
    return RuleError(line._replace(column=len(before) + 1), f"Expected {wanted or 'no more'}, but found {met}.{advice}")


@v_args(inline=True)
class _Builder(Transformer_NonRecursive[Token, Any]):
    """Has a method for each rule of the grammar."""

    def __init__(self, line: Spot) -> None:
        super().__init__(visit_tokens=False)
        self._line = line

    def order(self, word: Token, name: Token, cells: Union) -> OrderText:
        if word.lower() != "order":
            raise RuleError(self._at(word), "An order is defined like this: Order Name=[1, 2, 3].")
        return OrderText(str(name), cells.items)

    def row(self, count: Token | None, *atoms: AtomText) -> RowText:
        return RowText(None if count is None or count == "*" else self._whole(count), [*atoms])

    def keyed(self, opening: Token, *pairs: Pair) -> AtomText:
        return AtomText(self._at(opening), [*pairs])

    def positional(self, opening: Token, *slots: Expression | None) -> AtomText:
        pairs: list[Pair] = [(slot.spot, key, slot) for key, slot in zip(_SLOTS, slots, strict=True) if slot]
        return AtomText(self._at(opening), pairs)

    def pair(self, key: Token, value: Expression | range | None) -> Pair:
        return self._at(key), str(key), value

    def span(self, _: Token, low: Token, high: Token) -> range:
        return range(self._whole(low), self._whole(high) + 1)

    def absent(self, _: Token) -> None:
        return None

    def comparison(self, left: Expression, sign: Token, right: Expression) -> Expression:
        return Comparison(self._at(sign), left, str(sign), right)

    def terms(self, first: Expression, *rest: Any) -> Expression:
        steps = (Step(self._at(sign), str(sign), right) for sign, right in zip(rest[::2], rest[1::2], strict=True))
        return Arithmetic(first.spot, first, tuple(steps))

    factors = terms

    def negation(self, *parts: Any) -> Expression:
        """Three are the same as one, so a long run of them need not nest."""
        once = Not(self._at(parts[0]), parts[-1])
        return Not(once.spot, once) if len(parts) % 2 else once

    def integer(self, digits: Token) -> Expression:
        return Constant(self._at(digits), self._whole(digits))

    def negative(self, sign: Token, digits: Token) -> Expression:
        return Constant(self._at(sign), -self._whole(digits))

    def string(self, quoted: Token) -> Expression:
        return Constant(self._at(quoted), quoted[1:-1])

    def name(self, *words: Token) -> Expression:
        return Name(self._at(words[0]), text := ".".join(words), reading_of(text))

    def bracketed(self, _: Token, inner: Expression) -> Expression:
        return inner

    def list(self, opening: Token, *items: Expression) -> Expression:
        return Union(self._at(opening), items)

    def _at(self, token: Token) -> Spot:
        return self._line._replace(column=(token.start_pos or 0) + 1)

    def _whole(self, digits: Token) -> int:
        significant = digits.lstrip("0") or "0"
        if len(significant) > 10 or int(significant) >= 2**31:
            raise RuleError(self._at(digits), f"A number may be {2**31 - 1} at most.")
        return int(significant)
