"""Whether a rule lets a game begin at all."""

from playbench import InputError
from playbench.hidden_rules.boards.sources import BoardSource
from playbench.hidden_rules.episode import Episode
from playbench.hidden_rules.language.rules import RuleSet
from playbench.hidden_rules.language.spots import RuleError
from playbench.hidden_rules.luck import Luck
from playbench.hidden_rules.proofreading.stalemates import boards_to_try


def lack_of_first_move(rules: RuleSet, boards: BoardSource) -> RuleError | None:
    """The error, if nothing can move on any board that is tried. Other faults are left to whoever plays them."""
    luck = Luck(1)
    try:
        if any(not Episode(rules, boards.deal(luck, number)).finish for number in range(boards_to_try(rules, boards))):
            return None
    except InputError:
        return None
    problem = "No board allows a first move, so every game would end at once."
    for clause in (clause for atom in rules.atoms for clause in atom.clauses):
        if any(reading.is_remembered for reading in clause.readings):
            hint = "Until a piece has moved, p is empty, and so are pc, ps, q and last."
            return RuleError(clause.spot, f"{problem} {hint} Add an atom for the first move, such as (code:!p).")
    return RuleError(rules.rows[0].spot, f"{problem} No atom takes any of the pieces on these boards.")
