"""A clause worked out ahead, for all that it could ever read on some boards.

Each reading has a few possible values, numbered from 1, with 0 for none. So a clause is a table, and whoever
has that needs to know nothing about expressions.
"""

import itertools
import math
import time
from collections.abc import Sequence
from typing import Final

from playbench.hidden_rules.grid import BUCKETS, CELLS
from playbench.hidden_rules.language.expressions import NOTHING, Value, Values
from playbench.hidden_rules.language.rules import Clause, text_under_test
from playbench.hidden_rules.language.spots import RuleError
from playbench.hidden_rules.language.variables import NEARBY, REMOTEST, TEXT, Reading
from playbench.hidden_rules.pieces import Look

_MOST_ENTRIES: Final = 60_000
_MOST_SECONDS: Final = 3.0


def value_in(look: Look, reading: Reading) -> int | str | None:
    """For a reading of a property."""
    return text_under_test(look, reading.field) if reading.source == TEXT else look.fields.get(reading.field)


class Tabulator:
    """For pieces that have one of `looks`. It gives up on what would take longer than playing without tables."""

    def __init__(self, looks: Sequence[Look]) -> None:
        self._looks = looks
        self._deadline = time.process_time() + _MOST_SECONDS

    def values_of(self, reading: Reading) -> list[int | str]:
        """For any reading but that of a whole record."""
        if reading.source in (NEARBY, REMOTEST) or reading.field == "bucket":
            return list(BUCKETS)
        if reading.field == "pos":
            return list(CELLS)
        return list(dict.fromkeys(value for look in self._looks if (value := value_in(look, reading)) is not None))

    def domains(self, clause: Clause) -> list[Sequence[Value]]:
        """Records can only be told apart, so the value of one is the position of the first reading that equals it."""
        return [
            [frozenset({("like", first)}) for first in range(at + 1)] if reading.is_record else self.values_of(reading)
            for at, reading in enumerate(clause.readings)
        ]

    def table(self, clause: Clause) -> list[int | RuleError] | None:
        """The verdict on each combination of values, the last reading's changing fastest. None if it gives up."""
        choices: list[list[Values]] = [[NOTHING, *({value} for value in domain)] for domain in self.domains(clause)]
        if math.prod(map(len, choices)) > _MOST_ENTRIES:
            return None
        table: list[int | RuleError] = []
        for values in itertools.product(*choices):
            if time.process_time() > self._deadline:
                return None
            try:
                table.append(clause.verdict(dict(zip(clause.readings, values, strict=True)).__getitem__))
            except RuleError as error:
                table.append(error.with_traceback(None))
        return table
