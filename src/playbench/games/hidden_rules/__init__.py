"""The Game of Hidden Rules, as a game for one: its rules, art, bots and report. The engine is `hidden_rules`."""

from playbench.games.hidden_rules import bots
from playbench.games.hidden_rules.rules import HiddenRules

__all__ = ["HiddenRules", "bots"]
