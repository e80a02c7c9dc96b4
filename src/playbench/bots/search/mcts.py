"""The bot `mcts`: information set Monte Carlo tree search (ISMCTS), with MAST rollouts.

Each simulation is a redealt game. A decision's node is found by a hash of all that its seat has seen in that game: open
answers, luck, announcements, its own secrets. So every simulated player acts on what it knows and no more, also when
several choose at once; and with nothing hidden, this is ordinary UCT. Certain outcomes are proven, as in MCTS-Solver.

Rewards are shares of the win. In a game that is played for its score they are scores, and what is added to them for
exploration or taken off for caution grows with their `span`.
"""

import math
import time
from typing import Any, Final

from playbench.bots.scripted import ScriptedBot
from playbench.bots.search.lookahead import Lookahead
from playbench.bots.search.rollout import (
    HashingChance,
    MastPolicy,
    Rewards,
    ScoreRewards,
    format_score,
    hash_observation,
    is_contest,
    score_sign,
)
from playbench.core.chance import Chance, Word, extend_hash
from playbench.core.decisions import validate_point
from playbench.core.errors import InputError, StopRollout
from playbench.core.game import Game, shares_of
from playbench.core.internals import factory_of, game_of, parts_of, referee_of, seated, secrets_known_to, series_of
from playbench.core.options import DONE, PASS
from playbench.core.player import Player
from playbench.core.referee import Bot
from playbench.core.serialize import label

_DEFAULT_SIMULATIONS: Final = 1000
_TRIAL_SIMULATIONS: Final = 20
_SIMULATIONS_PER_SECOND: Final = 5000  # in plain Python
_MIN_VISITS_QUOTED: Final = 5

_MAX_NODES: Final = 500_000
_EXPLORATION: Final = 0.6
_RIVAL_EPSILON: Final = 0.1
"""How often a simulated rival picks at random where things are hidden, so that bluffs which cost nothing are tried."""
_VISITS_BY_STRATEGY: Final = 30
"""How often the game's own strategy decides at a node, before the search begins to second-guess it."""
_MIN_SHARE_OF_VISITS: Final = 0.25
"""Where the score counts, each option gets this much of an even share of the games, lest a rare jackpot go unseen."""


class _SearchEdge:
    """One option, and how the games that took it ended for the seat that decided."""

    def __init__(self) -> None:
        self.visits = 0
        self.total = 0.0
        self.wins = 0.0
        self.squares = 0.0
        """The sum of the squared scores. Like `wins`, it is kept only at the root."""
        self.mean = 0.0
        self.uncertainty = 0.0
        self.leads_to: _SearchNode | None = None
        """The node that came next last time, which spares a look-up when it comes next again."""
        self.proof: list[float] | None = None
        """Each seat's share of the win, or score, under best play, if that is known for certain."""

    def worth(self, seat: int) -> float:
        """Return the proven reward, or else the mean."""
        return self.mean if self.proof is None else self.proof[seat]

    def add(self, reward: float) -> None:
        self.visits += 1
        self.total += reward
        self.mean = self.total / float(self.visits)
        self.uncertainty = 1.0 / math.sqrt(float(self.visits))


