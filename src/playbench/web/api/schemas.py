"""What the routes take and give, for checking the one and describing both in OpenAPI."""

import math
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from playbench.core.options import Kind
from playbench.tables.model import Advice, Clock, Leaving, Order, Status

_MAX_DEPTH = 32

Number = Annotated[int, Field(ge=-1, le=2**31 - 1 - 10_000)]
"""An integer that the database can hold, with room to count on."""


def require_plain_json(value: Any, depth: int = 0) -> Any:
    """Return a value if it is strict JSON. Python also reads things that could not be stored."""
    if depth > _MAX_DEPTH:
        raise ValueError(f"it is nested more than {_MAX_DEPTH} deep")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("a number must be finite")
    if isinstance(value, str) and value.encode(errors="replace").decode() != value:
        raise ValueError("it holds half of a Unicode character")
    for item in [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else ():
        require_plain_json(item, depth + 1)
    return value


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid")


class MoveBody(Shape):
    version: int = Field(strict=True, description="That of the view from which the move was chosen.")
    choice: Annotated[Any, AfterValidator(require_plain_json)] = Field(
        description="One of `options`, a number for each of `ranges`, or an npm engine's own move."
    )


class SeatView(Shape):
    name: str | None = Field(description="On an open seat, who is invited.")
    is_bot: bool
    is_open: bool
    is_guest: bool
    bot: str | None
    coach: str | None
    is_oracle: bool = Field(description="Whether its bot or coach sees every secret.")
    is_waited_for: bool = Field(description="In a reaction, only the seat itself is told, until it is out of time.")
    remaining: float = Field(description="Seconds on its clock.")
    deadline: float | None
    left: Leaving | None
    votes_to_cancel: bool
    score: float | None
    faction: str
    rank: int | None = Field(description="Whoever left comes last.")
    has_won: bool
    elo_change: int | None
    elo_reason: str = Field(description="Why the rating moved as it did.")


class ChangedRule(Shape):
    name: str
    value: Any
    usual: Any


class Listing(Shape):
    """Times are Unix times."""

    id: str
    game: str
    title: str
    edition: str
    status: Status
    cancelled: bool
    version: int
    rated: bool
    why_unrated: str
    changes: list[ChangedRule] = Field(description="The parameters that differ from the game's own.")
    host: str
    is_host: bool
    is_invited: bool
    seat: int | None = Field(description="The caller's.")
    seats: list[SeatView]
    clock: Clock
    order: Order
    least_karma: int | None
    elo_range: tuple[int, int] | None
    starts_at: float | None
    created: float
    ended_at: float | None
    step: int
    round: int | None
    last_move: str
    ending: str
    trouble: str
    can_undo: bool = Field(description="Whether the caller has a move that they may ask to take back.")
    rematch: str | None = Field(description="For its players, the id of the table at which they meet again.")
    now: float


class DecisionView(Shape):
    name: str
    options: list[Any] = []
    labels: list[str] = []
    ranges: dict[str, tuple[float, float]] = {}
    about: Any = None
    secret: bool = False
    kind: Kind = "one"
    prompt: str = Field("", description="The question in words, if the rules give them.")
    source: dict[str, Any] | None = Field(None, description="Where the options lie: a `seat`, or null, and a `path`.")
    picked: list[Any] = Field([], description="In a choice of several or of an order, the picks so far.")
    picked_labels: list[str] = []
    at_least: int = 1
    at_most: int = 1


class View(Listing):
    decision: DecisionView | None = Field(description="Null unless it is the caller's.")
    position: dict[str, Any] | None
    advice: Advice | None
    stored: bool = Field(True, description="False in the reply to a move that an npm engine takes for half a turn.")


class Problem(Shape):
    detail: str


def returns(shape: Any) -> dict[str, Any]:
    """Return a route's OpenAPI description of its reply. A test holds replies to it, so that requests need not."""
    problem = {"model": Problem, "description": "Refused, and why."}
    return {"responses": {200: {"model": shape}, 422: problem, "4XX": problem}}
