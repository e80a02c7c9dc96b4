"""What a search may spend, what it has found out about each option, and how to say that."""

import time
from typing import Any, Final

from playbench.bots.search.rewards import format_score

_MIN_GAMES_QUOTED: Final = 5
_CLEAR_LEAD: Final = 2.0
"""Standard errors."""
_LEAST_ERROR: Final = 1e-9


class Budget:
    """Some imagined games, fewer if they offer `options` options in all; or if `seconds` is not 0, some time."""

    def __init__(self, games: int, options: float, seconds: float) -> None:
        self.games = games
        self._options = options
        self._seconds = seconds
        self._began = time.perf_counter() if seconds else 0.0

    def spent(self, games: int, options: int) -> float:
        """Return the share that is spent."""
        if self._seconds:
            return (time.perf_counter() - self._began) / self._seconds
        return max(games / self.games, options / self._options)


class Estimate:
    """How an option fared."""

    def __init__(self, pick: int, games: int, worth: float, result: float, error: float) -> None:
        self.pick = pick
        self.games = games
        self.worth = worth
        """The mean reward, in which the lead counts too."""
        self.result = result
        """The mean share of the win, or the mean score if that counts."""
        self.error = error
        """The standard error of its difference from the chosen option."""
        self.is_proven = False
        """Whether `result` is certain under best play."""
        self.habit = 1.0
        """How like the policy it would be to take this option, from 0 to 1."""


class Findings:
    """The options that a search tried, the best first."""

    def __init__(self, options: list[Estimate], games: int, span: float, has_results: bool) -> None:
        self.options = options
        self.games = games
        self.span = span
        """How widely rewards range. It is 1 in a game that is played for the win."""
        self.has_results = has_results
        """False if no game was played far enough to be won or lost, so that only `worth` tells."""
        self.is_proven = False
        """Whether it is certain that no option is better than the first."""
        self.policy_pick = -1


class Account:
    """Findings in words and as plain data. `score_sign` turns a reward into a score, and is 0 if the win counts."""

    def __init__(self, findings: Findings, labels: list[str], score_sign: float) -> None:
        self._findings = findings
        self._labels = labels
        self._score_sign = score_sign

    def summary(self) -> tuple[float | None, str]:
        """Return the confidence and the reason. Only a proof gives a confidence, as imagined play may be wrong."""
        best, *others = self._findings.options
        if self._findings.is_proven:
            return 1.0, self._proof(best)
        if not self._findings.games:
            return 1.0, "The options are alike."
        if not others:
            return None, "It was the only option that there was time to try."
        are_lost = all(other.is_proven and not other.result for other in others)
        if are_lost and not self._score_sign and len(others) + 1 == len(self._labels):
            return 1.0, "Every other option loses by force."
        return None, self._comparison(best, others[0])

    def chart(self) -> dict[str, Any]:
        """Return the options for the simulator to draw, and for a table's coach and review."""
        estimates = self._findings.options
        has_wins = not self._score_sign and self._findings.has_results and any(one.result > 0 for one in estimates)
        options: list[dict[str, Any]] = [
            {
                "label": self._labels[one.pick],
                "visits": one.games,
                "share": min(1.0, max(0.0, one.result if has_wins else one.worth)),
                "proven": one.result if one.is_proven else None,
                "pick": one.pick,
                "result": (self._score_sign or 1.0) * one.result if self._findings.has_results else None,
                "loss": estimates[0].result - one.result,
                "errors_behind": (estimates[0].worth - one.worth) / max(one.error, _LEAST_ERROR),
            }
            for one in estimates
        ]
        if self._score_sign:  # the bars run from the worst score to the best
            scores = [one.result for one in estimates]
            for option, score in zip(options, scores, strict=True):
                option["score"] = self._as_score(score)
                option["share"] = (score - min(scores)) / (max(scores) - min(scores) or 1.0)
        return {"kind": "search", "games": self._findings.games, "has_wins": has_wins, "options": options}

    def _proof(self, best: Estimate) -> str:
        if self._score_sign:
            return f"With best play it scores {self._as_score(best.result)}, and nothing does better."
        if best.result:
            return "It wins by force." if best.result == 1 else "Best play ties."
        return "Every option loses. This holds out longest."

    def _comparison(self, best: Estimate, rival: Estimate) -> str:
        """Return why `best` was chosen. Wins are quoted only where they decided; otherwise the lead in points did."""
        games, other = f"{self._findings.games:,} imagined games", self._labels[rival.pick]
        if not self._findings.has_results:
            return f"It did best in {games}, ahead of {other}."
        if best.games < _MIN_GAMES_QUOTED and not best.is_proven:
            return f"It seems as good as any, but {games} are too few to tell."
        if self._score_sign:
            mine, theirs = self._as_score(best.result), self._as_score(rival.result)
            figures = f"In {games} it scored {mine} on average, and {other} {theirs}."
        else:
            won, rival_won = (round(100 * min(1.0, max(0.0, one.result))) for one in (best, rival))
            if not won and not rival_won:
                return f"A win is out of sight in {games}. This ended least far behind, and then {other}."
            figures = f"In {games} it won about {won}%, and {other} {rival_won}%."
        if rival.worth > best.worth and best.pick == self._findings.policy_pick:
            return f"{figures} That gap may be luck, so it keeps to its usual choice."
        is_clear = best.worth - rival.worth >= _CLEAR_LEAD * rival.error
        return figures if is_clear else f"{figures} That gap may be luck."

    def _as_score(self, reward: float) -> str:
        return format_score(self._score_sign * reward)
