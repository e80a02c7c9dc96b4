"""What a decision offers: merging equal options, the option to decline, and where the options come from."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Final, Literal, NamedTuple

from playbench.core.chance import to_list
from playbench.core.record import Record
from playbench.core.serialize import attributes, label

if TYPE_CHECKING:
    from playbench.core.player import Player

Kind = Literal["one", "optional", "reaction", "several", "order", "ranges"]

PASS, DONE = "Pass", "Done"
"""What people read for None: where a single choice is declined, and where several are enough."""

_MAX_COMPARED_IN_PAIRS: Final = 32
_MAX_SOURCE_DEPTH: Final = 3


class Framing(NamedTuple):
    """What a person needs of a question, and a bot does not. It is made only for a referee that `is_recording`."""

    kind: Kind
    prompt: str = ""
    source: Any = None
    """The part or list that the options come from. In a joint decision, a function gives each player's."""


class JointOffer:
    """The options of a joint decision. Each player's are listed only when asked for, so that they follow a redeal."""

    def __init__(self, options: Any, source: object) -> None:
        self.shared: list[Any] | None = to_list(options) if isinstance(options, Iterable) else None
        """The options, if they are the same for all."""
        self.given: dict[Any, Any] = {}
        """Otherwise, what the rules' function has given for each player."""
        self._options = options
        self._source = source

    def options_of(self, player: Player) -> Any:
        return self.given.setdefault(player, self._options(player)) if self.shared is None else self.shared

    def source_of(self, player: Player) -> object:
        return source_of(self.given.get(player, self._options), for_player(self._source, player))


def for_player(value: Any, player: Player) -> Any:
    """Return an argument of a joint decision that is either the same for all, or a function of the player."""
    return value(player) if callable(value) else value


def first_equals(items: list[Any]) -> list[int]:
    """Return, for each item, the position of the first that is equal to it.

    >>> first_equals(["a", "b", "a"])
    [0, 1, 0]
    """
    if len(items) > _MAX_COMPARED_IN_PAIRS:
        firsts: dict[Any, int] = {}
        try:
            return [firsts.setdefault(items[at], at) for at in range(len(items))]
        except TypeError:
            pass
    return [items.index(item) for item in items]


def with_pass(options: Iterable[Any]) -> list[Any]:
    """Return one of each of the equal `options`, and then None.

    >>> with_pass(["a", "b", "a"])
    ['a', 'b', None]
    """
    items = to_list(options)
    firsts = first_equals(items)
    merged = [items[at] for at in range(len(items)) if firsts[at] == at and items[at] is not None]
    merged.append(None)
    return merged


def source_of(options: object, source: object) -> object:
    """Return where options come from: the `source` that the rules name, or else the part that they are."""
    return options if source is None and hasattr(type(options), "_seen_from") else source


def disclose(options: Any, source: Any, choice: object) -> None:
    """Make a card that was chosen in the open known to everyone, if it comes from a hand."""
    if source is None:
        if hasattr(options, "_disclose") and choice is not None:
            options._disclose(choice)
    elif hasattr(source, "_disclose") and choice in source:
        source._disclose(choice)


def disclose_several(options: Any, source: Any, chosen: list[Any]) -> None:
    """Make cards that were chosen in the open known to everyone, if they come from a hand."""
    hand = options if source is None else source
    if hasattr(hand, "_disclose_several"):
        hand._disclose_several(chosen)


def locate_source(source: object, player: Player) -> dict[str, Any] | None:
    """Return where `source` lies in `player`'s view, as `Decision.source` has it."""
    game = player._game
    level: list[tuple[int | None, list[str | int], Any]] = [
        (seat, [name], value)
        for seat, holder in [(player.seat, player), (None, game), *enumerate(game._seated)]
        for name, value in attributes(holder).items()
        if name[0] != "_" and value is not game.players
    ]
    for _ in range(_MAX_SOURCE_DEPTH):
        for seat, path, value in level:
            if value is source:
                return {"seat": seat, "path": path}
        level = [(seat, [*path, key], item) for seat, path, value in level for key, item in _holdings(value, player)]
    return None


def _holdings(value: Any, viewer: Player) -> list[tuple[str | int, Any]]:
    """Return what lies directly in `value`, each with its key in a view."""
    if hasattr(type(value), "_seen_from"):
        value = value._seen_from(viewer.seat)
    if isinstance(value, dict):
        return [(label(key), item) for key, item in value.items()]
    if isinstance(value, list):
        return list(enumerate(value))
    if isinstance(value, Record) or callable(value):
        return []
    return [(name, item) for name, item in attributes(value).items() if name[0] != "_"]
