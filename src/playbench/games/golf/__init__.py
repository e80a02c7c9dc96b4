"""Dungeon golf: its rules, courses, physics, art and bots."""

from playbench.games.golf import bots
from playbench.games.golf.rules import Golf

__all__ = ["Golf", "bots"]
