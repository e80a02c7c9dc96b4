"""Parsing a rule file into a `RuleSet`."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Final, NamedTuple

from lark import Lark, Token, Transformer_NonRecursive, UnexpectedCharacters, UnexpectedToken, v_args
from lark.exceptions import VisitError

from playbench import InputError, nearest, read_text
from playbench.hidden_rules.board import CELLS, EVERY_BUCKET, ORDERS, Order, bits_of
from playbench.hidden_rules.files import MAX_NESTING, MAX_RULE_BYTES, lines_of
from playbench.hidden_rules.language.rules import (
    NOTHING,
    UNLIMITED,
    Arithmetic,
    Atom,
    Clause,
    Comparison,
    Constant,
    Expression,
    LiteralTest,
    Name,
    Not,
    Operation,
    Places,
    Row,
    RuleError,
    RuleSet,
    SourcePosition,
    Union,
    variable_for,
)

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

Pair = tuple[SourcePosition, str, Expression | range | None]
"""A key and its value, which is None for `*`."""

KEYS = ("count", "pos", "postpos", "bucket", "code", "shape", "color")
"""The keys with a meaning of their own. Any other names a property that only images have."""


class AtomText(NamedTuple):
    position: SourcePosition
    pairs: list[Pair]


class RowText(NamedTuple):
    counter: int | None
    atoms: list[AtomText]


class OrderText(NamedTuple):
    name: str
    items: tuple[Expression, ...]


def parse_line(line: SourcePosition) -> RowText | OrderText:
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


def _limit_nesting(line: SourcePosition) -> None:
    depth = 0
    for found in _BRACKETS.finditer(line.text):
        depth += (found[0] in "([") - (found[0] in ")]")
        if depth > MAX_NESTING:
            raise RuleError(line._replace(column=found.start() + 1), f"Brackets may nest {MAX_NESTING} deep at most.")


def _stray(letter: str) -> str:
    if letter == '"':
        return "This quote is not closed on its line."
    advice = ' Write text in straight quotes: "...".' if letter in "'\u2018\u2019\u201c\u201d" else ""
    return f"{letter!r} is not part of the rule language.{advice}"


def _unexpected(line: SourcePosition, error: UnexpectedToken) -> RuleError:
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
    """Builds a line's keys and expressions from Lark's parse tree, with a method for each rule of the grammar."""

    def __init__(self, line: SourcePosition) -> None:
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
        pairs: list[Pair] = [(slot.position, key, slot) for key, slot in zip(_SLOTS, slots, strict=True) if slot]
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
        steps = (Operation(self._at(sign), str(sign), right) for sign, right in zip(rest[::2], rest[1::2], strict=True))
        return Arithmetic(first.position, first, tuple(steps))

    factors = terms

    def negation(self, *parts: Any) -> Expression:
        """Build a negation. Three are the same as one, so a long run of them need not nest."""
        once = Not(self._at(parts[0]), parts[-1])
        return Not(once.position, once) if len(parts) % 2 else once

    def integer(self, digits: Token) -> Expression:
        return Constant(self._at(digits), self._whole(digits))

    def negative(self, sign: Token, digits: Token) -> Expression:
        return Constant(self._at(sign), -self._whole(digits))

    def string(self, quoted: Token) -> Expression:
        return Constant(self._at(quoted), quoted[1:-1])

    def name(self, *words: Token) -> Expression:
        return Name(self._at(words[0]), text := ".".join(words), variable_for(text))

    def bracketed(self, _: Token, inner: Expression) -> Expression:
        return inner

    def list(self, opening: Token, *items: Expression) -> Expression:
        return Union(self._at(opening), items)

    def _at(self, token: Token) -> SourcePosition:
        return self._line._replace(column=(token.start_pos or 0) + 1)

    def _whole(self, digits: Token) -> int:
        significant = digits.lstrip("0") or "0"
        if len(significant) > 10 or int(significant) >= 2**31:
            raise RuleError(self._at(digits), f"A number may be {2**31 - 1} at most.")
        return int(significant)


# Whole files.


def read_rules(file: Path) -> RuleSet:
    return parse_rules(read_text(file, MAX_RULE_BYTES), str(file))


def parse_rules(text: str, name: str = "rule") -> RuleSet:
    """Return the rule that a text describes. Its first fault raises an `InputError`, which calls the rule `name`."""
    return _parse_cached(text, name)


@lru_cache(maxsize=128)
def _parse_cached(text: str, name: str) -> RuleSet:
    """Parse a rule through a cache, as a plan's lists share their rules and are read anew for each player."""
    rules, errors = parse_leniently(text, name)
    if errors:
        raise errors[0]
    return rules


