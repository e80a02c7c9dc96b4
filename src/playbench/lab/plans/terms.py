"""One row of a trial list, read: the terms on which a series is played."""

import math
from functools import cached_property
from typing import Final, Literal, NamedTuple

from playbench.core.chance import game_key
from playbench.core.errors import InputError
from playbench.hidden_rules.board import Board, with_own_ids
from playbench.hidden_rules.boards.generators import BoardSource, PresetBoards
from playbench.hidden_rules.java_random import STATES, Luck
from playbench.hidden_rules.language.parser import parse_rules
from playbench.hidden_rules.language.rules import RuleSet
from playbench.hidden_rules.parameter_sets import SHOWN_FLAGS, ParameterSet
from playbench.hidden_rules.pseudo_learner import ERROR_RATE, HALFTIME
from playbench.lab.plans.columns import typed_cells

Incentive = Literal["BONUS", "DOUBLING", "LIKELIHOOD"]

_MOST_DEALS: Final = 100
_LARGEST: Final = 1e9


class Bonus(NamedTuple):
    opens_at: int
    boards: int
    extra_points: int
    moves_per_piece: float


class BotChoice(NamedTuple):
    """A bot as a row names it. The two numbers are for the pseudo-learners."""

    column: str
    name: str
    halftime: float
    error_rate: float
    tells_confidence: bool


class Terms:
    """Making one checks every cell but those of the boards and the bots, and reads no file."""

    def __init__(self, row: ParameterSet, rule_text: str) -> None:
        self.row, self.rule_text = row, rule_text
        self.rule_id = row.text("rule_id")
        self.max_boards = self._count("max_boards")
        self.min_points, self.max_points, self.steepness = map(self._amount, ("min_points", "max_points", "b"))
        row.text("feedback_switches")
        self.is_free = row.is_free
        self.pick_cost = self._amount("free_wrong_cost", 1.0)
        self.give_up_at = at if (at := row.whole("give_up_at", -1)) >= 0 else None
        self.continues = row.flag("continue")
        self.incentive: Incentive | None = None
        self.bonus: Bonus | None = None
        self.thresholds = math.inf, math.inf
        """The streak that doubles the reward, and that which quadruples it."""
        self._read_incentive()
        self.partner = self._bot("bot", "")
        self.assistants = self._bot("bot_assist", ""), self._bot("bot_assist1", "1")
        for column in SHOWN_FLAGS:
            row.flag(column)
        row.whole("stack_memory_depth", 0)
        self.values = typed_cells(row.cells)

    @cached_property
    def rules(self) -> RuleSet:
        return parse_rules(self.rule_text, f"rules/{self.rule_id}")

    @cached_property
    def boards(self) -> BoardSource:
        return self.row.boards()

    @property
    def has_streaks(self) -> bool:
        return self.incentive in ("DOUBLING", "LIKELIHOOD")

    def deal(self, seed: int, number: int) -> tuple[Board, int]:
        """A board of the series that has this `seed`, and the seed that deals it again."""
        source = self.boards
        if isinstance(source, PresetBoards):
            return with_own_ids(source.deal(Luck(seed), number)), seed
        for tries in range(_MOST_DEALS):  # ranges may overlap so that a draw asks for more shapes than pieces
            own = game_key(seed, number * _MOST_DEALS + tries) & STATES
            try:
                return source.deal(Luck(own)), own
            except InputError as error:
                problem = error
                if source.condition and tries > 2:  # each of these has had its own thousand tries
                    break
        raise InputError(f"{self.row.place}: {problem}")

    def points(self, errors: float) -> float:
        """The reward for an episode, before rounding."""
        exponent = min(self.steepness * (errors - 2), 700)
        return self.min_points + (self.max_points - self.min_points) / (1 + math.exp(exponent))

    def _read_incentive(self) -> None:
        row = self.row
        if "activate_bonus_at" in row.cells:
            self.incentive = "BONUS"
            self.bonus = Bonus(
                row.whole("activate_bonus_at"),
                self._count("clear_how_many"),
                self._count("bonus_extra_pts"),
                self._amount("clearing_threshold"),
            )
        elif "x2_after" in row.cells:
            self.incentive, self.thresholds = "DOUBLING", (row.whole("x2_after"), row.whole("x4_after"))
        elif "x2_likelihood" in row.cells:
            self.incentive, self.thresholds = "LIKELIHOOD", (row.whole("x2_likelihood"), row.whole("x4_likelihood"))

    def _bot(self, column: str, suffix: str) -> BotChoice | None:
        row = self.row
        if column not in row.cells:
            return None
        error_rate = row.number(f"pseudo_init_error_rate{suffix}", ERROR_RATE)
        if not 0 <= error_rate <= 1:
            raise row.refusal(f"pseudo_init_error_rate{suffix}", "from 0 to 1")
        halftime = row.number(f"pseudo_halftime{suffix}", HALFTIME)
        if halftime < 0:
            raise row.refusal(f"pseudo_halftime{suffix}", "0 or more")
        tells_confidence = row.flag(f"pseudo_report_confidence{suffix}", True)
        return BotChoice(column, row.cells[column], halftime, error_rate, tells_confidence)

    def _count(self, column: str) -> int:
        if not 0 <= (count := self.row.whole(column)) <= _LARGEST:
            raise self.row.refusal(column, f"from 0 to {_LARGEST:,.0f}")
        return count

    def _amount(self, column: str, default: float | None = None) -> float:
        if not abs(amount := self.row.number(column, default)) <= _LARGEST:
            raise self.row.refusal(column, f"a number up to {_LARGEST:,.0f}")
        return amount
