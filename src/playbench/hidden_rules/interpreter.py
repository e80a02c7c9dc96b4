"""Working out which moves a rule set allows, for any rule and any board."""

import copy
import itertools
import math
import time
from collections.abc import Sequence
from typing import Final, Protocol, Self

from playbench.hidden_rules.board import BUCKETS, BUCKETS_IN, CELLS, Board, Look, Piece, bits_of, nearby, remotest
from playbench.hidden_rules.language.rules import (
    ALIKE,
    LAST,
    NEARBY,
    NOTHING,
    REMOTEST,
    TEXT,
    THIS,
    Atom,
    Clause,
    RuleError,
    RuleSet,
    Value,
    Values,
    Variable,
    text_under_test,
)

_MAX_ENTRIES: Final = 60_000
_MAX_SECONDS: Final = 3.0

Drop = tuple[Piece, int]
"""An accepted move: the piece and its bucket."""


def value_in(look: Look, variable: Variable) -> int | str | None:
    """Return a look's value for a variable of a property."""
    return text_under_test(look, variable.field) if variable.source == TEXT else look.fields.get(variable.field)


class Tabulator:
    """Works out a clause in advance, as a table, for pieces that have one of `looks`.

    Each variable has a few possible values, numbered from 1, with 0 for none. So the kernel needs to know nothing about
    expressions. The tabulator gives up on what would take longer than playing without tables.
    """

    def __init__(self, looks: Sequence[Look]) -> None:
        self._looks = looks
        self._deadline = time.process_time() + _MAX_SECONDS

    def values_of(self, variable: Variable) -> list[int | str]:
        """Return the possible values of any variable but that of a whole record."""
        if variable.source in (NEARBY, REMOTEST) or variable.field == "bucket":
            return list(BUCKETS)
        if variable.field == "pos":
            return list(CELLS)
        return list(dict.fromkeys(value for look in self._looks if (value := value_in(look, variable)) is not None))

    def domains(self, clause: Clause) -> list[Sequence[Value]]:
        """Return the possible values of each of a clause's variables.

        Records can only be told apart, so a record's value is the position of the first variable that equals it.
        """
        return [
            [frozenset({("like", first)}) for first in range(at + 1)]
            if variable.is_record
            else self.values_of(variable)
            for at, variable in enumerate(clause.variables)
        ]

    def table(self, clause: Clause) -> list[int | RuleError] | None:
        """Return the verdict on each combination of values, the last changing fastest; or None if too costly."""
        choices: list[list[Values]] = [[NOTHING, *({value} for value in domain)] for domain in self.domains(clause)]
        if math.prod(map(len, choices)) > _MAX_ENTRIES:
            return None
        table: list[int | RuleError] = []
        for values in itertools.product(*choices):
            if time.process_time() > self._deadline:
                return None
            try:
                table.append(clause.verdict(dict(zip(clause.variables, values, strict=True)).__getitem__))
            except RuleError as error:
                table.append(error.with_traceback(None))
        return table


class Judge(Protocol):
    """Follows one episode, and says for each piece that is left which buckets would take it."""

    def begin(self, pieces: Board) -> list[int]: ...

    def accept(self, at: int, pieces: Board, drops: tuple[Drop, ...]) -> list[int]:
        """Take in that the piece at position `at` has left, as the last of `drops`, and return what is now allowed."""

    def copy(self) -> Self: ...