class _SearchNode:
    """What a search knows of one decision, as the seat that faces it sees it."""

    def __init__(self, seat: int, options: int, is_for_score: bool, key: int = 0) -> None:
        self.key = key
        self.seat = seat
        self.is_for_score = is_for_score
        self.visits = 0
        self.edges: list[_SearchEdge | None] = [None] * options
        self.points: list[dict[str, float]] | None = None
        """In a continuous decision, the point that each edge stands for."""
        self._untried = options
        self.proven = -1
        """The best option, once that is certain."""

    def edge(self, pick: int) -> _SearchEdge:
        edge = self.edges[pick]
        if edge is None:
            edge = self.edges[pick] = _SearchEdge()
            self._untried -= 1
        return edge

    def select(self, chance: Chance, span: float) -> int:
        """Return an untried option if there is one; else the best by UCB1, passing over proven losses."""
        if self.proven >= 0:
            return self.proven
        if self._untried:
            return self._pick_untried(chance)
        weight = span * _EXPLORATION * math.sqrt(math.log(float(self.visits + 1)))
        best, best_value = 0, -math.inf
        for pick, edge in enumerate(self.edges):
            if edge is not None:
                value = edge.mean + weight * edge.uncertainty if edge.proof is None else edge.proof[self.seat]
                if value > best_value:
                    best, best_value = pick, value
        return best

    def neglected(self) -> int:
        """Return an unproven option that has had too few of the visits, or -1."""
        enough = _MIN_SHARE_OF_VISITS * self.visits / len(self.edges)
        for pick, edge in enumerate(self.edges):
            if edge is not None and edge.proof is None and edge.visits < enough:
                return pick
        return -1

    def _pick_untried(self, chance: Chance) -> int:
        pick = chance._below(len(self.edges))
        while self.edges[pick] is not None:
            pick = pick + 1 if pick + 1 < len(self.edges) else 0
        return pick

    def select_point(self, ranges: dict[str, tuple[float, float]], chance: Chance, span: float) -> int:
        """Return an edge by progressive widening. Half of the new points lie anywhere, half ever closer to the best."""
        if self.points is None:
            self.points = []
        if len(self.points) ** 2 > 4 * self.visits:
            return self.select(chance, span)
        point = {axis: chance.uniform(low, high) for axis, (low, high) in ranges.items()}
        if len(self.points) >= 4 and chance.happens(0.5):
            centre, spread = self.points[self.ranking(span)[0]], 1.0 / len(self.points)
            for axis, (low, high) in ranges.items():
                point[axis] = min(high, max(low, chance.normal(centre[axis], spread * (high - low))))
        self.points.append(point)
        self.edges.append(None)
        self._untried += 1
        return len(self.edges) - 1

    def prove(self, pick: int, outcome: list[float]) -> list[float] | None:
        """Note where an option must lead. Return where this decision must lead, if that now follows."""
        self.edge(pick).proof = outcome
        best = outcome
        if self.is_for_score or outcome[self.seat] < 1.0:
            for other in range(len(self.edges)):
                edge = self.edges[other]
                if edge is None or edge.proof is None:
                    return None
                if edge.proof[self.seat] > best[self.seat]:
                    pick, best = other, edge.proof
        self.proven = pick
        return best

    def forget_successors(self) -> None:
        """Let go of the rest of the tree."""
        for edge in self.edges:
            if edge is not None:
                edge.leads_to = None

    def ranking(self, span: float) -> list[int]:
        """Return the options from best to worst, by what is proven and then by a cautious reading of the rest."""
        return sorted(range(len(self.edges)), key=lambda pick: self._rank_key(pick, span), reverse=True)

    def _rank_key(self, pick: int, span: float) -> tuple[float, int]:
        edge = self.edges[pick]
        if edge is None or edge.visits == 0:
            return -math.inf if self.is_for_score else -0.5, 0
        if edge.proof is not None:
            # Of equal proofs, the one that took longest to find leaves a rival the most room to go wrong.
            share = edge.proof[self.seat]
            return share if share > 0.0 or self.is_for_score else -1.0, edge.visits
        return edge.mean - 0.25 * span * edge.uncertainty, edge.visits


