"""The check for a card whose resolver has no method, however seldom it is played. It runs in a worker."""

import gc
import inspect
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from playbench.core.errors import RulesError
from playbench.core.game import Game
from playbench.core.referee import Referee
from playbench.playtest.checks.findings import RANDOM_PLAY, Finding
from playbench.playtest.checks.probing import heartbeat, new_game
from playbench.workers.state import Stage

_MOST_FINDINGS = 5


def check_resolvers(stage: Stage) -> list[Finding]:
    """They are warnings, as the rules may have their reasons never to resolve such a card."""
    game_class = stage.rules.game_class
    methods = [name for name in dir(game_class) if name.startswith("resolve_")]
    if not methods or game_class.resolve is not Game.resolve:
        return []
    heartbeat(stage)
    referee = Referee(game_class, stage.lineups[0])
    game = new_game(stage, 0, referee)
    with suppress(Exception):  # a game that fails is for the check of random play to find
        referee.set_up(game)
    for name in methods:
        setattr(game, name, lambda card: None)
    problems: dict[str, str] = {}
    for card in _cards_in(game):
        try:
            game.resolve(card)
        except RulesError as error:
            problems.setdefault(card.resolver, str(error))
    repair = "No game here came to resolve it, but one that does will fail. Mend the card, or write the method."
    return [Finding(RANDOM_PLAY, problem, repair, is_warning=True) for problem in sorted(problems.values())][
        :_MOST_FINDINGS
    ]


def _cards_in(game: Game[Any]) -> Iterator[Any]:
    """Whatever it holds, however deep, that names a resolver."""
    waiting: list[Any] = [game]
    met: dict[int, object] = {}
    while waiting:
        thing = waiting.pop()
        if id(thing) not in met and not (callable(thing) or inspect.ismodule(thing)):
            met[id(thing)] = thing
            waiting += gc.get_referents(thing)
            with suppress(Exception):  # an object of the designer's may raise anything for a name that it lacks
                if isinstance(thing.resolver, str):
                    yield thing
