"""The numbers by which the labs' clients and files know how an attempt went, and how an episode stands."""

from enum import IntEnum
from typing import Final

PROTOCOL: Final = "8.060"
"""The version of the labs' Java server that ours answers like."""


class Code(IntEnum):
    ACCEPT = 0
    STALEMATE = 2
    EMPTY_CELL = 3
    DENY = 4
    EXIT = 5
    NEW_GAME = 6
    IMMOVABLE = 7
    INVALID_COMMAND = -1
    INVALID_ARGUMENTS = -2
    INVALID_POS = -3
    NO_GAME = -4
    INVALID_RULES = -5
    NO_SUCH_EPISODE = -6
    ATTEMPT_CNT_MISMATCH = -7
    JUST_A_DISPLAY = -8
    OUT_OF_TURN = -9
    INVALID_OBJECT_ID = -10
    MULTIPLE_OBJECTS_IN_CELL = -11


class Finish(IntEnum):
    """The engine gives the first three, and an experiment the rest."""

    PLAYING = 0
    CLEARED = 1
    STALEMATE = 2
    GIVEN_UP = 3
    LOST = 4
    EARLY_WIN = 5
    WALKED_AWAY = 6
    ABANDONED = 7
