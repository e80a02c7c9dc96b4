"""The arrays that the numba kernel works on, and assembling them from a rule set.

A set of pieces is the bits of a number, as a cell may hold several.
"""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.hidden_rules.board import BUCKETS, CELLS, Look, Order, nearby, remotest
from playbench.hidden_rules.interpreter import Tabulator, value_in
from playbench.hidden_rules.language.rules import (
    ALIKE,
    LAST,
    NEARBY,
    REMOTEST,
    THIS,
    Atom,
    Clause,
    Places,
    RuleSet,
    Variable,
)

Array = NDArray[Any]

MAX_PIECES: Final = 63
MAX_ATOMS: Final = 64
"""The most atoms in one row."""
PICK: Final = -1
"""Stands in place of a bucket, in an attempt that only picks a piece up."""
FAULT: Final = 16
"""The verdict of a clause that cannot be worked out."""

OF_THIS, OF_LAST, OF_ALIKE = range(3)
"""Whose field a variable is."""
CELL_COLUMNS: Final = 3
LOOK_COLUMNS: Final = 40
"""In `RuleProgram.codes` the four buckets come first, then the cells, which count from 1, and then the looks."""


def _whole(*names: str) -> "np.dtype[Any]":
    return np.dtype([(name, np.int64) for name in names])


# Each `x_from` and `x_to` is a slice of the program's array `x`.
ROW: Final = _whole("counter", "atoms_from", "atoms_to")
ATOM: Final = _whole("counter", "buckets", "places_from", "places_to", "has_final", "clauses_from", "clauses_to")
"""If it `has_final` places, they follow the others."""
PLACES: Final = _whole("cells", "ranks_from", "ranks_to")
CLAUSE: Final = _whole("verdicts_from", "variables_from", "variables_to", "varies_with_bucket")
VARIABLE: Final = _whole("whose", "code", "key", "digits", "is_record")


class RuleProgram(NamedTuple):
    """A rule set as arrays."""

    rows: Array
    atoms: Array
    fits: Array
    """For each atom and look, whether the literal tests pass."""
    places: Array
    ranks: Array
    """For each order and cell, the number of its group."""
    clauses: Array
    variables: Array
    codes: Array
    """For each field, what a bucket, a cell and a look add to the number of its value."""
    verdicts: Array


class DealSettings(NamedTuple):
    """How to deal plain random boards. A piece's look is numbered `shape * colors + color`."""

    min_pieces: int
    max_pieces: int
    min_shapes: int
    max_shapes: int
    min_colors: int
    max_colors: int
    shapes: int
    colors: int
    is_crowded: bool


def new_states(count: int, pieces: int = MAX_PIECES) -> Array:
    """Return an array with a record for each episode."""
    layout = [
        *((name, np.int64) for name in ("pieces", "present", "drops", "attempts", "finish", "row", "row_counter")),
        ("r_value", np.float64),  # of the last attempt
        ("counters", np.int64, MAX_ATOMS),
        ("look", np.int32, pieces),
        ("turn", np.int16, pieces),  # when each piece left, from 1; or 0
        ("dropped", np.int16, pieces),  # the pieces that left, in order
        *((name, np.int8, pieces) for name in ("cell", "bucket", "allowed", "refused")),
        ("by_atom", np.int8, (MAX_ATOMS, MAX_PIECES)),
        ("has_failed", np.bool_),
    ]
    return np.zeros(count, np.dtype(layout, align=True))


# Assembling.


class _TooLargeError(Exception):
    pass


def compile_rules(rules: RuleSet, looks: Sequence[Look]) -> RuleProgram | None:
    """Compile a rule for pieces that have one of `looks`. Return None if it needs the interpreter."""
    if any(len(row.atoms) > MAX_ATOMS for row in rules.rows):
        return None
    try:
        return _Assembler(looks).program(rules)
    except _TooLargeError:
        return None


