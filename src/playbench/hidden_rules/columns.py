"""The columns of a trial list, and those of them that a participant's browser may be sent."""

from typing import Final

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
POINTS: Final = ("min_points", "max_points")
NUMBERS: Final = (
    *POINTS,
    *("b", "free_wrong_cost", "clearing_threshold"),
    *("pseudo_halftime", "pseudo_halftime1", "pseudo_init_error_rate", "pseudo_init_error_rate1"),
)
"""Those that may have a fraction."""

_SPELLINGS: Final = {column.casefold(): column for column in KNOWN}


def known_as(heading: str) -> str | None:
    """The column that a heading stands for, if any: `Bot Assist` is `bot_assist`."""
    return _SPELLINGS.get("_".join(heading.casefold().replace("-", " ").split()))