class Interpreter:
    """The judge that goes by a rule set. Its lists are replaced, never changed, so copies can share them."""

    def __init__(self, rules: RuleSet) -> None:
        self._rows = rules.rows
        self.row = 0
        self.row_counter = 0
        self.counters: list[int] = []
        self.by_atom: list[list[int]] = []
        """What each atom of the active row allows each piece."""

    def begin(self, pieces: Board) -> list[int]:
        return self._choose_row(0, pieces, ())

    def accept(self, at: int, pieces: Board, drops: tuple[Drop, ...]) -> list[int]:
        bucket = drops[-1][1]
        self.row_counter -= self.row_counter > 0
        self.counters = [
            counter - (counter > 0 and allowed[at] >> bucket & 1)
            for counter, allowed in zip(self.counters, self.by_atom, strict=True)
        ]
        if not pieces:
            return []
        allowed = self._allowed(pieces, drops)
        return allowed if any(allowed) else self._choose_row((self.row + 1) % len(self._rows), pieces, drops)

    def copy(self) -> Self:
        return copy.copy(self)

    def _choose_row(self, first: int, pieces: Board, drops: tuple[Drop, ...]) -> list[int]:
        for step in range(len(self._rows)):
            self.row = (first + step) % len(self._rows)
            row = self._rows[self.row]
            self.row_counter, self.counters = row.count, [atom.count for atom in row.atoms]
            if any(allowed := self._allowed(pieces, drops)):
                return allowed
        self.row = first
        return allowed

    def _allowed(self, pieces: Board, drops: tuple[Drop, ...]) -> list[int]:
        union = nothing = [0] * len(pieces)
        if self.row_counter == 0:
            return nothing
        self.by_atom = [
            allowed_by(atom, pieces, drops) if counter else nothing
            for atom, counter in zip(self._rows[self.row].atoms, self.counters, strict=True)
        ]
        for allowed in self.by_atom:
            union = allowed if union is nothing else list(map(int.__or__, union, allowed))
        return union


def allowed_by(atom: Atom, pieces: Board, drops: Sequence[Drop]) -> list[int]:
    """Return the buckets that one atom allows each piece."""
    allowed = tried_by(atom, pieces, drops)
    if atom.final_places is None:
        return allowed
    cells = atom.final_places.admitted(bits_of(p.cell for p, buckets in zip(pieces, allowed, strict=True) if buckets))
    return [buckets if cells >> piece.cell & 1 else 0 for piece, buckets in zip(pieces, allowed, strict=True)]


def tried_by(atom: Atom, pieces: Board, drops: Sequence[Drop]) -> list[int]:
    """Return what an atom allows each piece before `postpos` is applied."""
    cells = atom.admitted(bits_of([piece.cell for piece in pieces])) if atom.places else -1
    return [
        (_Candidate(piece, drops).buckets(atom) if atom.clauses else atom.buckets)
        if cells >> piece.cell & 1 and (not atom.tests or atom.fits(piece.look))
        else 0
        for piece in pieces
    ]


class _Candidate:
    """A move that is being considered."""

    __slots__ = ("_bucket", "_drops", "_piece")

    def __init__(self, piece: Piece, drops: Sequence[Drop]) -> None:
        self._piece, self._drops, self._bucket = piece, drops, 0

    def buckets(self, atom: Atom) -> int:
        buckets = atom.buckets
        for clause in atom.clauses:
            if clause.varies_with_bucket:
                for self._bucket in BUCKETS_IN[buckets]:
                    buckets &= clause.verdict(self._read) | ~(1 << self._bucket)
            elif buckets:
                buckets &= clause.verdict(self._read)
        return buckets

    def _read(self, variable: Variable) -> Values:
        source, field, key = variable
        if source == LAST:
            return _values(*self._drops[-1], field) if self._drops else NOTHING
        if source == THIS:
            return _values(self._piece, self._bucket, field)
        if source == ALIKE:
            own = _values(self._piece, self._bucket, key)
            alike = next((drop for drop in reversed(self._drops) if own and _values(*drop, key) == own), None)
            return NOTHING if alike is None else _values(*alike, field)
        if source == TEXT:
            text = text_under_test(self._piece.look, field)
            return NOTHING if text is None else {text}
        return {(nearby if source == NEARBY else remotest)(self._piece.cell)}


def _values(piece: Piece, bucket: int, field: str) -> Values:
    """Return one field of the record of a move; or, without a `field`, the record."""
    if field == "bucket":
        return {bucket}
    if field == "pos":
        return {piece.cell}
    if not field:
        return {frozenset({**piece.look.fields, "pos": piece.cell, "bucket": bucket}.items())}
    value = piece.look.fields.get(field)
    return NOTHING if value is None else {value}
