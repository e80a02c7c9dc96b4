"""The game's own bots, and the sections of the report that measure a rule's difficulty with them.

The general bot `random` serves as its memoryless player.
"""

from typing import Any, Final

from playbench import Chance, Player, Section, Suggestion
from playbench.games.hidden_rules.rules import HiddenRules
from playbench.hidden_rules.learning.learner import Learner
from playbench.hidden_rules.pseudo_learner import ERROR_RATE, HALFTIME, ClassicPseudoLearner, PseudoLearner

GAMES: Final = 100
PLAYERS: Final = ("learner", "no-repeats", "random")
YARDSTICKS: Final = ("far-corner", "color-buckets", "odd-one-out")
"""Bundled rules, from easy to hard."""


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
    return _suggestion(PseudoLearner(halftime, error_rate).propose(game._episode(), game.attempts, chance))


@HiddenRules.strategy(oracle=True)
def pseudo_classic(game: HiddenRules, me: Player, chance: Chance, halftime: float = HALFTIME) -> Suggestion:
    """Know the answers, move at random, and ever more often mend a move that would be refused."""
    return _suggestion(ClassicPseudoLearner(halftime).propose(game._episode(), game.attempts, chance))


def _suggestion(proposal: Any) -> Suggestion:
    return Suggestion(f"{proposal.piece.label}{proposal.bucket}", proposal.confidence, proposal.reason)


@HiddenRules.report_section
def learning(run: Any) -> Section:
    """How hard is the rule to learn?"""
    results = {bot: run(GAMES, bots=bot) for bot in PLAYERS}
    if failure := _failure_section(results):
        return failure
    learner = results["learner"]
    stuck = learner.stats["stalemates"].mean / learner.params["episodes"]
    stalemates = f" {stuck:.0%} of its boards end in stalemate: see `playbench lab check`." if stuck else ""
    return _section(_verdict(learner, results["no-repeats"]) + stalemates, "Player", results, stuck > 0)


@HiddenRules.report_section
def feedback(run: Any) -> Section:
    """Which is harder: finding a piece that can move, or its bucket?"""
    results = {kind: run(GAMES, bots="learner", params={"feedback": kind}) for kind in ("fixed", "free")}
    if failure := _failure_section(results):
        return failure
    shown, hidden = _errors(results["fixed"]), _errors(results["free"])
    harder = "The piece" if hidden > 2 * shown else "The bucket" if shown else "Neither"
    verdict = f"Shown which pieces can move, the learner makes {shown:.1f} errors, and left to find out, {hidden:.1f}."
    return _section(f"{harder}. {verdict}", "Feedback", results)


@HiddenRules.report_section
def yardsticks(run: Any) -> Section:
    """How does it compare with other rules?"""
    results = {"this rule": run(GAMES, bots="learner")}
    if failure := _failure_section(results):
        return failure
    results |= {rule: run(GAMES, bots="learner", params={"rule": rule, "boards": ""}) for rule in YARDSTICKS}
    errors = _errors(results["this rule"])
    closest = min([(abs(_errors(results[rule]) - errors), rule) for rule in YARDSTICKS])[1]
    verdict = (
        f"It is nearest to {closest}: the learner makes {errors:.1f} errors, against {_errors(results[closest]):.1f}."
    )
    return _section(verdict, "Rule", results)


@HiddenRules.report_section
def options(run: Any) -> None:
    """Not asked. To make one move whenever possible tells nothing here: C2 is another move on each board."""


@HiddenRules.report_section
def pairs(run: Any) -> None:
    """Not asked, for the same reason."""


def _failure_section(results: dict[str, Any]) -> Section | None:
    for result in results.values():
        if result.failed:
            return Section(f"The rule cannot be played: {result.failures[0].message}", is_problem=True)
    return None


def _verdict(learner: Any, guesser: Any) -> str:
    share = learner.seats[0].win_share
    if not _errors(guesser):
        return "There is nothing to learn: every move on offer is taken. A rule of order alone needs feedback=free."
    errors = f"It makes {_errors(learner):.1f} errors in all, and one who only avoids repeats {_errors(guesser):.1f}."
    if share < 0.5:
        return f"The learner seldom masters it: {share:.0%} of its last boards are faultless. {errors}"
    last = learner.stats["last_error"].percentiles[0.5]
    return f"The learner masters it {share:.0%} of the time, typically by attempt {last:.0f}. {errors}"


def _section(verdict: str, heading: str, results: dict[str, Any], is_problem: bool = False) -> Section:
    """Return a section with a row and a learning curve for each result."""
    rows, curves = [], {}
    for name, result in results.items():
        errors, episodes = result.stats["errors"], range(1, result.params["episodes"] + 1)
        curves[name] = {float(number): result.stats[f"errors_in_{number}"].mean for number in episodes}
        rows.append(
            {
                heading: name,
                "Mean errors": f"{errors.mean:.1f} ± {1.96 * errors.deviation / errors.count**0.5:.1f}",
                "Median attempt of the last error": f"{result.stats['last_error'].percentiles[0.5]:.0f}",
                "Last board faultless": f"{result.seats[0].win_share:.0%}",
            }
        )
    return Section(verdict, is_problem, rows, curves, "Episode", "Mean errors")


def _errors(result: Any) -> float:
    return float(result.stats["errors"].mean)