class _Ismcts(Lookahead):
    """One search, from the decision that `me` faces now."""

    def __init__(self, me: Player, key: Word, policy: ScriptedBot | None, learns: bool, horizon: int) -> None:
        super().__init__(me, key)
        players = len(seated(game_of(me)))
        self.simulations = 0
        self.is_contest = False
        self._policy = policy
        self._mast: MastPolicy | None = MastPolicy(players) if learns else None
        self._horizon = horizon
        self._rewards = Rewards(players)
        self._scores = ScoreRewards(players)
        self._is_for_score = factory_of(game_of(me)).plays_for_score
        self.spans = self._scores.spans
        """They stay 1 in a game that is played for the win."""
        self._nodes: dict[int, _SearchNode] = {}
        self._game_chance = HashingChance()
        self._last_name = ""
        self._name_hash: Word = hash_observation(0, "")
        # The rest is about the simulation under way.
        self._root = _SearchNode(me.seat, 0, False)
        self._root_pick = -1
        self._path: list[_SearchNode] = []
        self._picks: list[int] = []
        self._edges: list[_SearchEdge] = []
        self._depth = 0
        """How much of those lists is this simulation's path. They are reused, as clearing them costs time."""
        self._steps = 0
        self._in_tree = 0
        """The seats, as bits, that have not yet come to a decision that is new to the search."""
        self._public: Word = 0
        self._private: list[int] = [0] * players
        self._is_open = True
        """Whether everything is known to everyone, without which nothing can be proven."""
        self._certain_from = 0
        """The place in the path from which no luck and no other decision has come between the nodes."""
        self._last_chance_state: Word = 0

    def select_first(self, root: _SearchNode, chance: Chance) -> int:
        """Return the option of the present decision that is to be tried next."""
        pick = root.neglected() if self._is_for_score else -1
        return pick if pick >= 0 else root.select(chance, self.spans[self.seat])

    def simulate(self, root: _SearchNode, pick: int) -> None:
        """Simulate one game that begins with option `pick` of the present decision."""
        self._root, self._root_pick = root, pick
        self._depth = 0
        self.listening = False
        game = self.play_rollout(root.edge(pick).visits)
        self.simulations += 1
        if self._is_for_score:
            rewards = self._scores.of(game, self.is_finished)
            outcome = rewards if self.is_finished else None
            root.edge(pick).squares += rewards[self.seat] * rewards[self.seat]
        else:
            outcome = shares_of(game) if self.is_finished and is_contest(game) else None
            rewards = self._rewards.of(game, outcome)
            if outcome is not None:
                self.is_contest = True
                root.edge(pick).wins += outcome[self.seat]
        for place in range(self._depth):
            node = self._path[place]
            node.visits += 1
            self._edges[place].add(rewards[node.seat])
        if self._mast is not None:
            self._mast.learn(self._scores.like_shares(rewards) if self._is_for_score else rewards)
        if outcome is not None:
            self._prove(game, outcome)
        factory_of(game).discard(game)

    def begin_rollout(self, game: Game[Any]) -> None:
        super().begin_rollout(game)
        if self._policy is not None:
            self._policy.begin(self.chance._word())
        chance = self._game_chance
        chance._restart(game.chance._key)
        chance.digest, chance.is_whole = 0, True
        game.chance = chance
        self._last_chance_state = chance._state
        self._in_tree = (1 << len(self._private)) - 1
        self._steps = self._certain_from = 0
        self._public = 0
        for seat in range(len(self._private)):
            self._private[seat] = 0
        self._is_open = not factory_of(game).secret_parameters
        self.listening = True

    def decide(self, player: Player, name: str, options: list[Any], about: object) -> int:
        if len(options) == 1:
            return 0
        self._count_step()
        if self._root_pick >= 0 and player.seat == self.seat:
            return self._leave_root()
        if self._in_tree == 0 or not self._in_tree >> player.seat & 1:
            self._certain_from = self._depth
            return self._rollout_pick(player, name, options, about)
        node = self._node_for(player, name, options, about)
        is_young = node.visits < (_VISITS_BY_STRATEGY if self._has_strategy_for(name) else 1) and node.proven < 0
        span = self.spans[player.seat]
        pick = self._rollout_pick(player, name, options, about) if is_young else node.select(self.chance, span)
        may_bluff = not is_young and player.seat != self.seat and not self._is_all_open(player)
        if may_bluff and self.chance.happens(_RIVAL_EPSILON):
            pick = self.chance._below(len(options))
        self._enter(node, pick)
        return pick

    def decide_within(
        self, player: Player, name: str, ranges: dict[str, tuple[float, float]], about: object
    ) -> dict[str, float]:
        self._count_step()
        node: _SearchNode | None = None
        if self._root_pick >= 0 and player.seat == self.seat:
            node, pick = self._root, self._leave_root()
        elif self._policy is not None and self._policy.has_answer_to(name):
            point: dict[str, float] = validate_point(
                name, ranges, self._policy.choose_within(player, name, ranges, about)
            )
        elif self._in_tree >> player.seat & 1:
            node = self._node_for(player, name, [], list(ranges.items()))
            pick = node.select_point(ranges, self.chance, self.spans[player.seat])
            self._enter(node, pick)
        else:
            point = {axis: self.chance.uniform(low, high) for axis, (low, high) in ranges.items()}
        self._certain_from = self._depth
        return point if node is None or node.points is None else node.points[pick]

    def observe(self, player: Player, choice: object, secret: bool, is_joint: bool) -> None:
        if is_joint:
            self._certain_from = self._depth
        if secret:
            self._is_open = False
        if self._in_tree:
            self._record_observation(choice, player if secret else None)

    def announce(self, game: Game[Any], words: tuple[object, ...], to: Player | None) -> None:
        self._is_open = self._is_open and to is None
        for word in words:
            self._record_observation(word, to)

    def _record_observation(self, observation: object, by: Player | None) -> None:
        if by is None:
            self._public = hash_observation(self._public, observation)
        else:
            self._private[by.seat] = hash_observation(self._private[by.seat], observation) & 0xFFFFFFFFFFFFFF

    def _node_for(self, player: Player, name: str, options: list[Any], about: object) -> _SearchNode:
        seat = player.seat
        digest = extend_hash(self._public, self._game_chance.digest)
        digest = extend_hash(extend_hash(digest, self._private[seat]), seat)
        if name is not self._last_name:
            self._last_name, self._name_hash = name, hash_observation(0, name)
        digest = extend_hash(digest, self._name_hash)
        if about is not None:
            digest = hash_observation(digest, about)
        series = series_of(player)
        if series is not None:
            digest = extend_hash(extend_hash(digest, series.at_least), series.at_most)
            for item in series.picked:
                digest = hash_observation(digest, item)
        if not self._is_all_open(player):  # otherwise they follow from the history
            for option in options:
                digest = hash_observation(digest, option)
        for part in parts_of(game_of(player)):
            for observation in secrets_known_to(part, seat):
                digest = hash_observation(digest, observation)
        key: int = digest & 0xFFFFFFFFFFFFFFF
        last = self._edges[self._depth - 1] if self._depth > 0 else None
        node = None if last is None else last.leads_to
        if node is None or node.key != key:
            node = self._nodes.get(key)
        if node is None or (node.points is None and len(node.edges) != len(options)):
            node = _SearchNode(seat, len(options), self._is_for_score, key)
            if len(self._nodes) < _MAX_NODES:
                self._nodes[key] = node
            # With nothing hidden, what is new to one seat is new to all.
            self._in_tree = 0 if self._is_all_open(player) else self._in_tree & ~(1 << seat)
            self.listening = self._in_tree != 0
        if last is not None:
            last.leads_to = node
        return node

    def _is_all_open(self, player: Player) -> bool:
        return self._is_open and self._game_chance.is_whole and len(parts_of(game_of(player))) == 0

    def _leave_root(self) -> int:
        pick, self._root_pick = self._root_pick, -1
        self._enter(self._root, pick)
        return pick

    def _enter(self, node: _SearchNode, pick: int) -> None:
        self._note_chance()
        depth, edge = self._depth, node.edge(pick)
        if depth == len(self._path):
            self._path.append(node)
            self._picks.append(pick)
            self._edges.append(edge)
        else:
            self._path[depth] = node
            self._picks[depth] = pick
            self._edges[depth] = edge
        self._depth = depth + 1

    def _note_chance(self) -> None:
        if self._game_chance._state != self._last_chance_state:
            self._last_chance_state = self._game_chance._state
            self._certain_from = self._depth

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > self._horizon and self._root_pick < 0:
            raise StopRollout

    def _has_strategy_for(self, name: str) -> bool:
        return self._policy is not None and self._policy.has_answer_to(name)

    def _rollout_pick(self, player: Player, name: str, options: list[Any], about: object) -> int:
        if self._policy is not None and self._policy.has_answer_to(name):
            return self._policy.choose(player, name, options, about)
        if self._mast is not None:
            return self._mast.pick(player.seat, name, options, self.chance)
        return self.chance._below(len(options))

    def _prove(self, game: Game[Any], outcome: list[float]) -> None:
        """Carry a certain ending back up the path, as far as it settles each decision."""
        self._note_chance()
        if not self._is_all_open(seated(game)[0]):
            return
        proof: list[float] | None = outcome
        place = self._depth - 1
        while proof is not None and place >= self._certain_from:
            proof = self._path[place].prove(self._picks[place], proof)
            place -= 1


