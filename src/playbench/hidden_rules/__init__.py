"""The engine of the Game of Hidden Rules. The names exported here are its public interface."""

from importlib import import_module
from typing import TYPE_CHECKING

from playbench.hidden_rules.episode import Code, Episode, Finish
from playbench.hidden_rules.language.parser import parse_rules
from playbench.hidden_rules.loading import load_boards, load_rules

__all__ = ["Code", "Episode", "Finish", "load_boards", "load_rules", "parse_rules", "simulate"]

if TYPE_CHECKING:
    from playbench.hidden_rules.simulation import simulate
else:

    def __getattr__(name: str) -> object:
        """`simulate` needs NumPy, which the captive server starts sooner without."""
        if name != "simulate":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(f"{__name__}.simulation").simulate
