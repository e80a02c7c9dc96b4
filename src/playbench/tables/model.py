"""A table as it is stored, its clocks, the request for a new one, and what is next due at it."""

from collections.abc import Iterator
from itertools import count
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from playbench.server.settings import DAY, HOUR, MINUTE
from playbench.server.text import fold_name

_MIN_WINDOW = 3 * HOUR

Status = Literal["open", "active", "ended"]
Order = Literal["listed", "random", "host"]
Leaving = Literal["quit", "dropped"]

ShortText = Annotated[str, Field(max_length=200)]
_Points = Annotated[int, Field(ge=0, le=100_000)]

_TaskKind = Literal["advise", "move", "start", "call off", "delete", "name", "warn", "abandon"]

_WARN_AFTER = DAY
_ABANDON_AFTER = 10 * DAY
_SEATING_TIMEOUT = DAY
MAX_REPEATS = 60
"""So many moves that lead nowhere new make a table stalled."""

_STALLED_PAUSE = MINUTE
_AUTOMATIC_PAUSE = 2
"""About how long a person takes to pass."""


class Clock(BaseModel):
    """A time control, whose clocks may run for only part of each day.

    Each seat starts with `per_game` seconds, and earns `per_move` for each turn, up to `per_game` again.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    per_game: int = Field(default=3 * DAY, ge=1, le=365 * DAY)
    per_move: int = Field(default=12 * HOUR, ge=0, le=365 * DAY)
    start: int = Field(
        default=0, ge=0, lt=DAY, description="When clocks start each day, in seconds after midnight, UTC."
    )
    end: int = Field(default=DAY - 1, ge=0, lt=DAY, description="When they stop. It may be before `start`.")

    @model_validator(mode="after")
    def _refuse_short_window(self) -> Self:
        if self._window < _MIN_WINDOW:
            raise ValueError("clocks must run for at least 3 hours a day")
        return self

    @property
    def _window(self) -> int:
        length = (self.end - self.start) % DAY
        return DAY if length in (0, DAY - 1) else length

    def elapsed(self, since: float, until: float) -> float:
        """Return how long a clock ran between two moments."""
        return max(0.0, self._reading(until) - self._reading(since))

    def deadline(self, since: float, remaining: float) -> float:
        """Return when a clock that showed `remaining` at `since` runs out. A clock in debt has run out already."""
        if remaining <= 0:
            return since
        days, rest = divmod(self._reading(since) + remaining, self._window)
        return self.start + (days * DAY + rest if rest else (days - 1) * DAY + self._window)

    def after_turn(self, remaining: float, since: float, until: float) -> float:
        """Return what a clock shows after a completed turn. Lateness is carried as a debt, not forgiven."""
        return min(self.per_game, remaining - self.elapsed(since, until) + self.per_move)

    def _reading(self, moment: float) -> float:
        """Return what a clock that had run in every window since 1970 would show."""
        days, rest = divmod(moment - self.start, DAY)
        return days * self._window + min(rest, self._window)


class BotChoice(BaseModel):
    """A bot that a game has accepted, for a seat or as a coach."""

    name: str
    """The bot's name, as for `--bots`."""
    is_slow: bool = False
    """Whether the bot looks ahead, and so thinks apart from the processes that make moves."""
    is_oracle: bool = False
    learned_bot: Literal["unused", "if ready", "needed"] = "unused"
    """Whether it plays by what self-play has learned."""


class AdvisedOption(BaseModel):
    """How an option fared in a coach's search: its chance of winning, or its mean score where that counts."""

    label: str
    chance: float | None = None
    score: float | None = None


class Advice(BaseModel):
    """A coach's suggestion for a seat's open decision. If it has none, only `reason` is set."""

    choice: Any = None
    label: str = ""
    confidence: float | None = None
    reason: str = ""
    options: list[AdvisedOption] = []
    """The best few, the suggested one first, if the coach searches."""

    @property
    def is_given(self) -> bool:
        return bool(self.label) or self.choice is not None


