"""Type aliases that several modules use."""

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:  # `default` makes a bare `Game` mean `Game[Player]`; Python has it only from 3.13
    import typing_extensions

    from playbench.core.player import Player

    P = typing_extensions.TypeVar("P", bound=Player, default=Player)
else:
    P = TypeVar("P")
