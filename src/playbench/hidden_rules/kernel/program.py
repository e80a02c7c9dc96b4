"""From a rule set to the arrays of a `Program`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playbench.hidden_rules.grid import BUCKETS, CELLS, Order, nearby, remotest
from playbench.hidden_rules.kernel import layout
from playbench.hidden_rules.kernel.layout import FAULT, MOST_ATOMS, OF_ALIKE, OF_LAST, OF_THIS, Program
from playbench.hidden_rules.language.rules import Atom, Clause, Places, RuleSet
from playbench.hidden_rules.language.variables import ALIKE, LAST, NEARBY, REMOTEST, THIS, Reading
from playbench.hidden_rules.pieces import Look
from playbench.hidden_rules.tabulation import Tabulator, value_in


class _TooLargeError(Exception):
    pass


def compile_rules(rules: RuleSet, looks: Sequence[Look]) -> Program | None:
    """For pieces that have one of `looks`. None if the rule needs the interpreter."""
    if any(len(row.atoms) > MOST_ATOMS for row in rules.rows):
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
        self._readings: list[tuple[int, ...]] = []
        self._fields: dict[Reading, int] = {}
        self._verdicts: list[int] = []

    def program(self, rules: RuleSet) -> Program:
        rows, atoms = [], list[tuple[int, ...]]()
        for row in rules.rows:
            rows.append((row.count, *_added(atoms, [self._atom(atom) for atom in row.atoms])))
        return Program(
            np.array(rows, layout.ROW),
            np.array(atoms, layout.ATOM),
            np.array([[atom.fits(look) for look in self._looks] for atom in rules.atoms], np.bool_),
            np.array(self._places, layout.PLACES),
            np.array(self._ranks, np.int8).reshape(-1, len(CELLS) + 1),
            np.array(self._clauses, layout.CLAUSE),
            np.array(self._readings, layout.READING),
            np.array(list(map(self._codes, self._fields)), np.int64).reshape(
                -1, layout.LOOK_COLUMNS + len(self._looks)
            ),
            np.array(self._verdicts, np.int8),
        )

    def _atom(self, atom: Atom) -> tuple[int, ...]:
        places = _added(self._places, [self._place(one) for one in atom.places])
        if atom.final_places:
            self._places.append(self._place(atom.final_places))
        clauses = _added(self._clauses, [self._clause(clause) for clause in atom.clauses])
        return atom.count, atom.buckets, *places, bool(atom.final_places), *clauses

    def _place(self, places: Places) -> tuple[int, ...]:
        return places.cells, *_added(self._ranks, list(map(_ranks, places.orders)))

    def _clause(self, clause: Clause) -> tuple[int, ...]:
        table = self._tabulator.table(clause)
        if table is None:
            raise _TooLargeError
        start, _ = _added(self._verdicts, [verdict if isinstance(verdict, int) else FAULT for verdict in table])
        readings = [
            self._reading(reading, len(domain) + 1)
            for reading, domain in zip(clause.readings, self._tabulator.domains(clause), strict=True)
        ]
        return start, *_added(self._readings, readings), clause.varies_with_bucket

    def _reading(self, reading: Reading, digits: int) -> tuple[int, ...]:
        whose = {LAST: OF_LAST, ALIKE: OF_ALIKE}.get(reading.source, OF_THIS)
        own = Reading(THIS, reading.field) if reading.is_remembered else reading
        key = Reading(THIS, reading.key) if reading.key else own
        code, key_code = (self._fields.setdefault(field, len(self._fields)) for field in (own, key))
        return whose, code, key_code, digits, reading.is_record

    def _codes(self, field: Reading) -> list[int]:
        """Equal values get equal numbers, which but for records are those of the tabulator."""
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


def _added(entries: list[Any], more: list[Any]) -> tuple[int, int]:
    """Where they now lie."""
    entries += more
    return len(entries) - len(more), len(entries)


def _ranks(order: Order) -> list[int]:
    """The cells that it does not list are tied for last."""
    groups = list(enumerate(order))
    return [next((rank for rank, group in groups if group >> cell & 1), len(order)) for cell in range(len(CELLS) + 1)]
