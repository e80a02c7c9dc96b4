"""Expressions. Each yields a set of integers, strings and records, and is true unless that is empty."""

import operator
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from typing import Final

from playbench.hidden_rules.language.spots import RuleError, Spot
from playbench.hidden_rules.language.variables import Reading
from playbench.hidden_rules.limits import MOST_PAIRS

Value = int | str | frozenset[tuple[str, int | str]]
Values = Set[Value]
Reader = Callable[[Reading], Values]

NOTHING: Final[Values] = frozenset()
TRUE: Final[Values] = frozenset({1})


def _quotient(left: int, right: int) -> int:
    """Cut toward zero, unlike Python's."""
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
    spot: Spot

    def evaluate(self, read: Reader) -> Values:
        raise NotImplementedError

    def parts(self) -> tuple["Expression", ...]:
        return ()

    def walk(self) -> Iterator["Expression"]:
        yield self
        for part in self.parts():
            yield from part.walk()

    def readings(self) -> list[Reading]:
        return list(dict.fromkeys(part.reading for part in self.walk() if isinstance(part, Name) and part.reading))


@dataclass(frozen=True)
class Constant(Expression):
    value: int | str

    def evaluate(self, read: Reader) -> Values:
        return {self.value}


@dataclass(frozen=True)
class Name(Expression):
    text: str
    reading: Reading | None

    def evaluate(self, read: Reader) -> Values:
        return NOTHING if self.reading is None else read(self.reading)


@dataclass(frozen=True)
class Union(Expression):
    items: tuple[Expression, ...]

    def evaluate(self, read: Reader) -> Values:
        values: set[Value] = set()
        for item in self.items:
            values.update(item.evaluate(read))
            if len(values) > MOST_PAIRS:
                raise RuleError(self.spot, f"This list has more than the limit of {MOST_PAIRS:,} values.")
        return values

    def parts(self) -> tuple[Expression, ...]:
        return self.items


@dataclass(frozen=True)
class Not(Expression):
    operand: Expression

    def evaluate(self, read: Reader) -> Values:
        return NOTHING if self.operand.evaluate(read) else TRUE

    def parts(self) -> tuple[Expression, ...]:
        return (self.operand,)


@dataclass(frozen=True)
class Step:
    """An operator and what is on its right."""

    spot: Spot
    sign: str
    operand: Expression

    def applied(self, lefts: Values, rights: Values) -> Values:
        if len(lefts) * len(rights) > MOST_PAIRS:
            raise RuleError(self.spot, f"This {self.sign} combines more than the limit of {MOST_PAIRS:,} pairs.")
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
        return RuleError(self.spot, f"{self.sign} works on whole numbers, but here it meets {met}.")


@dataclass(frozen=True)
class Arithmetic(Expression):
    """Operators of one precedence, from left to right."""

    first: Expression
    steps: tuple[Step, ...]

    def evaluate(self, read: Reader) -> Values:
        values = self.first.evaluate(read)
        for step in self.steps:
            values = step.applied(values, step.operand.evaluate(read))
        return values

    def parts(self) -> tuple[Expression, ...]:
        return self.first, *(step.operand for step in self.steps)


@dataclass(frozen=True)
class Comparison(Expression):
    """True if some pair satisfies it. With nothing on the right it yields its left side, as the labs' rules expect."""

    left: Expression
    sign: str
    right: Expression

    def evaluate(self, read: Reader) -> Values:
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
