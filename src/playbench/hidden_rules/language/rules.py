"""A rule set: rows of atoms, each of which allows some moves."""

from dataclasses import dataclass, field
from typing import Final

from playbench.hidden_rules.grid import EVERY_BUCKET, Order, bits_of, front
from playbench.hidden_rules.language.expressions import Expression, Reader
from playbench.hidden_rules.language.spots import Spot
from playbench.hidden_rules.language.variables import TEXT, Reading
from playbench.hidden_rules.pieces import Look, typed

UNLIMITED: Final = -1
WILD: Final = "*"
"""A property with this value passes any test."""
_MOST_VERDICTS: Final = 1000


def text_under_test(look: Look, key: str) -> str | None:
    """A plain piece passes a test of a property that it lacks, as if it were wild. An image fails it."""
    return look.properties.get(key, None if look.image else WILD)


@dataclass(frozen=True)
class Test:
    """A property must be one of some literals, or lie in a range. That never changes during an episode."""

    __test__ = False  # for pytest, which goes by the name

    spot: Spot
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
        return text == WILD or text in self.literals or (isinstance(number := typed(text), int) and number in self.span)


@dataclass(frozen=True)
class Clause:
    """An expression that must be worked out for each move: `code`, `bucket`, or the value of a property."""

    spot: Spot
    key: str
    expression: Expression
    readings: tuple[Reading, ...] = field(init=False)
    """All that its verdict depends on."""
    varies_with_bucket: bool = field(init=False)

    def __post_init__(self) -> None:
        own = [] if self.key in ("code", "bucket") else [Reading(TEXT, self.key)]
        object.__setattr__(self, "readings", (*own, *self.expression.readings()))
        object.__setattr__(self, "varies_with_bucket", any(reading.varies_with_bucket for reading in self.readings))

    def verdict(self, read: Reader) -> int:
        """The buckets that it lets through."""
        if self.key == "bucket":
            return bits_of([value % 4 for value in self.expression.evaluate(read) if isinstance(value, int)])
        if self.key == "code":
            return EVERY_BUCKET if self.expression.evaluate(read) else 0
        own = read(self.readings[0])
        if not own or WILD in own:
            return EVERY_BUCKET if own else 0
        values = self.expression.evaluate(read)
        return EVERY_BUCKET if any(str(value) in own for value in values if isinstance(value, int | str)) else 0


@dataclass(frozen=True)
class Places:
    """The value of `pos` or `postpos`."""

    cells: int
    """Those that it names by number."""
    orders: tuple[Order, ...]

    def admitted(self, among: int) -> int:
        cells = self.cells
        for order in self.orders:
            cells |= front(order, among)
        return cells


@dataclass(frozen=True)
class Atom:
    spot: Spot
    count: int
    tests: tuple[Test, ...]
    places: tuple[Places, ...]
    buckets: int
    """What is left by the clauses that depend on nothing."""
    clauses: tuple[Clause, ...]
    """The others."""
    final_places: Places | None
    """`postpos`, whose orders rank only the pieces that pass all else."""
    written: tuple[tuple[Spot, str, Expression | range], ...]
    """Its keys and values, for proofreading."""

    _verdicts: dict[str, tuple[Look, bool]] = field(default_factory=dict, compare=False, repr=False)

    def fits(self, look: Look) -> bool:
        """Whether it passes the `tests`. The same few looks come again and again."""
        known = self._verdicts.get(look.name)
        if known is None or known[0] is not look:
            if len(self._verdicts) > _MOST_VERDICTS:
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
    spot: Spot
    count: int
    atoms: tuple[Atom, ...]


@dataclass(frozen=True, repr=False)
class RuleSet:
    name: str
    text: str
    rows: tuple[Row, ...]
    display_name: str
    description: str
    skipped: tuple[Spot, ...]
    """The elements of orders that are neither cells nor groups of cells."""

    @property
    def atoms(self) -> list[Atom]:
        return [atom for row in self.rows for atom in row.atoms]

    def __repr__(self) -> str:
        return f"<RuleSet {self.name}>"

    def _seen_from(self, seat: int) -> str:
        return self.text
