"""`Failure`: a game that went wrong, traced to the designer's own file and line, with a hint for common slips."""

import linecache
import re
import sysconfig
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice, takewhile
from pathlib import Path
from types import CodeType, FrameType

import playbench
from playbench.core.errors import (
    EndlessGameError,
    IllegalChoiceError,
    PlaybenchError,
    RulesError,
    SearchLimitError,
    UnsolvableError,
)
from playbench.core.game import Game
from playbench.core.internals import parts_of
from playbench.core.record import Record
from playbench.core.referee import Bot
from playbench.core.serialize import attributes
from playbench.core.text import pluralize
from playbench.loader.importing import is_library
from playbench.parts.deck import Deck
from playbench.parts.hand import Hand

_BY_MISSING_ATTRIBUTE = {
    ("Hand", "remove"): "Take a card out with hand.play(card), or hand.discard(card).",
    ("Hand", "pop"): "Take a card out with hand.play(hand[-1]).",
    ("Hand", "append"): "Put a card in with hand.add(card), or deck.deal(hand).",
    ("Deck", "pop"): "Take a card with deck.draw().",
    ("", "_holder"): "Cards are dealt and given to a Hand, as in deck.deal(player.hand).",
    ("", "_watchers"): "Cards are given to a Hand, as in hand.give(card, other.hand).",
    ("Player", ""): "Declare it in a Player subclass, and name that in the game: class MyGame(Game[MyPlayer]).",
}
_ARRAY_FOR_NUMBER = re.compile("arrays can be converted to Python scalars|truth value of an array with more")
_MAX_CARDS = 500
_NEARLY_A_NUMBER = re.compile(r"\D{0,8}\d[\d.,]*\D{0,8}")

_PACKAGE = Path(playbench.__file__).resolve().parent
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()
_MAX_TRACEBACK_FRAMES = 8


class GameTimeout(BaseException):
    """Raised inside a game that has overrun its time."""


@dataclass(frozen=True)
class Failure:
    """A group of games that failed in the same way."""

    kind: str
    """One of "crash", "illegal choice", "endless", "hung", "killed", "unsolvable" and "search limit"."""
    message: str
    """What went wrong."""
    index: int
    """The first game that failed this way."""
    file: str = ""
    """The designer's file in which it went wrong, if that is known."""
    line: int = 0
    """The line of that file."""
    traceback: str = ""
    """The calls in the designer's own code that led there."""
    bot: str = ""
    """The bot that was deciding, if one was."""
    games: int = 1
    """How many games failed this way."""
    replay: str = ""
    """The command that shows the first of those games again."""

    @property
    def is_lost(self) -> bool:
        """Whether the game took its worker, or its worker's time, with it."""
        return self.kind in ("hung", "killed")

    @property
    def place(self) -> str:
        return format_place(self.file, self.line) if self.file else ""


def failure_of(error: BaseException, index: int = 0) -> Failure:
    """Return the `Failure` that an error in game `index` amounts to."""
    walked = [(frame, line) for frame, line in traceback.walk_tb(error.__traceback__) if is_designers(frame)]
    calls = [(frame.f_code, line) for frame, line in walked]
    if culprit := getattr(getattr(error, "_culprit", None), "__code__", None):
        calls.append((culprit, culprit.co_firstlineno))
    frames = [traceback.FrameSummary(code.co_filename, line, code.co_name) for code, line in calls]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append(traceback.FrameSummary(error.filename, error.lineno, "<module>"))
    file, line = (frames[-1].filename, frames[-1].lineno or 0) if frames else ("", 0)
    linecache.checkcache(file)  # the file may have been edited since it was last quoted
    formatted = "".join(traceback.format_list(frames[-_MAX_TRACEBACK_FRAMES:]))
    callers = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
    bot = next((caller.label for caller in callers if isinstance(caller, Bot)), "")
    nearby = (value for frame, _ in walked[-1:] for value in frame.f_locals.values())
    advice = _hint(error, nearby, linecache.getline(file, line))
    message = " ".join(filter(None, [bot and f"The bot {bot!r} was deciding.", _message(error), advice]))
    return Failure(_kind(error), message, index, file, line, formatted.rstrip(), bot)


def failure_heading(failure: Failure) -> str:
    where = f" at {failure.place}" if failure.place else ""
    return f"{pluralize(failure.games, 'game')} failed ({failure.kind}){where}"


def failure_details(failure: Failure) -> str:
    replay = f"See the first of them: {failure.replay}" if failure.replay else f"The first was game {failure.index}."
    return "\n".join(filter(None, [failure.traceback, failure.message, replay]))


