"""Random games that show what a game asks and what its seats see. They are the same games every time."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playbench.core.chance import Chance
from playbench.core.decisions import Decision
from playbench.core.errors import EndlessGameError
from playbench.core.factory import Rules
from playbench.core.game import Game
from playbench.core.internals import seated
from playbench.loader.job import Job

USUAL_DECISIONS = 2000

_SEED = 0
_SHORTEST_GAME = 10
"""A game counts as at least this many decisions, so that one with none cannot be probed for ever."""
_EARLY_MOVES = 20


@dataclass
class Probe:
    games: list[list[Decision]] = field(default_factory=list)
    views: list[tuple[int, dict[str, Any]]] = field(default_factory=list)
    """Each with the seat that saw it."""
    largest_loss: float = 0.0
    """The most by which a seat's score got worse in one game."""


def merits(game: Game[Any]) -> list[float]:
    """Return each seat's score, negated if the lowest wins."""
    return [float(player.score) * (-1 if game.lowest_wins else 1) for player in seated(game)]


def probe(job: Job, rules: Rules, decisions: int) -> Probe:
    """Play at random until `decisions` have been made, breaking off the last game if need be."""
    found, chance = Probe(), Chance(_SEED)
    while decisions > 0:
        match = job.match(rules, _SEED, len(found.games))
        asked: list[Decision] = []
        names: set[str] = set()
        best = merits(match.game)
        with suppress(EndlessGameError):
            while not match.is_over and len(asked) < decisions:
                decision = match.open_decisions()[0]
                asked.append(decision)
                # A view costs as much as its history is long, so they thin out as the game goes on.
                if decision.name not in names or chance.happens(_EARLY_MOVES / len(asked)):
                    found.views.append((decision.seat, match.view(decision.seat, picture=False)))
                names.add(decision.name)
                match.answer(decision.seat, _any_answer(decision, chance))
                for seat, merit in enumerate(merits(match.game)):
                    best[seat] = max(best[seat], merit)
                    found.largest_loss = max(found.largest_loss, best[seat] - merit)
        found.games.append(asked)
        found.views += [(seat, match.view(seat, picture=False)) for seat in range(rules.players)]
        decisions -= max(len(asked), _SHORTEST_GAME)
    return found


def _any_answer(decision: Decision, chance: Chance) -> Any:
    if decision.ranges:
        return {axis: min(chance.uniform(low, high), high) for axis, (low, high) in decision.ranges.items()}
    return chance.pick(decision.options)