class Turn(BaseModel):
    """A seat's open decision."""

    version: int
    """The table's version when the decision opened. A move that was made from an older view is stale."""
    began: float
    advice: Advice | None = None
    suggested: list[tuple[int, Any]] = []
    """The version and the choice of each suggestion for it, as the coach may be changed."""
    is_automatic: bool = False
    """Whether it has nothing to choose, like a lone pass, so that the server answers for the person."""
    is_unnamed: bool = False
    """Whether others are not told that this seat is waited for, as in a reaction. It then costs and earns no time."""
    pause_factor: float = 1
    """By how much to multiply the pause before the server answers it."""


class Seat(BaseModel):
    """A seat at a table, and who fills it."""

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
    """The seconds on its clock when its last turn began or ended."""
    left: Leaving | None = None
    votes_to_cancel: bool = False
    is_relieved: bool = False
    """Whether its bot or stand-in kept failing, so that it now plays at random."""
    score: float | None = None
    faction: str = ""
    rank: int | None = None
    """This and `has_won` are as the rules have them. `Table.places` allows for those who left."""
    has_won: bool = False
    elo_change: int | None = None

    @property
    def is_empty(self) -> bool:
        return self.user is None and self.bot is None

    @property
    def is_present(self) -> bool:
        """Whether a person plays it."""
        return self.user is not None and self.left is None


class Undoable(BaseModel):
    """A person's latest move, which they may ask to take back."""

    seat: int
    version: int
    """The table's version after it."""
    remaining: float
    """The seconds on the seat's clock, without what the move earned."""


class Table(BaseModel):
    """A table as it is stored: one small document, whose size does not depend on the length of the game."""

    id: str
    version: int = 0
    """A counter that rises with every change."""
    status: Status = "open"
    is_cancelled: bool = False
    game: str
    edition: str
    """The hash of the rules and data that it is played under."""
    params: dict[str, Any] = {}
    seed: int
    is_arranged: bool = False
    """Whether its host chose the seed or a secret parameter, and so may know what others do not."""
    changes: dict[str, Any] = {}
    """The parameters that are not secret, and differ from the game's own."""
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
    skipped: int = 0
    """How many of the steps are undos, or moves that those took back."""
    undoable: Undoable | None = None
    mark: str = ""
    """The engine's own name for the state after that step."""
    round: int | None = None
    last_move: str = ""
    ending: str = ""
    ended_at: float | None = None
    rematch: str = ""
    """The id of the table at which its players meet again."""

    trouble: str = ""
    """Why the game is stuck, for the players and the admins."""
    failures: int = 0
    """How often in a row a bot has failed to move."""
    retry_at: float = 0
    positions: str = ""
    """Fingerprints of the latest distinct positions, between spaces."""
    repeats: int = 0
    """How many moves in a row have led to one of those positions."""
    is_warned: bool = False
    """Whether a late player has been warned since the last move."""

    @property
    def is_rated(self) -> bool:
        return not self.why_unrated

    @property
    def why_unrated(self) -> str:
        """The reason in words, or nothing if the table is rated."""
        reasons = {
            "it has one seat": len(self.seats) == 1,
            "its rules are changed": bool(self.changes),
            "its host chose the deal or a secret": self.is_arranged,
            "a bot plays": any(seat.bot for seat in self.seats),
        }
        return next((reason for reason, applies in reasons.items() if applies), "")

    @property
    def has_one_person(self) -> bool:
        return sum(seat.bot is None for seat in self.seats) == 1

    @property
    def is_full(self) -> bool:
        return not any(seat.is_empty for seat in self.seats)

    def seat_of(self, user: int) -> int | None:
        return next((at for at, seat in enumerate(self.seats) if seat.user == user), None)

    def deadline(self, seat: Seat) -> float | None:
        return self.clock.deadline(seat.turn.began, seat.remaining) if seat.turn else None

    def members(self) -> set[int]:
        """Return the users who are seated or invited, and the host."""
        return {user for seat in self.seats for user in (seat.user, seat.invited) if user is not None} | {self.host}

    def places(self) -> list["Place"]:
        """Return each seat's result. Whoever left comes last, however well their stand-in played."""
        stayers = [seat.rank for seat in self.seats if seat.rank is not None and not seat.left]
        if not stayers or len(stayers) == len(self.seats):
            return [Place(seat.rank, seat.has_won and not seat.left) for seat in self.seats]
        winners = [seat for seat in self.seats if seat.has_won]
        is_win_vacant = bool(winners) and all(seat.left for seat in winners)
        places = []
        for seat in self.seats:
            rank = 1 + sum(seat.left is not None or other < (seat.rank or 0) for other in stayers)
            places.append(Place(rank, not seat.left and (seat.has_won or (is_win_vacant and rank == 1))))
        return places