def _kind(error: BaseException) -> str:
    kinds = {
        IllegalChoiceError: "illegal choice",
        EndlessGameError: "endless",
        GameTimeout: "hung",
        UnsolvableError: "unsolvable",
        SearchLimitError: "search limit",
    }
    return next((word for kind, word in kinds.items() if isinstance(error, kind)), "crash")


def _message(error: BaseException) -> str:
    if isinstance(error, PlaybenchError | GameTimeout):
        return str(error)
    # The last line that Python would print, which for a misspelt name suggests the right one.
    return [*traceback.TracebackException.from_exception(error).format_exception_only()][-1].strip().rstrip(".") + "."


# The designer's code


def designers_frames(frame: FrameType | None, outermost: CodeType | None = None) -> list[FrameType]:
    """Return the calls in the designer's code that are under way inside `outermost`, the innermost first."""
    callers = takewhile(lambda caller: caller.f_code is not outermost, (one for one, _ in traceback.walk_stack(frame)))
    return list(filter(is_designers, callers))


def designers_line(frame: FrameType | None) -> tuple[str, int] | None:
    """Return the file and line of the innermost call in the designer's code that is under way."""
    while frame and not is_designers(frame):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else None


def format_place(file: str | Path, line: int | None) -> str:
    """Return "file, line N" for a message. `line` is None for a running frame that is between lines."""
    path = Path(file)
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    return f"{shown}, line {line}" if line else str(shown)


def is_designers(frame: FrameType) -> bool:
    """Return whether a frame's code belongs to a game, rather than to Playbench, Python or a library."""
    if (verdict := _is_designers_file(frame.f_code.co_filename)) is not None:
        return verdict
    held = frame.f_globals.values()
    return any(isinstance(value, type) and issubclass(value, Game) for value in held)


@cache
def _is_designers_file(file: str) -> bool | None:
    """Return whether a file is the designer's, or None in an installed package, which may be a library or a game."""
    if file.startswith(("<frozen", "<string>", "playbench/")):
        return False
    path = Path(file).resolve()
    if path.is_relative_to(_PACKAGE):
        return path.is_relative_to(_PACKAGE / "games")
    return None if is_library(path) else not path.is_relative_to(_STANDARD_LIBRARY)


# Hints for common slips


def _hint(error: BaseException, nearby: Iterable[object], line: str) -> str:
    """Return what one of Python's errors probably means in a game, or "".

    `nearby` are the values of the variables in the `line` that raised it.
    """
    if isinstance(error, AttributeError) and error.name:
        owner = type(error.obj).__name__
        keys = [(owner, error.name), ("", error.name), (owner, "")]
        return next((_BY_MISSING_ATTRIBUTE[key] for key in keys if key in _BY_MISSING_ATTRIBUTE), "")
    if isinstance(error, TypeError | ValueError) and _ARRAY_FOR_NUMBER.search(str(error)):
        return "An array came where one number was due. If this is a PhaseSpace's score, give it batches=False."
    if isinstance(error, RulesError) and "has no options" in str(error):
        parts = (part for game in nearby if isinstance(game, Game) for part in parts_of(game))
        return "Note that a deck has run out." * any(isinstance(part, Deck) and not part for part in parts)
    if isinstance(error, TypeError) and "str" in str(error):
        return _text_for_number(nearby, set(re.findall(r"\w+", line.casefold())))
    return ""


def _text_for_number(nearby: Iterable[object], words: set[str]) -> str:
    """Name the cell that was likeliest to be text in place of a number.

    Cells whose column is among the line's `words` come first, and then those that are not blank.
    """
    held = [item for value in nearby for item in (value, *attributes(value).values())]
    held += [card for pile in held if isinstance(pile, list | tuple | Hand) for card in islice(pile, _MAX_CARDS)]
    suspects = [
        (card, name, value)
        for card in held
        if isinstance(card, Record)
        for name, value in vars(card).items()
        if name != "name" and isinstance(value, str) and (not value or _NEARLY_A_NUMBER.fullmatch(value))
    ]
    if not suspects:
        return ""
    card, name, value = min(suspects, key=lambda one: (one[1] not in words, not one[2]))
    source = f" in {card._source}" if card._source else ""
    if not value:
        return f"Note that {card} has a blank {name}{source}, and a blank cell is text."
    return f"Note that the {name} of {card}{source} is {value!r}, which is text and not a number."
