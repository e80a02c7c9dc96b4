"""A rule set: rows of atoms that allow moves, their expressions and variables, and errors that point into its file."""

import operator
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple

from playbench import InputError
from playbench.hidden_rules.board import EVERY_BUCKET, Look, Order, bits_of, first_in_order, parse_value
from playbench.hidden_rules.files import MAX_PAIRS

_MARGIN: Final = 60

THIS: Final = "this"
LAST: Final = "last"
ALIKE: Final = "q"
NEARBY: Final = "Nearby"
REMOTEST: Final = "Remotest"
TEXT: Final = "text"
"""The property under test, as it is written in its table. No name in a rule stands for this."""
NAMES: Final = (THIS, LAST, "p", "pc", "ps", NEARBY, REMOTEST)
"""The names that mean something without a dot."""
Value = int | str | frozenset[tuple[str, int | str]]
Values = Set[Value]
NOTHING: Final[Values] = frozenset()
TRUE: Final[Values] = frozenset({1})
UNLIMITED: Final = -1
WILD: Final = "*"
"""A property with this value passes any test."""
_MAX_VERDICTS: Final = 1000


class SourcePosition(NamedTuple):
    """A place in a rule file."""

    source: str
    line: int
    column: int
    text: str
    """The whole line."""

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}, column {self.column}"

    def pointed_at(self) -> str:
        """Return the line, cut short if it is long, with a caret under this place."""
        start = max(0, self.column - 1 - _MARGIN)
        shown = "".join(letter if letter.isprintable() else " " for letter in self.text[start : self.column + _MARGIN])
        return f"  {shown.rstrip()}\n  {' ' * (self.column - 1 - start)}^"


class RuleError(InputError):
    """A rule that cannot be read, or cannot be worked out for a piece."""

    def __init__(self, position: SourcePosition, problem: str) -> None:
        super().__init__(f"{position}: {problem}\n{position.pointed_at()}")
        self.position = position
        self.problem = problem

    def __reduce__(self) -> tuple[Any, ...]:
        return RuleError, (self.position, self.problem)


# Variables.


class Variable(NamedTuple):
    """One thing that a rule can know about a move. It has one value, or none."""

    source: str
    field: str = ""
    """Empty for the whole record."""
    key: str = ""
    """For `ALIKE`: the field in which the remembered move must be like this one."""

    @property
    def is_record(self) -> bool:
        return self.source in (THIS, LAST, ALIKE) and not self.field

    @property
    def is_remembered(self) -> bool:
        return self.source in (LAST, ALIKE)

    @property
    def varies_with_bucket(self) -> bool:
        return self.key == "bucket" or (self.source == THIS and self.field in ("", "bucket"))


def variable_for(name: str) -> Variable | None:
    """Return what a name in an expression stands for, or None if it never has a value."""
    match name.split("."):
        case ["this" | "last" | "Nearby" | "Remotest" as source]:
            return Variable(source)
        case ["this" | "last" as source, field]:
            return Variable(source, field)
        case ["p"]:
            return Variable(LAST, "bucket")
        case ["pc"]:
            return Variable(ALIKE, "bucket", "color")
        case ["ps"]:
            return Variable(ALIKE, "bucket", "shape")
        case ["p", key]:
            return Variable(ALIKE, "bucket", key)
        case ["q", key]:
            return Variable(ALIKE, "", key)
        case ["q", key, field]:
            return Variable(ALIKE, field, key)
    return None


# Expressions.


VariableReader = Callable[[Variable], Values]


def _quotient(left: int, right: int) -> int:
    """Divide, rounding toward zero as Java does."""
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_OPERATIONS: Final[dict[str, Callable[[int, int], int]]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda left, right: left - right * _quotient(left, right),
}


@dataclass(frozen=True)
class Expression:
    """An expression, which yields a set of integers, strings and records, and is true unless that is empty."""

    position: SourcePosition

    def evaluate(self, read: VariableReader) -> Values:
        raise NotImplementedError

    def parts(self) -> tuple["Expression", ...]:
        return ()

    def walk(self) -> Iterator["Expression"]:
        yield self
        for part in self.parts():
            yield from part.walk()

    def variables(self) -> list[Variable]:
        return list(dict.fromkeys(part.variable for part in self.walk() if isinstance(part, Name) and part.variable))