def parse_leniently(text: str, name: str) -> tuple[RuleSet, list[RuleError]]:
    """Return the rule set of the sound lines, and an error for each of the other lines."""
    if len(text) > MAX_RULE_BYTES:
        raise InputError(f"{name} is longer than the limit of {MAX_RULE_BYTES:,} characters.")
    lines = lines_of(text.removeprefix("\ufeff"))
    orders, rows, skipped, errors = dict(ORDERS), list[Row](), list[SourcePosition](), list[RuleError]()
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        position = SourcePosition(name, number, len(line) - len(line.lstrip()) + 1, line)
        try:
            parsed = parse_line(position)
            if not isinstance(parsed, OrderText):
                count = UNLIMITED if parsed.counter is None else parsed.counter
                rows.append(Row(position, count, tuple(_atom(atom, orders) for atom in parsed.atoms)))
            elif rows:
                raise RuleError(position, "Orders are defined above the first row.")
            else:
                orders[parsed.name] = _order(parsed, skipped)
        except RuleError as error:
            errors.append(error)
    if not rows and not errors:
        errors.append(RuleError(SourcePosition(name, len(lines), 1, lines[-1]), "There is no row, such as (bucket:0)."))
    return RuleSet(name, text, tuple(rows), *_metadata(lines), tuple(skipped)), errors


def _metadata(lines: list[str]) -> tuple[str, str]:
    """Return the display name and the description, from the comments at the top."""
    display_name, description = "", []
    for line in filter(None, map(str.strip, lines)):
        if not line.startswith("#"):
            break
        comment = line.lstrip("#").lstrip("-").strip()
        if comment.startswith("Display:"):
            display_name = comment.removeprefix("Display:").strip()
        elif comment:
            description.append(comment)
    return display_name, "\n".join(description)


def _order(written: OrderText, skipped: list[SourcePosition]) -> Order:
    groups: list[int] = []
    listed = 0
    for item in written.items:
        if not isinstance(item, Union) and _integer(item) is None:
            skipped.append(item.position)
            continue
        before = listed
        for member in item.items if isinstance(item, Union) else [item]:
            cell = _integer(member)
            if cell is None or cell not in CELLS:
                raise RuleError(member.position, "A cell is a number from 1 to 36.")
            if listed >> cell & 1:
                raise RuleError(member.position, f"The cell {cell} is in this order already.")
            listed |= 1 << cell
        groups.append(listed & ~before)
    return tuple(groups)


def _atom(text: AtomText, orders: Mapping[str, Order]) -> Atom:
    keys: set[str] = set()
    count, buckets, final_places = UNLIMITED, EVERY_BUCKET, None
    tests, places, clauses = list[LiteralTest](), list[Places](), list[Clause]()
    for position, key, value in text.pairs:
        if key in keys and key != "pos":
            raise RuleError(position, f"This atom has {key} already. For several values, write a list: {key}:[a, b].")
        keys.add(key)
        if value is None:
            continue
        if isinstance(value, range):
            if key in KEYS:
                raise RuleError(position, f"{key} takes no range. List the values: [1, 2, 3].")
            tests.append(LiteralTest(position, key, span=value))
        elif key == "count":
            count = _count(value)
        elif key == "pos":
            places.append(_places(value, orders))
        elif key == "postpos":
            final_places = _places(value, orders)
        elif key not in ("code", "bucket") and (literals := literals_of(value)):
            tests.append(_literal_test(position, key, literals))
        elif (clause := Clause(position, key, value)).variables:
            clauses.append(clause)
        else:
            buckets &= clause.verdict(lambda _: NOTHING)
    clauses.sort(key=lambda clause: {"code": 0, "bucket": 2}.get(clause.key, 1))  # so that `code` can guard the rest
    written = tuple((position, key, value) for position, key, value in text.pairs if value is not None)
    return Atom(text.position, count, tuple(tests), tuple(places), buckets, tuple(clauses), final_places, written)


def literals_of(value: Expression) -> list[int | str]:
    """Return the literals in a bare word, a string, a number or a flat list of those; otherwise none."""
    literals: list[int | str] = []
    for item in value.items if isinstance(value, Union) else [value]:
        if isinstance(item, Constant):
            literals.append(item.value)
        elif isinstance(item, Name) and "." not in item.text:
            literals.append(item.text)
        else:
            return []
    return literals


def _literal_test(position: SourcePosition, key: str, literals: list[int | str]) -> LiteralTest:
    texts = frozenset(map(str, literals))
    has_number = any(isinstance(literal, int) for literal in literals)
    return LiteralTest(position, key, texts, capitals=None if has_number else frozenset(map(str.upper, texts)))


def _count(value: Expression) -> int:
    count = _integer(value)
    if count is None:
        raise RuleError(value.position, "A count is a whole number, written out.")
    return max(count, UNLIMITED)


def _places(value: Expression, orders: Mapping[str, Order]) -> Places:
    cells, named = [], {}
    for item in _flatten(value):
        if (cell := _integer(item)) is not None:
            cells.append(cell)
        elif isinstance(item, Name | Constant):
            name = item.text if isinstance(item, Name) else str(item.value)
            if name not in orders:
                raise RuleError(item.position, f"There is no order {name!r}. {nearest(name, orders)}")
            named[name] = orders[name]
        else:
            raise RuleError(
                item.position, "A position is a cell's number or an order's name. To compute one, use code."
            )
    return Places(bits_of(cell for cell in cells if cell in CELLS), tuple(named.values()))


def _flatten(value: Expression) -> Iterator[Expression]:
    return (part for part in value.walk() if not isinstance(part, Union))


def _integer(value: Expression) -> int | None:
    return value.value if isinstance(value, Constant) and isinstance(value.value, int) else None
