"""What is said of a bot wherever one is offered: by `list`, at a table and in the simulator."""

from dataclasses import dataclass
from typing import Any

from playbench.bots.arguments import settings_of
from playbench.bots.custom import badge_of
from playbench.bots.lineup import find_bot
from playbench.bots.phase_space.space import offers
from playbench.core.declarations import Strategy, is_oracle, strategies

_TITLES = {
    "random": "Random",
    "random-weighted": "Weighted random",
    "greedy": "Greedy",
    "mcts": "Tree search",
    "solver": "Solver",
    "phase-space": "Phase space",
}
_PRESETS = {
    "easy": "Thinks a little, and often slips.",
    "medium": "Thinks, and slips now and then.",
    "hard": "Thinks hard about each move.",
}
_AIMING_PRESETS = {
    "easy": "Overlooks the best shots, and its hand shakes.",
    "medium": "Finds good shots, with a fairly steady hand.",
    "hard": "Finds the best shot, and seldom misses it.",
}


@dataclass(frozen=True)
class Listing:
    name: str
    title: str
    description: str
    icon: str
    arguments: dict[str, Any]
    """The default of each; None if it has none."""
    oracle: bool


def listing_of(game_class: type, name: str) -> Listing:
    _, code = find_bot(game_class, name)
    if isinstance(code, str):
        described = _AIMING_PRESETS if offers(game_class) else _PRESETS
        return Listing(name, name, f"{described[name]} The same as {code}.", "", {}, False)
    documented = next(iter(code.answers.values())) if isinstance(code, Strategy) else code
    badge = badge_of(documented, name if name in strategies(game_class) else _TITLES.get(name, name))
    arguments = {key: None if one.default is one.empty else one.default for key, one in settings_of(code).items()}
    return Listing(name, badge.title, badge.description, badge.icon, arguments, is_oracle(code))