@dataclass(frozen=True)
class Constant(Expression):
    value: int | str

    def evaluate(self, read: VariableReader) -> Values:
        return {self.value}


@dataclass(frozen=True)
class Name(Expression):
    text: str
    variable: Variable | None

    def evaluate(self, read: VariableReader) -> Values:
        return NOTHING if self.variable is None else read(self.variable)


@dataclass(frozen=True)
class Union(Expression):
    items: tuple[Expression, ...]

    def evaluate(self, read: VariableReader) -> Values:
        values: set[Value] = set()
        for item in self.items:
            values.update(item.evaluate(read))
            if len(values) > MAX_PAIRS:
                raise RuleError(self.position, f"This list has more than the limit of {MAX_PAIRS:,} values.")
        return values

    def parts(self) -> tuple[Expression, ...]:
        return self.items


@dataclass(frozen=True)
class Not(Expression):
    operand: Expression

    def evaluate(self, read: VariableReader) -> Values:
        return NOTHING if self.operand.evaluate(read) else TRUE

    def parts(self) -> tuple[Expression, ...]:
        return (self.operand,)


@dataclass(frozen=True)
class Operation:
    """An operator and what is on its right."""

    position: SourcePosition
    sign: str
    operand: Expression

    def applied(self, lefts: Values, rights: Values) -> Values:
        if len(lefts) * len(rights) > MAX_PAIRS:
            raise RuleError(self.position, f"This {self.sign} combines more than the limit of {MAX_PAIRS:,} pairs.")
        operation, results = _OPERATIONS[self.sign], set()
        for left in lefts:
            for right in rights:
                if not (isinstance(left, int) and isinstance(right, int)):
                    raise self._refusal({*lefts, *rights})
                if right or self.sign not in "/%":
                    results.add((operation(left, right) + 2**31) % 2**32 - 2**31)
        return results

    def _refusal(self, values: Values) -> RuleError:
        texts = sorted(value for value in values if isinstance(value, str))
        met = f'the text "{texts[0]}"' if texts else "a whole move. Name a field of it, as in last.bucket"
        return RuleError(self.position, f"{self.sign} works on whole numbers, but here it meets {met}.")


@dataclass(frozen=True)
class Arithmetic(Expression):
    """Operators of one precedence, from left to right."""

    first: Expression
    steps: tuple[Operation, ...]

    def evaluate(self, read: VariableReader) -> Values:
        values = self.first.evaluate(read)
        for step in self.steps:
            values = step.applied(values, step.operand.evaluate(read))
        return values

    def parts(self) -> tuple[Expression, ...]:
        return self.first, *(step.operand for step in self.steps)


@dataclass(frozen=True)
class Comparison(Expression):
    """A comparison, true if some pair satisfies it.

    With nothing on the right it yields its left side, as existing rules expect.
    """

    left: Expression
    sign: str
    right: Expression

    def evaluate(self, read: VariableReader) -> Values:
        lefts, rights = self.left.evaluate(read), self.right.evaluate(read)
        if not lefts or not rights:
            return lefts
        return TRUE if self._holds(lefts, rights) else NOTHING

    def parts(self) -> tuple[Expression, ...]:
        return self.left, self.right

    def _holds(self, lefts: Values, rights: Values) -> bool:
        if self.sign == "==":
            return not lefts.isdisjoint(rights)
        if self.sign == "!=":
            return len(lefts) > 1 or lefts != rights
        sides = (lefts, rights) if self.sign[0] == "<" else (rights, lefts)
        lows, highs = ([value for value in side if isinstance(value, int)] for side in sides)
        return bool(lows and highs) and min(lows) < max(highs) + self.sign.endswith("=")


# Rule sets.


def text_under_test(look: Look, key: str) -> str | None:
    """Return the text of a look's property, for a test.

    A plain piece passes a test of a property that it lacks, as if it were wild. An image fails it.
    """
    return look.properties.get(key, None if look.image else WILD)


