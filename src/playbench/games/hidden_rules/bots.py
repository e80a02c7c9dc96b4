"""The game's own bots. The general `random` is its memoryless player."""

from typing import Any

from playbench import Chance, Player, Suggestion
from playbench.games.hidden_rules.rules import HiddenRules
from playbench.hidden_rules.learning.learner import Learner
from playbench.hidden_rules.pseudo_learner import ERROR_RATE, HALFTIME, ClassicPseudo, Pseudo


@HiddenRules.strategy(name="hard")
@HiddenRules.strategy(name="default")
@HiddenRules.strategy
def learner(game: HiddenRules, me: Player, chance: Chance, memory: dict[str, Any]) -> Suggestion:
    """Weigh candidate rules by what has been seen, and make the move that is likeliest to be taken."""
    if "learner" not in memory:
        memory["learner"] = Learner()
    return _suggestion(memory["learner"].propose(game.sight, chance))


@HiddenRules.strategy
def no_repeats(game: HiddenRules, me: Player, chance: Chance) -> Suggestion:
    """Move at random, but never try again what has been refused since a piece last left."""
    moves = [(piece, bucket) for piece in game.sight.candidates() for bucket in game.sight.untried(piece)]
    piece, bucket = chance.pick(moves)
    return Suggestion(f"{piece.label}{bucket}", 1 / len(moves), f"It is one of {len(moves)} moves not yet ruled out.")


@HiddenRules.strategy(oracle=True)
def pseudo(
    game: HiddenRules, me: Player, chance: Chance, halftime: float = HALFTIME, error_rate: float = ERROR_RATE
) -> Suggestion:
    """Know the answers, and err on purpose: at first at `error_rate`, which halves every `halftime` attempts."""
    return _suggestion(Pseudo(halftime, error_rate).propose(game._episode(), game.attempts, chance))


@HiddenRules.strategy(oracle=True)
def pseudo_classic(game: HiddenRules, me: Player, chance: Chance, halftime: float = HALFTIME) -> Suggestion:
    """Know the answers, move at random, and ever more often mend a move that would be refused."""
    return _suggestion(ClassicPseudo(halftime).propose(game._episode(), game.attempts, chance))


def _suggestion(proposal: Any) -> Suggestion:
    return Suggestion(f"{proposal.piece.label}{proposal.bucket}", proposal.confidence, proposal.reason)
