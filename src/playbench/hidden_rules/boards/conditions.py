"""Conditions that keep some pieces off the boards for training, and put them on those for testing."""

from dataclasses import dataclass
from functools import reduce
from operator import and_

from playbench.hidden_rules.grid import CELLS
from playbench.hidden_rules.interpreter import tried_by
from playbench.hidden_rules.language.rules import RuleSet
from playbench.hidden_rules.pieces import Board


@dataclass(frozen=True)
class Condition:
    """A piece meets a row of `rules` if, for some bucket, all the row's atoms allow it."""

    rules: RuleSet
    is_testing: bool

    def admits(self, board: Board) -> bool:
        is_met = any(
            reduce(and_, verdicts)
            for row in self.rules.rows
            for verdicts in zip(*(tried_by(atom, board, ()) for atom in row.atoms), strict=True)
        )
        return is_met == self.is_testing

    def cells(self) -> list[int] | None:
        """If it is only about places, the cells that it names. A board can then be drawn to fit at once."""
        atom, *others = self.rules.atoms
        if others or not atom.places or any(key in ("shape", "color") for _, key, _ in atom.written):
            return None
        cells = [cell for cell in CELLS if all(places.cells >> cell & 1 for places in atom.places)]
        return cells if cells or not self.is_testing else None