@dataclass(frozen=True)
class LiteralTest:
    """A test that a property is one of some literals, or lies in a range. Its result is fixed for a piece."""

    __test__ = False  # for pytest, which goes by the name

    position: SourcePosition
    key: str
    literals: frozenset[str] = frozenset()
    span: range = range(0)
    capitals: frozenset[str] | None = None
    """If no literal is a number, what a plain piece is compared with instead."""

    def passes(self, look: Look) -> bool:
        text = text_under_test(look, self.key)
        if self.capitals is not None and not look.image and self.key in look.properties:
            return text in self.capitals
        if text is None:
            return False
        return (
            text == WILD
            or text in self.literals
            or (isinstance(number := parse_value(text), int) and number in self.span)
        )


@dataclass(frozen=True)
class Clause:
    """An expression that must be worked out for each move: `code`, `bucket`, or the value of a property."""

    position: SourcePosition
    key: str
    expression: Expression
    variables: tuple[Variable, ...] = field(init=False)
    """Everything that the verdict depends on."""
    varies_with_bucket: bool = field(init=False)

    def __post_init__(self) -> None:
        own = [] if self.key in ("code", "bucket") else [Variable(TEXT, self.key)]
        object.__setattr__(self, "variables", (*own, *self.expression.variables()))
        object.__setattr__(self, "varies_with_bucket", any(variable.varies_with_bucket for variable in self.variables))

    def verdict(self, read: VariableReader) -> int:
        """Return the buckets that the clause allows, as bits."""
        if self.key == "bucket":
            return bits_of([value % 4 for value in self.expression.evaluate(read) if isinstance(value, int)])
        if self.key == "code":
            return EVERY_BUCKET if self.expression.evaluate(read) else 0
        own = read(self.variables[0])
        if not own or WILD in own:
            return EVERY_BUCKET if own else 0
        values = self.expression.evaluate(read)
        return EVERY_BUCKET if any(str(value) in own for value in values if isinstance(value, int | str)) else 0


@dataclass(frozen=True)
class Places:
    """The value of `pos` or `postpos`."""

    cells: int
    """The cells that are named by number, as bits."""
    orders: tuple[Order, ...]

    def admitted(self, among: int) -> int:
        cells = self.cells
        for order in self.orders:
            cells |= first_in_order(order, among)
        return cells


@dataclass(frozen=True)
class Atom:
    """One bracketed part of a row, which allows some moves."""

    position: SourcePosition
    count: int
    tests: tuple[LiteralTest, ...]
    places: tuple[Places, ...]
    buckets: int
    """The buckets that the constant clauses allow."""
    clauses: tuple[Clause, ...]
    """The clauses that depend on the move."""
    final_places: Places | None
    """`postpos`, whose orders rank only the pieces that pass all else."""
    written: tuple[tuple[SourcePosition, str, Expression | range], ...]
    """The keys and values as written, for the linter."""

    _verdicts: dict[str, tuple[Look, bool]] = field(default_factory=dict, compare=False, repr=False)

    def fits(self, look: Look) -> bool:
        """Return whether a look passes the `tests`. The answers are cached, as the same few looks recur."""
        known = self._verdicts.get(look.name)
        if known is None or known[0] is not look:
            if len(self._verdicts) > _MAX_VERDICTS:
                self._verdicts.clear()
            known = self._verdicts[look.name] = look, all(test.passes(look) for test in self.tests)
        return known[1]

    def admitted(self, occupied: int) -> int:
        cells = occupied
        for places in self.places:
            cells &= places.admitted(occupied)
        return cells


@dataclass(frozen=True)
class Row:
    position: SourcePosition
    count: int
    atoms: tuple[Atom, ...]


@dataclass(frozen=True, repr=False)
class RuleSet:
    """A rule, as rows of atoms."""

    name: str
    """What error messages call the rule, such as the name of its file."""
    text: str
    """The rule as it was written."""
    rows: tuple[Row, ...]
    display_name: str
    """The name that a `Display:` comment gives it."""
    description: str
    """The other comments at the top of its text."""
    skipped: tuple[SourcePosition, ...]
    """The elements of orders that are neither cells nor groups of cells."""

    @property
    def atoms(self) -> list[Atom]:
        return [atom for row in self.rows for atom in row.atoms]

    def __repr__(self) -> str:
        return f"<RuleSet {self.name}>"

    def _seen_from(self, seat: int) -> str:
        return self.text
