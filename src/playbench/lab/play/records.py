"""The stored records of an experiment. Each class is a table, and each field a column. Times are Unix times."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Final

ERASED: Final = "deleted."
"""The prefix of a deleted player's id. No real id has a dot, so nobody can call in this name."""
ANY_TOKEN: Final = "*"
"""In place of a token's digest, once a researcher has let the player use any browser. All else stays the same."""


class Completion(IntEnum):
    """The Rule Game server's `completionMode`."""

    NORMAL = 0
    ABANDONED = 1
    WALKED_AWAY = 2


class Outcome(StrEnum):
    """How a person's part in a study ended."""

    FINISHED = "finished"
    PARTNER_LEFT = "partner left"
    NO_PARTNER = "no partner"
    TIMED_OUT = "timed out"
    DECLINED = "declined"


@dataclass(slots=True)
class Player:
    """A participant or a bot partner."""

    id: str
    plan: str
    list_name: str
    list_id: str
    """The digest of the trial list as it was when they were given it."""
    registered: float
    active: float
    """When they last asked for an episode, or typed."""
    token: str | None = None
    """The SHA-256 of the token that they are bound to, if any."""
    is_bot: bool = False
    run_id: str | None = None
    """None until they have a partner, in a plan for two."""
    role: int = 0
    waiting_since: float | None = None
    consented: float | None = None
    survey: str | None = None
    """CSV, as their browser sent it."""
    completion_code: str | None = None
    completion_mode: int = Completion.NORMAL
    last_seen: float | None = None
    """When their page was last known to be open, while they wait for a partner. None once it is known to be closed."""
    assignment: str | None = None
    """The recruiting platform's id for this piece of work: MTurk's assignment, or Prolific's submission."""

    @property
    def outcome(self) -> Outcome | None:
        """How their part ended, or None until it has. Nothing is stored of someone who declined."""
        if self.completion_mode == Completion.WALKED_AWAY:
            return Outcome.TIMED_OUT
        if self.completion_mode == Completion.ABANDONED:
            return Outcome.PARTNER_LEFT if self.run_id else Outcome.NO_PARTNER
        return Outcome.FINISHED if self.completion_code else None

    @property
    def is_participant(self) -> bool:
        """Whether this is a person, and not a bot or the placeholder for someone who was deleted."""
        return not self.is_bot and not self.id.startswith(ERASED)


@dataclass(slots=True)
class Deal:
    """An episode, apart from what was done in it."""

    id: str
    run_id: str
    series: int
    number: int
    seed: int
    board: str
    first_mover: int
    is_bonus: bool
    started: float
    ended: float | None = None
    finish: int = 0
    absent: int = 0
    """A bit for each role that has yet to come to the board. Nobody can move until it is 0."""


@dataclass(slots=True)
class Attempt:
    """A move or a pick, and its result."""

    episode_id: str
    number: int
    at: float
    mover: int
    piece: int
    bucket: int | None
    """None for a pick."""
    code: int
    r_value: float
    followed: bool = False
    reaction: float | None = None
    """In seconds, as the browser measured it."""

    @property
    def is_counted(self) -> bool:
        """Whether this affects streaks and advice, as all but a successful pick do."""
        return self.bucket is not None or self.code != 0

    @property
    def is_removal(self) -> bool:
        return self.bucket is not None and self.code == 0


@dataclass(slots=True)
class Suggestion:
    """A move that an assistant proposed."""

    episode_id: str
    role: int
    number: int
    """Among those to this player in this episode."""
    at: float
    attempts: int
    """How many had been made in the episode."""
    piece: int
    bucket: int
    confidence: float
    """From 0 to 1, or -1 if the bot has none."""
    code: int
    """What the move would have got."""
    text: str
    shown: float | None = None
    """When the browser put it on the screen."""


@dataclass(slots=True)
class Guess:
    """A player's guess at the rule."""

    episode_id: str
    number: int
    role: int
    at: float
    text: str
    confidence: int


@dataclass(slots=True)
class ChatLine:
    """A line of chat between partners."""

    episode_id: str
    number: int
    role: int
    at: float
    attempts: int
    text: str


Record = Player | Deal | Attempt | Suggestion | Guess | ChatLine