class Place(NamedTuple):
    """How a seat finished. It has no rank before the end, or if the game was cancelled."""

    rank: int | None
    has_won: bool


def name_seat(seats: list[Seat], seat: Seat, name: str) -> None:
    """Give one of a table's seats a name, with a number after it if another seat or a bot goes by the same."""
    taken = {fold_name(other.name.partition(" (bot ")[0]) for other in seats if other is not seat}
    numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
    seat.name = next(one for one in numbered if fold_name(one) not in taken)


class TableRequest(BaseModel):
    """What a host asks for in a new table."""

    model_config = ConfigDict(extra="forbid")

    game: ShortText
    seats: list[ShortText] = Field(
        max_length=100,
        description='Each is "me", "open", "invite:ACCOUNT", or "bot:NAME" with a bot named as for `--bots`.',
        examples=[["me", "open", "bot:random"]],
    )
    params: dict[ShortText, Any] | None = Field(
        None, max_length=200, description="Parameters, or an npm engine's options."
    )
    coach: ShortText | None = Field(default=None, description="A bot to advise the host.")
    clock: Clock = Clock()
    order: Order = Field("listed", description="With `host`, a full table waits up to a day for its host to seat it.")
    listed: bool = Field(True, description="Whether the lobby shows it. Anyone with the link can join or watch.")
    least_karma: _Points | None = None
    elo_range: tuple[_Points, _Points] | None = None
    starts_at: AwareDatetime | None = Field(default=None, description="Within 10 days.")
    seed: ShortText | int | None = Field(
        default=None, description="The same seed gives the same deal, and an unrated table."
    )


class DueTask(NamedTuple):
    """Something that the server must do at a table, and when."""

    due: float
    kind: _TaskKind
    seat: int = -1


def next_task(table: Table, bot_pause: float) -> DueTask | None:
    """Return the next task at a table. It follows from the stored table alone, so no restart can lose it."""
    if table.status == "ended":
        return None
    return _while_open(table) if table.status == "open" else min(_while_active(table, bot_pause), default=None)


def _while_open(table: Table) -> DueTask:
    is_ready = table.is_full and table.order != "host"
    if table.starts_at is not None:
        return DueTask(table.starts_at, "start" if is_ready else "call off")
    if table.filled_at is not None:
        return DueTask(table.filled_at + _SEATING_TIMEOUT, "call off")
    per_game = table.clock.per_game
    return DueTask(
        table.created + (HOUR if per_game <= 10 * MINUTE else 3 * HOUR if per_game <= HOUR else 7 * DAY), "delete"
    )


def _while_active(table: Table, bot_pause: float) -> Iterator[DueTask]:
    """Yield each waiting seat's tasks. Only people time out: a bot that is out of time is a fault, for an admin."""
    least_pause = _STALLED_PAUSE if table.repeats >= MAX_REPEATS else 0
    for at, seat in enumerate(table.seats):
        if (turn := seat.turn) is None:
            continue
        deadline = table.clock.deadline(turn.began, seat.remaining)
        if turn.is_unnamed:
            yield DueTask(deadline, "name", at)
        if seat.is_present and seat.coach and turn.advice is None:
            yield DueTask(turn.began, "advise", at)
        if turn.is_automatic or not seat.is_present:
            pause = turn.pause_factor * (_AUTOMATIC_PAUSE if seat.is_present else bot_pause)
            yield DueTask(max(turn.began + max(pause, least_pause), table.retry_at), "move", at)
            continue
        yield (
            DueTask(deadline + _ABANDON_AFTER, "abandon", at)
            if table.is_warned
            else DueTask(deadline + _WARN_AFTER, "warn", at)
        )
