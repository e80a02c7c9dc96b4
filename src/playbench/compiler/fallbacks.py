"""Why native code hands a game back to Python, and what the designer can write instead."""

from typing import Final, NamedTuple

_REASONS: Final = {
    "error": ("it raises an error that native code cannot give exactly", "Test for the case beforehand"),
    "unhashable": ("it hashes something that can change", "Use a tuple, or a frozen dataclass"),
    "big number": ("a whole number outgrows 128 bits", "Keep it smaller, with % or a float"),
    "nan": ("a number is nan", "Use None for a missing number"),
    "mixed sum": ("sum() mixes floats with other kinds of number", "Convert them all with float()"),
    "identity": ("`is` compares numbers, strings or tuples", "Write == or != instead"),
    "recursion": ("calls nest several hundred deep", "Use a loop, and a list of what is left to do"),
    "memory": ("a game takes too much memory", "Keep less"),
    "slow": ("a game runs for a very long time", "Look for a loop that does not end"),
    "changed in loop": ("a dict or a set changes while a loop reads it", "Loop over list(it)"),
    "own order": ("it sorts a long list by a `<` that may be inconsistent", "Sort with key= instead"),
    "own mapping": ("it unpacks a mapping that is no dict", "Pass a dict"),
    "vars": ("it reads an object's attributes as a dict", "Name the attributes, or keep them in a dict"),
    "hidden member": ("it assigns over a method or a constant of a class", "Give the attribute another name"),
    "untranslated": ("it reaches {} by a way that is not translated", "Name it directly"),
    "uncopyable": ("it copies a generator, or an object of a library", "Keep plain data on the game, such as lists"),
    "shared state": ("it changes {}, which outlasts the game", "Keep it on the game, or use functools.cache"),
    "syntax": ("{} is not translated", "Move it to a function of its own that is given only plain values"),
    "no source": ("the source of {} is missing, or has changed", "Put it in a .py file"),
    "crossing": ("{} cannot be handed to code that stays in Python", "Pass it numbers, text, or lists of those"),
    "retained": ("{} keeps a list or an object that it is given", "Give it a tuple"),
    "attribute order": ("the attributes of {} are set in no fixed order", "Set them all at the top of __init__"),
    "call-outs": ("most of the time goes into calling {} in Python", "Do more in each call, or use plain lists"),
    "different": ("native code gave another result than Python", "`playbench check` may say why"),
}


class Fallback(NamedTuple):
    reason: str
    """One of the known reasons. It may go on, after a colon, to name the thing at fault."""
    file: str = ""
    line: int = 0

    @property
    def problem(self) -> str:
        key, _, subject = self.reason.partition(":")
        return _REASONS[key][0].format(subject or "something")

    @property
    def repair(self) -> str:
        return _REASONS[self.reason.partition(":")[0]][1] + "."


class Bailout(BaseException):
    """Native code cannot do exactly what Python would. It passes through `except Exception`."""

    def __init__(self, reason: str, file: str = "", line: int = 0) -> None:
        super().__init__(reason)
        self.fallback = Fallback(reason, file, line)


class UntranslatableError(Exception):
    """A statement cannot be translated, so native code will bail out if it gets there. It holds a reason."""