class MctsBot(Bot):
    """Imagines many games, each with the hidden cards dealt anew, and takes the option that fares best."""

    def __init__(
        self,
        simulations: int = _DEFAULT_SIMULATIONS,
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
        self._root = _SearchNode(0, 0, False)
        self._choices: list[Any] = []
        self._is_contest = False
        self._span = 1.0
        self._score_sign = 0.0

    @classmethod
    def verify(cls, game_class: type, **arguments: Any) -> None:
        if min(arguments.get("simulations", 1), arguments.get("horizon", 1)) < 1 or arguments.get("seconds", 1) <= 0:
            raise InputError("The simulations, seconds and horizon of the bot 'mcts' must be above 0.")

    @classmethod
    def trial_arguments(cls, arguments: dict[str, Any]) -> tuple[dict[str, Any], float]:
        seconds = arguments.get("seconds")
        simulations = (
            seconds * _SIMULATIONS_PER_SECOND if seconds else arguments.get("simulations", _DEFAULT_SIMULATIONS)
        )
        if not seconds and simulations <= _TRIAL_SIMULATIONS:
            return arguments, 1.0
        return arguments | {"simulations": _TRIAL_SIMULATIONS, "seconds": 0.0}, simulations / _TRIAL_SIMULATIONS

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        if len(options) == 1:
            return 0
        self._choices = options.copy()
        if options[-1] is None:
            self._choices[-1] = PASS if series_of(me) is None else DONE
        return self._search(me, len(options), None)

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        self._choices = []
        return self._choices[self._search(me, 0, ranges)]

    def explain(self) -> tuple[float, str]:
        root = self._root
        ranking = root.ranking(self._span)
        best = root.edge(root.proven if root.proven >= 0 else ranking[0])
        if root.proven >= 0 and best.proof is not None:
            share = best.proof[root.seat]
            if root.is_for_score:
                return 1.0, f"With best play it scores {self._as_score(share)}, and nothing does better."
            outcome = "It wins by force." if share == 1 else "Best play ties." if share else "Every option loses."
            return 1.0, outcome
        runner_up = root.edge(ranking[1]) if len(ranking) > 1 else _SearchEdge()
        if not runner_up.visits:
            return 1 / max(len(ranking), 2), "It was the only option that there was time to try."
        rival = label(self._choices[ranking[1]])
        if root.is_for_score:
            return _confidence_in_score(best, runner_up, self._span), self._describe_scores(best, runner_up, rival)
        if runner_up.proof is not None and not runner_up.proof[root.seat]:
            return 1.0, "Every other option loses by force."
        return _confidence(best, runner_up), self._describe_lead(best, runner_up, rival)

    def _describe_lead(self, best: _SearchEdge, runner_up: _SearchEdge, rival: str) -> str:
        """Return why `best` was chosen. Wins are quoted only where they decided; otherwise the lead in points did."""
        games = f"{self._root.visits:,} imagined games"
        won, rival_won = round(100 * best.wins / best.visits), round(100 * runner_up.wins / runner_up.visits)
        if not self._is_contest:
            return f"It did best in {games}, ahead of {rival}."
        if not won and not rival_won:
            return f"A win is out of sight in {games}. This ended least far behind, and then {rival}."
        if won == rival_won:
            return f"In {games}, it won as often as {rival}, {won}%, and did better on the whole."
        if best.visits < _MIN_VISITS_QUOTED:
            return f"It did best, ahead of {rival}, but {games} are too few to tell."
        doubt = ", but that is less certain or by less of a lead" if rival_won > won else ""
        return (
            f"It won {won}% of {best.visits:,} imagined games. "
            f"Next best is {rival}, with {rival_won}% of {runner_up.visits:,}{doubt}."
        )

    def _describe_scores(self, best: _SearchEdge, runner_up: _SearchEdge, rival: str) -> str:
        if best.visits < _MIN_VISITS_QUOTED and best.proof is None:
            return f"It did best, ahead of {rival}, but {self._root.visits:,} imagined games are too few to tell."
        mine, theirs = best.worth(self._root.seat), runner_up.worth(self._root.seat)
        doubt = ", but that is less certain" if theirs > mine else ""
        return (
            f"It scored {self._as_score(mine)} on average in {best.visits:,} imagined games. "
            f"Next best is {rival}, with {self._as_score(theirs)} in {runner_up.visits:,}{doubt}."
        )

    def _as_score(self, reward: float) -> str:
        return format_score(self._score_sign * reward)

    def _explanation(self) -> dict[str, Any]:
        """Return the options that were tried, the chosen one first."""
        root = self._root
        ranking = [pick for pick in root.ranking(self._span) if pick != root.proven and root.edges[pick] is not None]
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
        if root.is_for_score:  # the bars run from the worst score to the best
            worths = [edge.worth(root.seat) for _, edge in edges]
            for option, worth in zip(options, worths, strict=True):
                option["score"] = self._as_score(worth)
                option["share"] = (worth - min(worths)) / (max(worths) - min(worths) or 1.0)
        return {"kind": "search", "games": root.visits, "has_wins": has_wins, "options": options}

    def _training(self) -> str:
        is_learning = self._learns and self._policy is None
        return "is in training: at each move it learns anew how to play its imagined games" if is_learning else ""

    def _search(self, me: Player, options: int, ranges: dict[str, tuple[float, float]] | None) -> int:
        search = _Ismcts(me, self.chance._word(), self._policy, self._learns, self._horizon)
        self._score_sign = score_sign(game_of(me))
        root = _SearchNode(me.seat, options, self._score_sign != 0.0)
        if ranges is not None:
            root.points = self._choices
        deadline = time.perf_counter() + self._seconds
        while root.proven < 0:
            if ranges is None:
                search.simulate(root, search.select_first(root, self.chance))
            else:
                search.simulate(root, root.select_point(ranges, self.chance, search.spans[me.seat]))
            if time.perf_counter() >= deadline if self._seconds else search.simulations >= self._simulations:
                break
        referee_of(game_of(me)).heartbeat[0] += search.simulations
        root.forget_successors()
        self._root, self._is_contest, self._span = root, search.is_contest, search.spans[me.seat]
        return root.proven if root.proven >= 0 else root.ranking(self._span)[0]


def _confidence(best: _SearchEdge, rival: _SearchEdge) -> float:
    """Return roughly the probability that `best` is truly the better, by the normal approximation."""
    one, other = (best.total + 0.5) / (best.visits + 1), (rival.total + 0.5) / (rival.visits + 1)
    variance = one * (1 - one) / best.visits + other * (1 - other) / rival.visits
    return _chance_ahead(one - other, variance)


def _confidence_in_score(best: _SearchEdge, rival: _SearchEdge, span: float) -> float:
    """Return the same for scores. Each option counts as if one more game had varied as much as all do."""
    spreads = [(edge, edge.squares - edge.total * edge.mean + span * span / 4) for edge in (best, rival)]
    return _chance_ahead(best.mean - rival.mean, sum(abs(spread) / edge.visits**2 for edge, spread in spreads))


def _chance_ahead(lead: float, variance: float) -> float:
    return 0.5 + 0.5 * math.erf(max(lead, 0.0) / math.sqrt(2 * variance))