class _Assembler:
    def __init__(self, looks: Sequence[Look]) -> None:
        self._looks, self._tabulator = looks, Tabulator(looks)
        self._places: list[tuple[int, ...]] = []
        self._ranks: list[list[int]] = []
        self._clauses: list[tuple[int, ...]] = []
        self._variables: list[tuple[int, ...]] = []
        self._fields: dict[Variable, int] = {}
        self._verdicts: list[int] = []

    def program(self, rules: RuleSet) -> RuleProgram:
        rows, atoms = [], list[tuple[int, ...]]()
        for row in rules.rows:
            rows.append((row.count, *_append(atoms, [self._atom(atom) for atom in row.atoms])))
        return RuleProgram(
            np.array(rows, ROW),
            np.array(atoms, ATOM),
            np.array([[atom.fits(look) for look in self._looks] for atom in rules.atoms], np.bool_),
            np.array(self._places, PLACES),
            np.array(self._ranks, np.int8).reshape(-1, len(CELLS) + 1),
            np.array(self._clauses, CLAUSE),
            np.array(self._variables, VARIABLE),
            np.array(list(map(self._codes, self._fields)), np.int64).reshape(-1, LOOK_COLUMNS + len(self._looks)),
            np.array(self._verdicts, np.int8),
        )

    def _atom(self, atom: Atom) -> tuple[int, ...]:
        places = _append(self._places, [self._place(one) for one in atom.places])
        if atom.final_places:
            self._places.append(self._place(atom.final_places))
        clauses = _append(self._clauses, [self._clause(clause) for clause in atom.clauses])
        return atom.count, atom.buckets, *places, bool(atom.final_places), *clauses

    def _place(self, places: Places) -> tuple[int, ...]:
        return places.cells, *_append(self._ranks, list(map(_ranks, places.orders)))

    def _clause(self, clause: Clause) -> tuple[int, ...]:
        table = self._tabulator.table(clause)
        if table is None:
            raise _TooLargeError
        start, _ = _append(self._verdicts, [verdict if isinstance(verdict, int) else FAULT for verdict in table])
        variables = [
            self._variable(variable, len(domain) + 1)
            for variable, domain in zip(clause.variables, self._tabulator.domains(clause), strict=True)
        ]
        return start, *_append(self._variables, variables), clause.varies_with_bucket

    def _variable(self, variable: Variable, digits: int) -> tuple[int, ...]:
        whose = {LAST: OF_LAST, ALIKE: OF_ALIKE}.get(variable.source, OF_THIS)
        own = Variable(THIS, variable.field) if variable.is_remembered else variable
        key = Variable(THIS, variable.key) if variable.key else own
        code, key_code = (self._fields.setdefault(field, len(self._fields)) for field in (own, key))
        return whose, code, key_code, digits, variable.is_record

    def _codes(self, field: Variable) -> list[int]:
        """Number a field's values. Equal values get equal numbers, which except for records are the tabulator's."""
        buckets, cells, looks = [0] * len(BUCKETS), [0] * len(CELLS), [0] * len(self._looks)
        if field.is_record:
            kinds = [frozenset({**look.fields, "pos": 0, "bucket": 0}.items()) for look in self._looks]
            numbers: dict[Any, int] = {kind: number for number, kind in enumerate(kinds)}
            buckets, cells = list(BUCKETS), [cell << 2 for cell in CELLS]
            looks = [numbers[kind] << 8 for kind in kinds]
        elif field.source in (NEARBY, REMOTEST):
            cells = [1 + (nearby if field.source == NEARBY else remotest)(cell) for cell in CELLS]
        elif field.field == "bucket":
            buckets = [1 + bucket for bucket in BUCKETS]
        elif field.field == "pos":
            cells = list(CELLS)
        else:
            numbers = {value: number for number, value in enumerate(self._tabulator.values_of(field), 1)}
            looks = [numbers.get(value_in(look, field), 0) for look in self._looks]
        return buckets + cells + looks


def _append(entries: list[Any], more: list[Any]) -> tuple[int, int]:
    """Append entries, and return where they start and stop."""
    entries += more
    return len(entries) - len(more), len(entries)


def _ranks(order: Order) -> list[int]:
    """Return each cell's rank in an order. The cells that it does not list are tied for last."""
    groups = list(enumerate(order))
    return [next((rank for rank, group in groups if group >> cell & 1), len(order)) for cell in range(len(CELLS) + 1)]
