"""A table's time control, and the arithmetic of clocks that run for only part of each day."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from playbench.server.settings import DAY, HOUR

_SHORTEST_WINDOW = 3 * HOUR


class Clock(BaseModel):
    """Each seat starts with `per_game` seconds, and earns `per_move` for each turn, up to `per_game` again."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    per_game: int = Field(default=3 * DAY, ge=1, le=365 * DAY)
    per_move: int = Field(default=12 * HOUR, ge=0, le=365 * DAY)
    start: int = Field(
        default=0, ge=0, lt=DAY, description="When clocks start each day, in seconds after midnight, UTC."
    )
    end: int = Field(default=DAY - 1, ge=0, lt=DAY, description="When they stop. It may be before `start`.")

    @model_validator(mode="after")
    def _refuse_short_window(self) -> Self:
        if self._window < _SHORTEST_WINDOW:
            raise ValueError("clocks must run for at least 3 hours a day")
        return self

    @property
    def _window(self) -> int:
        length = (self.end - self.start) % DAY
        return DAY if length in (0, DAY - 1) else length

    def elapsed(self, since: float, until: float) -> float:
        """How long a clock ran between two moments."""
        return max(0.0, self._reading(until) - self._reading(since))

    def deadline(self, since: float, remaining: float) -> float:
        """When a clock that showed `remaining` at `since` runs out. One that is in debt has run out already."""
        if remaining <= 0:
            return since
        days, rest = divmod(self._reading(since) + remaining, self._window)
        return self.start + (days * DAY + rest if rest else (days - 1) * DAY + self._window)

    def after_turn(self, remaining: float, since: float, until: float) -> float:
        """What a clock shows after a completed turn. Lateness is carried as a debt, not forgiven."""
        return min(self.per_game, remaining - self.elapsed(since, until) + self.per_move)

    def _reading(self, moment: float) -> float:
        """What a clock that had run in every window since 1970 would show."""
        days, rest = divmod(moment - self.start, DAY)
        return days * self._window + min(rest, self._window)
