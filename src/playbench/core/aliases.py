"""Names that the compiled path redefines (see `playtest.compiler.sources`)."""

from typing import TYPE_CHECKING, Final, TypeAlias, TypeVar

IS_COMPILED: Final = False

Word: TypeAlias = int
"""64 unsigned bits."""

Points: TypeAlias = float
"""A score, whole or not."""

Amount: TypeAlias = float
"""A tracked number, whole or not."""

if TYPE_CHECKING:  # `default` makes a bare `Game` mean `Game[Player]`; Python has it only from 3.13
    import typing_extensions

    from playbench.core.player import Player

    P = typing_extensions.TypeVar("P", bound=Player, default=Player)
else:
    P = TypeVar("P")
