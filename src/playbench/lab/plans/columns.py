"""The columns of a trial list, and those of them that a participant's browser may be sent."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Final

from playbench.hidden_rules.parameter_sets import ParameterSet

SHOWN_FLAGS: Final = ("stack_memory_show_order", "grid_memory_show_order", "show_partner_actions", "chat")
SHOWN: Final = (
    *SHOWN_FLAGS,
    *("max_boards", "min_points", "max_points", "b", "feedback_switches", "free_wrong_cost", "stack_memory_depth"),
    *("activate_bonus_at", "clear_how_many", "bonus_extra_pts", "clearing_threshold", "give_up_at"),
    *("x2_after", "x4_after", "x2_likelihood", "x4_likelihood"),
)
POOLS: Final = ("shapes", "colors", "images")
_OF_ASSISTANTS: Final = ("bot_assist", "pseudo_halftime", "pseudo_init_error_rate", "pseudo_report_confidence")
KNOWN: Final = (
    *SHOWN,
    *POOLS,
    *(f"{end}_{what}" for what in ("objects", "shapes", "colors") for end in ("min", "max")),
    *("rule_id", "initial_boards", "initial_boards_order", "condTrain", "condTest", "crowded"),
    *("continue", "pregame", "init", "bot"),
    *(column + suffix for column in _OF_ASSISTANTS for suffix in ("", "1")),
)

Value = bool | int | float | str

_NUMBER: Final = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_SPELLINGS: Final = {column.casefold(): column for column in KNOWN}


def respelt(row: ParameterSet) -> ParameterSet:
    """With `Bot Assist` read as `bot_assist`, rather than passed over as an unknown column."""
    cells = {_SPELLINGS.get("_".join(column.casefold().split()), column): cell for column, cell in row.cells.items()}
    return replace(row, cells=cells)


def typed_cells(cells: Mapping[str, str]) -> dict[str, Value]:
    """A row as the labs' client takes it."""
    return {column: _typed(cell) for column, cell in cells.items() if column and column not in POOLS}


def _typed(cell: str) -> Value:
    if cell.lower() in ("true", "false"):
        return cell.lower() == "true"
    if not _NUMBER.fullmatch(cell) or not math.isfinite(number := float(cell.replace(",", "."))):
        return cell
    return int(number) if number.is_integer() else number
