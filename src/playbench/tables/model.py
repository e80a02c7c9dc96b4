"""A table as it is stored: one small document, whose size does not depend on the length of the game."""

from typing import Any, Literal

from pydantic import BaseModel

from playbench.tables.clocks import Clock

Status = Literal["open", "active", "ended"]
Order = Literal["listed", "random", "host"]
Leaving = Literal["quit", "dropped"]


class BotChoice(BaseModel):
    """A bot that a game has accepted, for a seat or as a coach."""

    name: str
    """As for `--bots`."""
    is_slow: bool = False
    """Whether it looks ahead, and so thinks apart from the processes that make moves."""
    is_oracle: bool = False


class Advice(BaseModel):
    """What a coach makes of a seat's open decision. If it could not say, there is only a `reason`."""

    choice: Any = None
    label: str = ""
    confidence: float | None = None
    reason: str = ""


class Turn(BaseModel):
    """A seat's open decision."""

    version: int
    """The table's version when it opened. A move that was made from an older view is stale."""
    began: float
    advice: Advice | None = None
    suggested: list[tuple[int, Any]] = []
    """The version and the choice of each suggestion for it, as the coach may be changed."""


class Seat(BaseModel):
    name: str = ""
    user: int | None = None
    is_guest: bool = False
    invited: int | None = None
    """The user for whom an empty seat is kept."""
    bot: BotChoice | None = None
    coach: BotChoice | None = None
    was_coached: bool = False
    turn: Turn | None = None
    remaining: float = 0
    """On its clock, when its last turn began or ended."""
    left: Leaving | None = None
    votes_to_cancel: bool = False
    is_relieved: bool = False
    """Whether its bot or stand-in kept failing, so that it now plays at random."""
    score: float | None = None
    faction: str = ""
    rank: int | None = None
    has_won: bool = False
    elo_change: int | None = None

    @property
    def is_empty(self) -> bool:
        return self.user is None and self.bot is None

    @property
    def is_present(self) -> bool:
        """Whether a person plays it."""
        return self.user is not None and self.left is None


class Table(BaseModel):
    id: str
    version: int = 0
    """Rises with every change."""
    status: Status = "open"
    is_cancelled: bool = False
    game: str
    edition: str
    """The hash of the rules and data that it is played under."""
    params: dict[str, Any] = {}
    seed: int
    is_arranged: bool = False
    """Whether its host chose the seed or a secret parameter, and so may know what others do not."""
    host: int
    host_name: str
    created: float
    seats: list[Seat]
    clock: Clock = Clock()
    order: Order = "listed"
    is_listed: bool = True
    least_karma: int | None = None
    elo_range: tuple[int, int] | None = None
    starts_at: float | None = None
    filled_at: float | None = None

    step: int = -1
    """The number of its latest step. The deal is step 0."""
    mark: str = ""
    """The engine's own name for the state after that step."""
    round: int | None = None
    last_move: str = ""
    ending: str = ""
    ended_at: float | None = None

    trouble: str = ""
    """Why it is not getting on, for the players and the admins."""
    failures: int = 0
    """How often in a row a bot has failed to move."""
    retry_at: float = 0
    positions: str = ""
    """Fingerprints of the latest distinct positions, between spaces."""
    repeats: int = 0
    """How many moves in a row have led to one of those."""
    is_warned: bool = False
    """Whether the sweep has spoken since the last move."""

    @property
    def is_rated(self) -> bool:
        return len(self.seats) > 1 and not self.is_arranged and not any(seat.bot for seat in self.seats)

    @property
    def is_full(self) -> bool:
        return not any(seat.is_empty for seat in self.seats)

    def seat_of(self, user: int) -> int | None:
        return next((at for at, seat in enumerate(self.seats) if seat.user == user), None)

    def deadline(self, seat: Seat) -> float | None:
        return self.clock.deadline(seat.turn.began, seat.remaining) if seat.turn else None

    def members(self) -> set[int]:
        """Those who are seated or invited, and the host."""
        return {user for seat in self.seats for user in (seat.user, seat.invited) if user is not None} | {self.host}
