"""A trial list, the settings of each of its rows, and the name of its plan."""

import hashlib
import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Final, Literal, NamedTuple, Self

from playbench.core.chance import game_key
from playbench.core.errors import InputError
from playbench.hidden_rules.board import Board, renumber_if_needed
from playbench.hidden_rules.boards.generators import BoardSource, PresetBoards
from playbench.hidden_rules.files import DataFolder
from playbench.hidden_rules.java_random import STATES, JavaRandom
from playbench.hidden_rules.language.parser import parse_rules
from playbench.hidden_rules.language.rules import RuleSet
from playbench.hidden_rules.parameter_sets import CLIENT_FLAGS, POOLS, ParameterSet
from playbench.hidden_rules.pseudo_learner import ERROR_RATE, HALFTIME

PlanKind = Literal["solo", "coop", "adve"]
"""One player; two who cooperate; or two adversaries."""

_MAX_NAME_LENGTH: Final = 300

Value = bool | int | float | str

_NUMBER: Final = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)

Incentive = Literal["BONUS", "DOUBLING", "LIKELIHOOD"]

_MAX_DEALS: Final = 100
_MAX_NUMBER: Final = 1e9

_FORMAT: Final = 1
_BUNDLES: Final = {"2": "stalemate", "3": "relational", "11": "doubling"}


@dataclass(frozen=True)
class PlanName:
    """A plan's name: `DIR`, `P:DIR:MODIFIER` or `R:RULE:MODIFIER`."""

    text: str
    """Plans with different texts are balanced and paired apart."""
    folder: str = ""
    rule: str = ""
    modifier: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        text = text.strip().rstrip("/")
        if len(text) > _MAX_NAME_LENGTH or not text.isprintable():
            raise InputError(f"A plan's name has up to {_MAX_NAME_LENGTH} printable characters.")
        parts = text.split(":")
        if not any(_leaves_folder(part) for part in parts):
            match parts:
                case [folder]:
                    return cls(text, folder)
                case ["P", folder, modifier]:
                    return cls(text, folder.rstrip("/"), modifier=modifier)
                case ["R", rule, modifier]:
                    return cls(text, rule=rule, modifier=modifier)
        raise InputError(
            f"{text!r} is not a plan's name. Write DIR, P:DIR:MODIFIER or R:RULE:MODIFIER, "
            "with names that stay inside the data folder."
        )

    @property
    def kind(self) -> PlanKind:
        last = self.folder.rpartition("/")[2]
        return "coop" if last.startswith("coop.") else "adve" if last.startswith("adve.") else "solo"


def _leaves_folder(name: str) -> bool:
    return not name or name.startswith("/") or "\\" in name or bool({".", ".."} & set(name.split("/")))


def _parse_cells(cells: Mapping[str, str]) -> dict[str, Value]:
    """Return a row's cells with the types that the Rule Game client expects."""
    return {column: _parse_cell(cell) for column, cell in cells.items() if column and column not in POOLS}


def _parse_cell(cell: str) -> Value:
    if cell.lower() in ("true", "false"):
        return cell.lower() == "true"
    if not _NUMBER.fullmatch(cell) or not math.isfinite(number := float(cell.replace(",", "."))):
        return cell
    return int(number) if number.is_integer() else number


class Bonus(NamedTuple):
    """The conditions and reward of a bonus round."""

    opens_at: int
    boards: int
    extra_points: int
    moves_per_piece: float


class BotSettings(NamedTuple):
    """A bot as a row names it. The two numbers are for the pseudo-learners."""

    column: str
    name: str
    halftime: float
    error_rate: float
    tells_confidence: bool


class SeriesSettings:
    """One row of a trial list.

    The constructor checks every cell but those of the boards and the bots, and reads no file.
    """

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
        for column in CLIENT_FLAGS:
            row.flag(column)
        row.whole("stack_memory_depth", 0)
        self.values = _parse_cells(row.cells)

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
        """Return a board of the series with this `seed`, and the seed that deals that board again."""
        source = self.boards
        if isinstance(source, PresetBoards):
            return renumber_if_needed(source.deal(JavaRandom(seed), number)), seed
        for tries in range(_MAX_DEALS):  # ranges may overlap so that a draw asks for more shapes than pieces
            own = game_key(seed, number * _MAX_DEALS + tries) & STATES
            try:
                return source.deal(JavaRandom(own)), own
            except InputError as error:
                problem = error
                if source.condition and tries > 2:  # each of these has had its own thousand tries
                    break
        raise InputError(f"{self.row.place}: {problem}")

    def points(self, errors: float) -> float:
        """Return the reward for an episode, before rounding."""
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

    def _bot(self, column: str, suffix: str) -> BotSettings | None:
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
        return BotSettings(column, row.cells[column], halftime, error_rate, tells_confidence)

    def _count(self, column: str) -> int:
        if not 0 <= (count := self.row.whole(column)) <= _MAX_NUMBER:
            raise self.row.refusal(column, f"from 0 to {_MAX_NUMBER:,.0f}")
        return count

    def _amount(self, column: str, default: float | None = None) -> float:
        if not abs(amount := self.row.number(column, default)) <= _MAX_NUMBER:
            raise self.row.refusal(column, f"a number up to {_MAX_NUMBER:,.0f}")
        return amount


class TrialList:
    """A trial list with its modifier applied and its rules read in. Players keep the version that they began with."""

    def __init__(self, plan: PlanName, name: str, series: Iterable[SeriesSettings]) -> None:
        self.plan, self.name, self.series = plan, name, tuple(series)
        self.kind = plan.kind
        self.partner = None if self.kind == "solo" else self.series[0].partner
        """The bot that is player 1, if one is."""
        self._verify_chains()

    @classmethod
    def from_json(cls, text: str, folder: DataFolder) -> Self:
        """Load a stored list. Only the boards that are yet to be dealt come from `folder`."""
        stored = json.loads(text)
        rows = [
            SeriesSettings(ParameterSet(row["cells"], folder, f"{stored['name']}, row {number}"), row["rule"])
            for number, row in enumerate(stored["series"], 1)
        ]
        return cls(PlanName.parse(stored["plan"]), stored["name"], rows)

    @cached_property
    def json(self) -> str:
        series = [{"cells": dict(settings.row.cells), "rule": settings.rule_text} for settings in self.series]
        return json.dumps({"format": _FORMAT, "plan": self.plan.text, "name": self.name, "series": series})

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.json.encode()).hexdigest()[:32]

    @property
    def bundle(self) -> str:
        """The folder under `pregame/`."""
        cells = self.series[0].row.cells
        return cells.get("pregame") or _BUNDLES.get(cells.get("init", ""), "default")

    @property
    def is_assisted(self) -> bool:
        return any(any(settings.assistants) for settings in self.series)

    def chain(self, number: int) -> range:
        """Return the numbers of the series that `continue` joins with this one, which players see as one series."""
        first = last = number
        while first and self.series[first - 1].continues:
            first -= 1
        while self.series[last].continues:
            last += 1
        return range(first, last + 1)

    def shown_number(self, number: int) -> int:
        return sum(not settings.continues for settings in self.series[:number])

    def _verify_chains(self) -> None:
        for settings, following in zip(self.series, [*self.series[1:], None], strict=True):
            if not settings.continues:
                continue
            if following is None:
                raise settings.row.refusal("continue", "false in the last row")
            if settings.incentive:
                raise settings.row.refusal("continue", f"false in a row with the incentive {settings.incentive}")
            if following.has_streaks:
                raise InputError(f"{following.row.place}: {following.incentive} cannot follow a row with continue.")
