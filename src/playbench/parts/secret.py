"""One value that not everyone knows: a role, a sealed bid, the answer to a riddle."""

from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from playbench.core.chance import Chance, to_new_list
from playbench.core.errors import CannotRedealError
from playbench.core.game import Game
from playbench.core.part import EVERYONE, Part, has_seen, watchers_of
from playbench.core.player import Player

T = TypeVar("T")


class Secret(Part, Generic[T]):
    """One hidden value. `Secret(player, ...)` is known to that player, and `Secret(game, ...)` to nobody.

    `among` is what the others think it may be. With no `value` given, one of those is drawn. `seen_by` names all who
    know it instead. To change the value, make a new secret.
    """

    def __init__(
        self,
        holder: Game[Any] | Player,
        value: T | None = None,
        *,
        among: Iterable[T] | None = None,
        seen_by: Iterable[Player] | None = None,
    ) -> None:
        super().__init__(holder)
        self._among: list[T] | None = None if among is None else to_new_list(among)
        self._seen = watchers_of(holder, seen_by)
        self._value: Any = self._chance.pick(self._among) if value is None and self._among is not None else value
        tracer = self._game._referee.tracer
        if tracer is not None:
            self._value = tracer.roll(self, 0, self._among or [], self._value, self._seen)

    @property
    def value(self) -> T:
        """The value, for the rules to read. Reading it shows it to nobody."""
        self._note_read()
        value: T = self._value
        return value

    def peek(self, player: Player) -> T:
        """Show the value to `player` alone, and return it."""
        self._show(1 << player.seat)
        self._announce("Shown", [self._value], to=player)
        return self.value

    def reveal(self) -> T:
        """Show the value to everyone, and return it."""
        self._show(EVERYONE)
        self._announce("Shown", [self._value])
        return self.value

    def __repr__(self) -> str:
        return "a secret"

    def _show(self, seats: int) -> None:
        tracer = self._game._referee.tracer
        if tracer is not None:
            tracer.show(self, [self._value], seats)
        self._seen |= seats

    def _seen_from(self, seat: int) -> dict[str, Any]:
        known = has_seen(seat, self._seen)
        return {"part": "secret", "known": known, "value": self._value if known else None}

    def _secrets_known_to(self, seat: int) -> list[Any]:
        return [self._value] if has_seen(seat, self._seen) else []

    def _unseen_values(self, seat: int) -> list[tuple[int, list[Any]]]:
        return [] if has_seen(seat, self._seen) else [(0, self._among or [])]

    def _set_value(self, position: int, value: Any) -> None:
        self._value = value

    def _resample(self, seat: int, chance: Chance) -> None:
        if self._among is None and not has_seen(seat, self._seen):
            raise CannotRedealError(
                "A Secret does not say what it might be, so other seats cannot guess at it. "
                "Make it with Secret(player, value, among=[...])."
            )
        super()._resample(seat, chance)
