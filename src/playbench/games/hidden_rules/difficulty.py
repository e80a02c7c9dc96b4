"""The game's sections of the report."""

from typing import Any, Final

from playbench import Section
from playbench.games.hidden_rules.rules import HiddenRules

GAMES: Final = 200
PLAYERS: Final = ("learner", "no-repeats", "random")
YARDSTICKS: Final = ("far-corner", "color-buckets", "odd-one-out")
"""Bundled rules, from easy to hard."""


@HiddenRules.report_section
def learning(run: Any) -> Section:
    """How hard is the rule to learn?"""
    results = {bot: run(GAMES, bots=bot) for bot in PLAYERS}
    learner, guesser = results["learner"], results["no-repeats"]
    if learner.failed:
        return Section(f"The rule cannot be played: {learner.failures[0].message}", is_problem=True)
    rows = [_row(bot, "this rule", result) for bot, result in results.items()]
    if not learner.params["boards"]:
        others = [rule for rule in YARDSTICKS if rule != learner.params["rule"]]
        rows += [_row("learner", rule, run(GAMES, bots="learner", params={"rule": rule})) for rule in others]
    stuck = learner.stats["stalemates"].mean / learner.params["episodes"]
    return Section(
        _verdict(learner, guesser) + (f" {stuck:.0%} of its boards end in stalemate." if stuck else ""),
        is_problem=stuck > 0,
        table=rows,
        curves={bot: _curve(result) for bot, result in results.items()},
        x_label="Episode",
        y_label="Mean errors",
    )


@HiddenRules.report_section
def options(run: Any) -> Section:
    """Which is harder: finding the piece that can move, or its bucket?

    By its name it takes the place of the usual question about options, as a move like C2 means nothing across boards.
    """
    results = {feedback: run(GAMES, bots="learner", params={"feedback": feedback}) for feedback in ("fixed", "free")}
    if any(result.failed for result in results.values()):
        return Section("The rule cannot be played.", is_problem=True)
    shown, hidden = (result.stats["errors"].mean for result in results.values())
    harder = "The piece" if hidden > 2 * shown else "The bucket" if shown else "Neither"
    return Section(
        f"{harder}. Shown which pieces can move, the learner makes {shown:.1f} errors. Left to find out, {hidden:.1f}.",
        curves={f"{feedback} feedback": _curve(result) for feedback, result in results.items()},
        x_label="Episode",
        y_label="Mean errors",
    )


def _verdict(learner: Any, guesser: Any) -> str:
    errors, guessed, share = learner.stats["errors"].mean, guesser.stats["errors"].mean, learner.seats[0].win_share
    if not guessed:
        return "There is nothing to learn: every move on offer is taken. A rule of order alone needs feedback=free."
    compared = f"{errors:.1f} errors in all, where a player who only avoids repeats makes {guessed:.1f}"
    if share < 0.5:
        return f"The learner seldom masters it: {share:.0%} clear the last board without an error. It makes {compared}."
    last = learner.stats["last_error"].percentiles[0.5]
    return f"The learner masters it {share:.0%} of the time, typically by attempt {last:g}. It makes {compared}."


def _row(bot: str, rule: str, result: Any) -> dict[str, Any]:
    errors = result.stats["errors"]
    return {
        "Player": bot,
        "Rule": rule,
        "Mean errors": f"{errors.mean:.1f} ± {1.96 * errors.deviation / errors.count**0.5:.1f}",
        "Last error at attempt (median)": result.stats["last_error"].percentiles[0.5],
        "Last board faultless": f"{result.seats[0].win_share:.0%}",
    }


def _curve(result: Any) -> dict[float, float]:
    return {number: result.stats[f"errors_in_{number}"].mean for number in range(1, result.params["episodes"] + 1)}
