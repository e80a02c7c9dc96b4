"""What a host asks for in a new table."""

from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from playbench.tables.clocks import Clock
from playbench.tables.model import Order

Words = Annotated[str, Field(max_length=200)]
Points = Annotated[int, Field(ge=0, le=100_000)]


class TablePlan(BaseModel):
    model_config = ConfigDict(extra="forbid")

    game: Words
    seats: list[Words] = Field(
        max_length=100,
        description='Each is "me", "open", "invite:ACCOUNT", or "bot:NAME" with a bot named as for `--bots`.',
        examples=[["me", "open", "bot:random"]],
    )
    params: dict[Words, Any] | None = Field(None, max_length=200, description="Parameters, or an npm engine's options.")
    coach: Words | None = Field(None, description="A bot to advise the host.")
    clock: Clock = Clock()
    order: Order = Field("listed", description="With `host`, a full table waits up to a day for its host to seat it.")
    listed: bool = Field(True, description="Whether the lobby shows it. Anyone with the link can join or watch.")
    least_karma: Points | None = None
    elo_range: tuple[Points, Points] | None = None
    starts_at: AwareDatetime | None = Field(None, description="Within 10 days.")
    seed: Words | int | None = Field(None, description="The same seed gives the same deal, and an unrated table.")
