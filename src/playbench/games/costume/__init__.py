"""The costume puzzle: its rules, levels, art and bots. It is inspired by the game The Costumemaster."""

from playbench.games.costume import bots
from playbench.games.costume.rules import Costume

__all__ = ["Costume", "bots"]
