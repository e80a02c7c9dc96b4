"""The bot `mcts`."""

import math
import time
from typing import Any, Final

from playbench.bots.scripted import ScriptedBot
from playbench.bots.search.nodes import Edge, Node
from playbench.bots.search.search import Search
from playbench.core.errors import InputError
from playbench.core.internals import game_of, referee_of
from playbench.core.player import Player
from playbench.core.referee import Bot
from playbench.core.serialize import label

_SIMULATIONS: Final = 1000
_TRIAL_SIMULATIONS: Final = 20
_ENOUGH_VISITS: Final = 5
_PLAIN_SIMULATIONS_A_SECOND: Final = 5000


class SearchBot(Bot):
    """Imagines many games, each with the hidden cards dealt anew, and takes the option that fares best."""

    def __init__(
        self,
        simulations: int = _SIMULATIONS,
        seconds: float = 0.0,
        playout: str = "default",
        horizon: int = 1000,
        *,
        policy: ScriptedBot | None = None,
    ) -> None:
        super().__init__()
        self.looks_ahead = True
        self._simulations = simulations
        self._seconds = seconds
        self._learns = playout != "random"
        self._horizon = horizon
        self._policy = policy
        self._root = Node(0, 0)
        self._choices: list[Any] = []
        self._is_contest = False

    @classmethod
    def verify(cls, game_class: type, **arguments: Any) -> None:
        if min(arguments.get("simulations", 1), arguments.get("horizon", 1)) < 1 or arguments.get("seconds", 1) <= 0:
            raise InputError("The simulations, seconds and horizon of the bot 'mcts' must be above 0.")

    @classmethod
    def lighten(cls, arguments: dict[str, Any]) -> tuple[dict[str, Any], float]:
        seconds = arguments.get("seconds")
        simulations = seconds * _PLAIN_SIMULATIONS_A_SECOND if seconds else arguments.get("simulations", _SIMULATIONS)
        if not seconds and simulations <= _TRIAL_SIMULATIONS:
            return arguments, 1.0
        return arguments | {"simulations": _TRIAL_SIMULATIONS, "seconds": 0.0}, simulations / _TRIAL_SIMULATIONS

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        if len(options) == 1:
            return 0
        self._choices = options.copy()
        return self._think(me, Node(me.seat, len(options)), None)

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        root = Node(me.seat, 0)
        root.points = self._choices = []
        return self._choices[self._think(me, root, ranges)]

    def explain(self) -> tuple[float, str]:
        root = self._root
        ranking = root.ranking()
        best = root.edge(root.proven if root.proven >= 0 else ranking[0])
        if root.proven >= 0 and best.proof is not None:
            share = best.proof[root.seat]
            outcome = "It wins by force." if share == 1 else "Best play ties." if share else "Every option loses."
            return 1.0, outcome
        runner_up = root.edge(ranking[1]) if len(ranking) > 1 else Edge()
        if not runner_up.visits:
            return 1 / max(len(ranking), 2), "It was the only option that there was time to try."
        rival = label(self._choices[ranking[1]])
        if runner_up.proof is not None and not runner_up.proof[root.seat]:
            return 1.0, "Every other option loses by force."
        return _surety(best, runner_up), self._comparison(best, runner_up, rival)

    def _comparison(self, best: Edge, runner_up: Edge, rival: str) -> str:
        """Wins are quoted only where they are the reason. Otherwise the lead in points has decided."""
        games = f"{self._root.visits:,} imagined games"
        won, rival_won = round(100 * best.wins / best.visits), round(100 * runner_up.wins / runner_up.visits)
        if not self._is_contest:
            return f"It did best in {games}, ahead of {rival}."
        if not won and not rival_won:
            return f"A win is out of sight in {games}. This ended least far behind, and then {rival}."
        if won == rival_won:
            return f"In {games}, it won as often as {rival}, {won}%, and did better on the whole."
        if best.visits < _ENOUGH_VISITS:
            return f"It did best, ahead of {rival}, but {games} are too few to tell."
        doubt = ", but that is less certain or by less of a lead" if rival_won > won else ""
        return (
            f"It won {won}% of {best.visits:,} imagined games. "
            f"Next best is {rival}, with {rival_won}% of {runner_up.visits:,}{doubt}."
        )

    def _mind(self) -> dict[str, Any]:
        """The options that were tried, the chosen one first."""
        root = self._root
        ranking = [pick for pick in root.ranking() if pick != root.proven and root.edges[pick] is not None]
        edges = [(pick, root.edge(pick)) for pick in [root.proven] * (root.proven >= 0) + ranking]
        has_wins = any(edge.wins > 0 for _, edge in edges)
        options = [
            {
                "label": label(self._choices[pick]),
                "visits": edge.visits,
                "share": edge.wins / max(edge.visits, 1) if has_wins else edge.mean,
                "proven": None if edge.proof is None else edge.proof[root.seat],
            }
            for pick, edge in edges
        ]
        return {"kind": "search", "games": root.visits, "has_wins": has_wins, "options": options}

    def _training(self) -> str:
        is_learning = self._learns and self._policy is None
        return "is in training: at each move it learns anew how to play its imagined games" if is_learning else ""

    def _think(self, me: Player, root: Node, ranges: dict[str, tuple[float, float]] | None) -> int:
        search = Search(me, self.chance._word(), self._policy, self._learns, self._horizon)
        deadline = time.perf_counter() + self._seconds
        while root.proven < 0:
            search.simulate(
                root, root.select(self.chance) if ranges is None else root.select_point(ranges, self.chance)
            )
            if time.perf_counter() >= deadline if self._seconds else search.simulations >= self._simulations:
                break
        referee_of(game_of(me)).pulse[0] += search.simulations
        root.forget_successors()
        self._root, self._is_contest = root, search.is_contest
        return root.proven if root.proven >= 0 else root.best()


def _surety(best: Edge, rival: Edge) -> float:
    """Roughly the probability that `best` is truly the better, by the normal approximation."""
    one, other = (best.total + 0.5) / (best.visits + 1), (rival.total + 0.5) / (rival.visits + 1)
    variance = one * (1 - one) / best.visits + other * (1 - other) / rival.visits
    return 0.5 + 0.5 * math.erf(max(one - other, 0.0) / math.sqrt(2 * variance))
