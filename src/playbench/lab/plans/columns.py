"""A trial list's cells as a browser takes them."""

import math
import re
from collections.abc import Mapping
from typing import Final

from playbench.hidden_rules.parameter_sets import POOLS

Value = bool | int | float | str

_NUMBER: Final = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)


def typed_cells(cells: Mapping[str, str]) -> dict[str, Value]:
    """A row as the labs' client takes it."""
    return {column: _typed(cell) for column, cell in cells.items() if column and column not in POOLS}


def _typed(cell: str) -> Value:
    if cell.lower() in ("true", "false"):
        return cell.lower() == "true"
    if not _NUMBER.fullmatch(cell) or not math.isfinite(number := float(cell.replace(",", "."))):
        return cell
    return int(number) if number.is_integer() else number
