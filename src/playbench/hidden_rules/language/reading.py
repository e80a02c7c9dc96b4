"""From the text of a rule file to a `RuleSet`."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from playbench import InputError, nearest, read_text
from playbench.hidden_rules.grid import CELLS, EVERY_BUCKET, ORDERS, Order, bits_of
from playbench.hidden_rules.language.expressions import NOTHING, Constant, Expression, Name, Union
from playbench.hidden_rules.language.parsing import AtomText, OrderText, parse_line
from playbench.hidden_rules.language.rules import UNLIMITED, Atom, Clause, Places, Row, RuleSet, Test
from playbench.hidden_rules.language.spots import RuleError, Spot
from playbench.hidden_rules.limits import MOST_RULE_BYTES
from playbench.hidden_rules.texts import lines_of

KEYS = ("count", "pos", "postpos", "bucket", "code", "shape", "color")
"""Any other key is the name of a property that only images have."""


def read_rules(file: Path) -> RuleSet:
    return parse_rules(read_text(file, MOST_RULE_BYTES), str(file))


def parse_rules(text: str, name: str = "rule") -> RuleSet:
    """Raises the first `RuleError`."""
    return _parsed(text, name)


@lru_cache(maxsize=128)
def _parsed(text: str, name: str) -> RuleSet:
    """The lists of a plan share their rules, and are read anew for each player."""
    rules, errors = parse_leniently(text, name)
    if errors:
        raise errors[0]
    return rules


def parse_leniently(text: str, name: str) -> tuple[RuleSet, list[RuleError]]:
    """The lines that are sound, and an error for each of the others."""
    if len(text) > MOST_RULE_BYTES:
        raise InputError(f"{name} is longer than the limit of {MOST_RULE_BYTES:,} characters.")
    lines = lines_of(text.removeprefix("\ufeff"))
    orders, rows, skipped, errors = dict(ORDERS), list[Row](), list[Spot](), list[RuleError]()
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        spot = Spot(name, number, len(line) - len(line.lstrip()) + 1, line)
        try:
            parsed = parse_line(spot)
            if not isinstance(parsed, OrderText):
                count = UNLIMITED if parsed.counter is None else parsed.counter
                rows.append(Row(spot, count, tuple(_atom(atom, orders) for atom in parsed.atoms)))
            elif rows:
                raise RuleError(spot, "Orders are defined above the first row.")
            else:
                orders[parsed.name] = _order(parsed, skipped)
        except RuleError as error:
            errors.append(error)
    if not rows and not errors:
        errors.append(RuleError(Spot(name, len(lines), 1, lines[-1]), "There is no row, such as (bucket:0)."))
    return RuleSet(name, text, tuple(rows), *_metadata(lines), tuple(skipped)), errors


def _metadata(lines: list[str]) -> tuple[str, str]:
    """The display name and the description, from the comments at the top."""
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


def _order(written: OrderText, skipped: list[Spot]) -> Order:
    groups: list[int] = []
    listed = 0
    for item in written.items:
        if not isinstance(item, Union) and _integer(item) is None:
            skipped.append(item.spot)
            continue
        before = listed
        for member in item.items if isinstance(item, Union) else [item]:
            cell = _integer(member)
            if cell is None or cell not in CELLS:
                raise RuleError(member.spot, "A cell is a number from 1 to 36.")
            if listed >> cell & 1:
                raise RuleError(member.spot, f"The cell {cell} is in this order already.")
            listed |= 1 << cell
        groups.append(listed & ~before)
    return tuple(groups)


def _atom(text: AtomText, orders: Mapping[str, Order]) -> Atom:
    keys: set[str] = set()
    count, buckets, final_places = UNLIMITED, EVERY_BUCKET, None
    tests, places, clauses = list[Test](), list[Places](), list[Clause]()
    for spot, key, value in text.pairs:
        if key in keys and key != "pos":
            raise RuleError(spot, f"This atom has {key} already. For several values, write a list: {key}:[a, b].")
        keys.add(key)
        if value is None:
            continue
        if isinstance(value, range):
            if key in KEYS:
                raise RuleError(spot, f"{key} takes no range. List the values: [1, 2, 3].")
            tests.append(Test(spot, key, span=value))
        elif key == "count":
            count = _count(value)
        elif key == "pos":
            places.append(_places(value, orders))
        elif key == "postpos":
            final_places = _places(value, orders)
        elif key not in ("code", "bucket") and (literals := literals_of(value)):
            tests.append(_literal_test(spot, key, literals))
        elif (clause := Clause(spot, key, value)).readings:
            clauses.append(clause)
        else:
            buckets &= clause.verdict(lambda _: NOTHING)
    clauses.sort(key=lambda clause: {"code": 0, "bucket": 2}.get(clause.key, 1))  # so that `code` can guard the rest
    written = tuple((spot, key, value) for spot, key, value in text.pairs if value is not None)
    return Atom(text.spot, count, tuple(tests), tuple(places), buckets, tuple(clauses), final_places, written)


def literals_of(value: Expression) -> list[int | str]:
    """Empty unless it is a bare word, a string, a number, or a flat list of only those."""
    literals: list[int | str] = []
    for item in value.items if isinstance(value, Union) else [value]:
        if isinstance(item, Constant):
            literals.append(item.value)
        elif isinstance(item, Name) and "." not in item.text:
            literals.append(item.text)
        else:
            return []
    return literals


def _literal_test(spot: Spot, key: str, literals: list[int | str]) -> Test:
    texts = frozenset(map(str, literals))
    has_number = any(isinstance(literal, int) for literal in literals)
    return Test(spot, key, texts, capitals=None if has_number else frozenset(map(str.upper, texts)))


def _count(value: Expression) -> int:
    count = _integer(value)
    if count is None:
        raise RuleError(value.spot, "A count is a whole number, written out.")
    return max(count, UNLIMITED)


def _places(value: Expression, orders: Mapping[str, Order]) -> Places:
    cells, named = [], {}
    for item in _flattened(value):
        if (cell := _integer(item)) is not None:
            cells.append(cell)
        elif isinstance(item, Name | Constant):
            name = item.text if isinstance(item, Name) else str(item.value)
            if name not in orders:
                raise RuleError(item.spot, f"There is no order {name!r}. {nearest(name, orders)}")
            named[name] = orders[name]
        else:
            raise RuleError(item.spot, "A position is a cell's number or an order's name. To compute one, use code.")
    return Places(bits_of(cell for cell in cells if cell in CELLS), tuple(named.values()))


def _flattened(value: Expression) -> Iterator[Expression]:
    return (part for part in value.walk() if not isinstance(part, Union))


def _integer(value: Expression) -> int | None:
    return value.value if isinstance(value, Constant) and isinstance(value.value, int) else None
